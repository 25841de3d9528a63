"""The benchmark paper's claims, each with a rule that judges our figures and the paper's own alike."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from bridge.analysis.measures.catalogue import AUC
from bridge.analysis.measures.measure import Measure
from bridge.analysis.ranks.from_scores import rounded
from bridge.analysis.ranks.rank_tests import critical_difference
from bridge.analysis.ranks.ranking import Ranking
from bridge.learners.catalogue.benchmark import BENCHMARK
from bridge.prose import listing
from bridge.report.page import number

FAMILIES = {row.id: row.family for row in BENCHMARK}
WINNERS = ("FPA", "CF", "DL", "GLM", "LDA", "PART")
APART = {"10cv": {"DL", "PART"}, "10ho": {"PART"}, "5x2cv": {"PART"}}
PAPER_DATASETS = 14
SCHEME_AGREEMENT = 0.9
# Whether a claim holds (None if it cannot be judged), and what was found.
Outcome = tuple[bool | None, str]


def published_ranks() -> pd.DataFrame:
    """The paper's mean ranks over its 14 datasets: learners by schemes."""
    return pd.read_csv(Path(__file__).with_name("published") / "mean_ranks.csv", index_col=0)


def published_for(measure: Measure, schemes: list[str]) -> pd.DataFrame:
    """``published_ranks`` for a run's schemes: NaN for one that the paper lacks, and unless ranked by AUC."""
    ranks = published_ranks().reindex(columns=schemes)
    return ranks if measure is AUC else ranks * np.nan


def overall(by_scheme: pd.DataFrame, skipna: bool = True) -> "pd.Series[float]":
    """Each row's mean over the schemes, rounded so that equal means tie."""
    return pd.Series(rounded(by_scheme.mean(axis=1, skipna=skipna).to_numpy()), by_scheme.index)


def spearman(first: "pd.Series[float]", second: "pd.Series[float]") -> float:
    """Over the learners that both have. NaN for fewer than three, or if one side is all ties."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "An input array is constant")
        return float(first.corr(second, method="spearman", min_periods=3))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Mean ranks (learners by schemes), and the rankings behind them if the scores are known."""

    mean_ranks: pd.DataFrame
    rankings: Mapping[str, Ranking] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def order(self) -> "pd.Series[float]":
        return overall(self.mean_ranks).sort_values(kind="stable")

    def named(self, learners: Sequence[str]) -> str:
        return listing([self.labels.get(name, name) for name in learners])

    def leading(self, values: "pd.Series[float]", claimed: Sequence[str], digits: int = 2) -> Outcome:
        """Whether ``claimed`` have the least values, with no tie for the last of their places."""
        values = values.fillna(np.inf).sort_values(kind="stable")
        leaders = values[values <= values.iloc[len(claimed) - 1]].replace(np.inf, np.nan)
        shown = (f"{self.named([str(name)])} {number(abs(value), digits)}" for name, value in leaders.items())
        return set(leaders.index) == set(claimed), ", ".join(shown)


def _highest_auc(evidence: Evidence) -> Outcome:
    if not evidence.rankings:
        return None, "the paper’s AUCs are not available"
    means = pd.DataFrame({key: ranking.summary["mean_score"] for key, ranking in evidence.rankings.items()})
    return evidence.leading(-overall(means, skipna=False), ["CF", "RF", "FPA", "RoF", "DL", "GBM"], 3)


def _family_winners(evidence: Evidence) -> Outcome:
    best = evidence.order.groupby(evidence.order.index.map(FAMILIES)).transform("min")
    winners = list(evidence.order.index[evidence.order == best])
    return set(winners) == set(WINNERS), evidence.named(winners)


def _apart(evidence: Evidence) -> Outcome:
    if not evidence.rankings:
        six = evidence.mean_ranks.loc[list(WINNERS)]
        far = (six - six.min() >= critical_difference(len(FAMILIES), PAPER_DATASETS)).any(axis=1)
        return None, (
            "ranking the six again needs the paper’s AUCs; by their ranks among all 25, Nemenyi’s test "
            f"sets apart only {evidence.named(list(six.index[far]))}"
        )
    sixes = {key: ranking.among(list(WINNERS)) for key, ranking in evidence.rankings.items()}
    if any(six.omnibus is None for six in sixes.values()):
        return None, "needs two datasets"
    found = "; ".join(f"{key}: {evidence.named(six.behind) or 'none'}" for key, six in sixes.items())
    return all(set(six.behind) == APART[key] for key, six in sixes.items()), found


def _schemes_agree(evidence: Evidence) -> Outcome:
    ranks = evidence.mean_ranks
    pairs = [spearman(ranks[first], ranks[second]) for first, second in combinations(ranks.columns, 2)]
    if not pairs or np.isnan(pairs).any():
        return None, "needs two schemes"
    return min(pairs) >= SCHEME_AGREEMENT, f"least correlation {number(min(pairs))}"


@dataclass(frozen=True)
class Claim:
    """``needs`` are the learners without which the rule would judge something else."""

    text: str
    rule: str
    judge: Callable[[Evidence], Outcome]
    needs: Sequence[str] = tuple(FAMILIES)


CLAIMS = (
    Claim(
        "cforest (CF) is the best",
        "CF alone has the best overall rank.",
        lambda evidence: evidence.leading(evidence.order, ["CF"]),
    ),
    Claim(
        "LDA, GLM, RF and GP come next",
        "With CF set aside, they have the four best overall ranks, in any order.",
        lambda evidence: evidence.leading(evidence.order.drop("CF"), ["LDA", "GLM", "RF", "GP"]),
    ),
    Claim(
        "SAEDNN, 1-R, SVM and MLP come last",
        "They have the four worst overall ranks, in any order.",
        lambda evidence: evidence.leading(-evidence.order, ["SAEDNN", "1-R", "SVM", "MLP"]),
    ),
    Claim(
        "CF, RF, FPA, RoF, DL and GBM lead by mean AUC",
        "They have the six highest means over datasets and schemes, in any order.",
        _highest_auc,
    ),
    Claim(
        "FPA, CF, DL, GLM, LDA and PART win their families",
        "Each alone has the best overall rank of its family.",
        _family_winners,
    ),
    Claim(
        "Among those six, Nemenyi’s test sets PART apart, and under 10cv DL too",
        "With the paper’s six ranked among themselves, those behind the best at 0.05 are exactly PART and "
        "DL under 10cv, and PART alone under 10ho and 5x2cv.",
        _apart,
        WINNERS,
    ),
    Claim(
        "The scheme matters little",
        f"The mean ranks of every two schemes have a Spearman correlation of at least {SCHEME_AGREEMENT}.",
        _schemes_agree,
    ),
)


def judge_claims(
    rankings: Mapping[str, Ranking], labels: Mapping[str, str], measure: Measure = AUC
) -> pd.DataFrame:
    """A row for each claim: ``verdict`` and ``found`` for this run, then the same for the paper's ranks.

    The paper's learners are ranked among themselves, so that no other learner in the run sways a verdict.
    For the same reason only the paper's schemes count, and only ranks by AUC.
    """
    present = [name for name in FAMILIES if name in labels]
    own = {key: ranking.among(present) for key, ranking in rankings.items() if key in APART}
    ours = Evidence(pd.DataFrame({key: ranking.mean_ranks for key, ranking in own.items()}), own, labels)
    paper = Evidence(published_ranks())
    scored = {name for name in present if all(r.scores[name].notna().any() for r in own.values())}
    rows = []
    for claim in CLAIMS:
        lacking = [name for name in claim.needs if name not in scored]
        needed = listing(lacking) if len(lacking) <= 6 else f"all {len(claim.needs)} learners"
        if measure is not AUC or not own:
            holds, found = (
                None,
                "needs one of the paper’s schemes" if measure is AUC else "needs ranks by AUC",
            )
        else:
            holds, found = (None, f"needs scores of {needed}") if lacking else claim.judge(ours)
        stands, printed = claim.judge(paper)
        verdict = {True: "reproduced", False: "not reproduced", None: "not tested"}[holds]
        on_paper = {True: "holds", False: "fails", None: "cannot be checked"}[stands]
        rows.append((claim.text, claim.rule, verdict, found, on_paper, printed))
    return pd.DataFrame(
        rows, columns=["claim", "rule", "verdict", "found", "published_verdict", "published_found"]
    )
