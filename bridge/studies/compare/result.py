"""What a comparison shows, computed from its stored predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bridge.analysis.clinical.assessment import Assessment, Winner, assess_run, stacked
from bridge.analysis.measures.metrics import score_table
from bridge.analysis.ranks.ranking import Ranking
from bridge.data.check import Check
from bridge.experiment.folder import publish
from bridge.experiment.run import Run
from bridge.report.clinical.text import methods
from bridge.report.exports import write_csv, write_fits
from bridge.studies.compare.report import write_comparison


@dataclass(frozen=True, eq=False)
class Comparison:
    """The data frames are the run folder's CSV files of the same names.

    Attributes
    ----------
    assessments
        The results of each dataset under each scheme.
    rankings
        For each scheme, the learners ranked by AUC over the datasets, with the rank tests.
    checks
        How each file was read.
    methods
        A paragraph for a paper.
    """

    run: Run
    scores: pd.DataFrame
    ranks: pd.DataFrame
    measures: pd.DataFrame
    comparisons: pd.DataFrame
    curves: pd.DataFrame
    assessments: list[Assessment]
    rankings: dict[str, Ranking]
    checks: list[Check]
    methods: str

    @property
    def winner(self) -> Winner | None:
        """That of the first dataset under the first scheme."""
        return self.assessments[0].winner


def write_report(run: Run) -> Comparison:
    """Write the tables and the report of a stored comparison."""
    scores, assessments = score_table(run), assess_run(run)
    checks = [Check.from_json(check) for check in run.manifest["settings"]["checks"]]
    rankings = {scheme: _ranking(run, assessments, scheme) for scheme in run.schemes}
    ranks = pd.DataFrame(
        [
            (scheme, learner, rank, run.learners[str(learner)].port_of is not None)
            for scheme, ranking in rankings.items()
            for learner, rank in ranking.mean_ranks.items()
        ],
        columns=["scheme", "learner", "mean_rank", "port"],
    )
    paragraph = methods(run, assessments)

    def write(folder: Path) -> None:
        write_fits(run, scores, folder)
        write_csv(ranks, folder / "ranks.csv")
        write_comparison(folder, run, assessments, rankings, checks, paragraph)

    publish(run, write)
    measures, comparisons, curves = (
        stacked(assessments, name) for name in ("measures", "comparisons", "curves")
    )
    return Comparison(
        run, scores, ranks, measures, comparisons, curves, assessments, rankings, checks, paragraph
    )


def _ranking(run: Run, assessments: Sequence[Assessment], scheme: str) -> Ranking:
    areas = {each.truth.name: each.auc["estimate"] for each in assessments if each.scheme == scheme}
    return Ranking(pd.DataFrame(areas, index=list(run.learners), dtype=float).T)
