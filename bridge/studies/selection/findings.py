"""The selection study's findings in words, for the page and the terminal alike."""

import pandas as pd

from bridge.learners.selection.grid import BEST_SINGLE, HINDSIGHT, VOTE
from bridge.prose import counted, listing
from bridge.report.page import number
from bridge.report.ranks.verdicts import tally


def against_single(gains: pd.DataFrame) -> list[str]:
    """Whether selection beats the best single learner: the answer, then the grounds for it."""
    single, *others = (gains[gains["against"] == name].dropna() for name in (BEST_SINGLE, HINDSIGHT, VOTE))
    question = "Does selection beat the best single learner?"
    if single.empty:
        return [f"{question} This run cannot say, because fits failed on every dataset."]
    total, ahead = single["dataset"].nunique(), single.loc[single["low"] > 0, "dataset"].unique().tolist()
    some = "Only on" if len(ahead) < total else "With some methods, on"
    verdict = f"{some} {listing(ahead)}." if ahead else "Not demonstrably, on any dataset here."
    alone, voted = ((each.groupby("dataset")["gain"].max() < 1e-9).sum() for each in others)
    sentences = [
        f"{question} {verdict}",
        f"Against each pool’s best learner on the validation rows, the methods gain between "
        f"{number(single['gain'].min(), 2)} and {number(single['gain'].max(), 2)} points. Of these "
        f"{len(single)} paired intervals, {(single['low'] > 0).sum()} lie above zero and "
        f"{(single['high'] < 0).sum()} below.",
        f"In hindsight, one of the five learners alone matches or beats every method’s mean on "
        f"{alone} of {counted(total, 'dataset')}; a plain majority vote does so on {voted}.",
    ]
    if lost := [name for name in gains["dataset"].unique() if name not in set(single["dataset"])]:
        sentences.append(f"Fits failed on {listing(lost)}, which this leaves out.")
    return sentences


def against_paper(means: pd.DataFrame, claims: pd.DataFrame) -> list[str]:
    """How near Table 4 is, and how many claims hold."""
    differences = (means["accuracy"] - means["paper_accuracy"]).dropna()
    if differences.empty:
        return []
    return [
        f"The {len(differences)} means lie {differences.abs().mean():.2f} points from the paper’s Table 4 on "
        f"average and {differences.abs().max():.2f} at most; {(differences < 0).sum()} are below it.",
        f"Of the paper’s {len(claims)} claims, {claims['holds_here'].eq(True).sum()} hold in this run. "
        f"Allowing for other seeds: {tally(claims['verdict'])}.",
    ]
