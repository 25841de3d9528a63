"""Where a learner of the user's stands among the others, in words."""

from dataclasses import replace

import pandas as pd

from bridge.prose import counted
from bridge.report.page import number
from bridge.report.ranks.text import some
from bridge.studies.benchmark.result import Benchmark


def standing(result: Benchmark, learner: str) -> str:
    """Its place, and which of its differences from the others the tests support."""
    summary, label = result.summary, result.labels[learner]
    ranks = summary["overall_rank"]
    rank, score = ranks[learner], summary["mean_score"][learner]
    if all(ranking.scores[learner].isna().all() for ranking in result.rankings.values()):
        return f"{label} has no {result.rank_by.label} on any dataset, so it ranks last."
    place = f"{'shares' if (ranks == rank).sum() > 1 else 'takes'} place {(ranks < rank).sum() + 1}"
    datasets = counted(max(ranking.n_datasets for ranking in result.rankings.values()), "dataset")
    mean = "" if pd.isna(score) else f" and a mean {result.rank_by.label} of {number(score)}"
    text = f"{label} {place} of {len(summary)} on {datasets}, with a mean rank of {rank:.2f}{mean}."
    return f"{text} {_tests(result, learner)}".strip()


def apart_from(result: Benchmark, learner: str) -> tuple[list[str], list[str]]:
    """The learners that Finner's test puts ahead of this one under every scheme, and those behind it."""
    tested = [ranking for ranking in result.rankings.values() if ranking.omnibus]
    against = [replace(ranking, named_control=learner).against_control for ranking in tested]
    apart = [
        name for name in result.summary.index.drop([learner]) if all(t["differs"][name] for t in against)
    ]
    return (
        [name for name in apart if all(tests["z"][name] < 0 for tests in against)],
        [name for name in apart if all(tests["z"][name] > 0 for tests in against)],
    )


def _tests(result: Benchmark, learner: str) -> str:
    n_tested = sum(ranking.omnibus is not None for ranking in result.rankings.values())
    if not n_tested:
        return "Rank tests need two datasets, so no difference is tested."
    ahead, behind = ([result.labels[name] for name in side] for side in apart_from(result, learner))
    test = f"Finner’s test at 0.05{', under every scheme,' if n_tested > 1 else ''}"
    if not ahead and not behind:
        return f"{test} does not set it apart from any other learner."
    found = f"{test} puts {some(ahead) or 'no learner'} ahead of it, and {some(behind) or 'none'} behind it."
    rest = len(result.summary) - 1 - len(ahead) - len(behind)
    return found + (f" Its difference from {counted(rest, 'other')} may be chance." if rest else "")
