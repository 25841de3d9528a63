"""What a run of the benchmark study shows, computed from its stored predictions."""

from dataclasses import dataclass

import pandas as pd

from bridge.analysis.measures.metrics import score_table
from bridge.analysis.ranks.from_scores import dataset_scores
from bridge.analysis.ranks.ranking import Ranking, mean_rank_table, omnibus_table
from bridge.experiment.run import Run
from bridge.prose import listing
from bridge.studies.benchmark.claims import FAMILIES, judge_claims, overall, published_ranks, spearman


@dataclass(frozen=True, eq=False)
class Benchmark:
    """The benchmark study's results.

    Attributes
    ----------
    scores, ranks
        As in scores.csv and ranks.csv.
    summary
        A row for each learner, best first: ``label``, ``family``, ``port``, ``mean_auc``, and
        ``overall_rank``, the mean over the schemes of its mean rank.
    tests
        A row for each scheme: the omnibus tests, and ``spearman`` with the published mean ranks.
    claims
        The paper's claims, each judged on this run and on the published ranks.
    rankings
        For each scheme, the datasets' scores with all post-hoc tests.
    winners
        The best learner of each family by overall rank; a tie goes to the higher mean AUC.
    """

    run: Run
    scores: pd.DataFrame
    ranks: pd.DataFrame
    summary: pd.DataFrame
    tests: pd.DataFrame
    claims: pd.DataFrame
    rankings: dict[str, Ranking]
    winners: dict[str, str]

    @property
    def labels(self) -> dict[str, str]:
        return dict(zip(self.summary.index, self.summary["label"], strict=True))

    @property
    def mean_ranks(self) -> pd.DataFrame:
        """Learners, best first, by schemes."""
        ranks = {scheme: ranking.mean_ranks for scheme, ranking in self.rankings.items()}
        return pd.DataFrame(ranks, self.summary.index)

    @property
    def published(self) -> pd.DataFrame:
        """The paper's figures in the shape of ``mean_ranks``; NaN for a learner that it did not have."""
        return published_ranks().reindex(index=self.summary.index, columns=list(self.rankings))


def analyse(run: Run) -> Benchmark:
    scores = score_table(run)
    stands_for = run.manifest["settings"].get("ports", {})
    ranked = scores.assign(learner=scores["learner"].replace(stands_for))
    if stands_for:
        scores["ranked_as"] = ranked["learner"]
    rankings = {scheme: Ranking(table) for scheme, table in dataset_scores(ranked).items()}
    summary = _summary(run, ranked, rankings, stands_for)
    published = published_ranks()
    agreement = [spearman(ranking.mean_ranks, published[scheme]) for scheme, ranking in rankings.items()]
    best = summary.dropna(subset="overall_rank").drop_duplicates("family")
    return Benchmark(
        run,
        scores,
        mean_rank_table(rankings, list(summary.index[summary["port"]])),
        summary,
        omnibus_table(rankings).assign(spearman=agreement),
        judge_claims(rankings, dict(zip(summary.index, summary["label"], strict=True))),
        rankings,
        dict(zip(best["family"], best.index, strict=True)),
    )


def _summary(
    run: Run, ranked: pd.DataFrame, rankings: dict[str, Ranking], stands_for: dict[str, str]
) -> pd.DataFrame:
    ported = ranked[ranked["port"]].groupby("learner")["dataset"].unique()

    def label(name: str) -> str:
        if name not in stands_for.values():
            return run.learners[name].label
        everywhere = len(ported[name]) == len(run.datasets)
        return f"{name} (port)" if everywhere else f"{name} (port on {listing(list(ported[name]))})"

    def over_schemes(column: str) -> pd.DataFrame:
        return pd.DataFrame({key: r.summary[column] for key, r in rankings.items() if r.n_datasets}, names)

    names = pd.Index(ranked["learner"].unique(), name="learner")
    known = {name: run.learners[port].family for port, name in stands_for.items()}
    families = known | {name: info.family for name, info in run.learners.items()} | FAMILIES
    columns = {
        "label": names.map(label),
        "family": names.map(families),
        "port": names.isin(ported.index),
        "mean_auc": overall(over_schemes("mean_score"), skipna=False),
        "overall_rank": overall(over_schemes("mean_rank")),
    }
    return pd.DataFrame(columns, names).sort_values(["overall_rank", "mean_auc"], ascending=[True, False])
