"""What a comparison shows, computed from its stored predictions."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bridge.analysis.clinical.assessment import Assessment, Winner, assess_run, stacked
from bridge.analysis.measures.ranked_scores import ranked_scores, rankings_by
from bridge.analysis.ranks.ranking import Ranking, mean_rank_table
from bridge.data.check import Check
from bridge.experiment.folder import publish
from bridge.experiment.run import Run
from bridge.report.clinical.text import methods
from bridge.report.exports import write_csv, write_fits
from bridge.studies.compare.report import write_comparison


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """The result of ``compare``.

    Attributes
    ----------
    run : Run
        The stored fits, and the run folder.
    scores, ranks, measures, comparisons, curves : DataFrame
        The run folder's CSV files of the same names.
    assessments : list of Assessment
        The results of each dataset under each scheme.
    rankings : dict of str to Ranking
        For each scheme, the learners ranked over the datasets, with the rank tests.
    checks : list of Check
        How each file was read.
    methods : str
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
        """The best learner on the first dataset and scheme, or None if no learner has a score."""
        return self.assessments[0].winner


def write_report(run: Run, rank_by: str | None = None) -> Comparison:
    """Write the tables and the report of a stored comparison, by its own measure or by ``rank_by``."""
    assessments = assess_run(run, rank_by)
    measure = assessments[0].rank_by
    scores = ranked_scores(run, measure, assessments[0].rule)
    rankings = rankings_by(scores, measure)
    result = Comparison(
        run=run,
        scores=scores,
        ranks=mean_rank_table(rankings, [name for name, info in run.learners.items() if info.port_of]),
        measures=stacked(assessments, "measures"),
        comparisons=stacked(assessments, "comparisons"),
        curves=stacked(assessments, "curves"),
        assessments=assessments,
        rankings=rankings,
        checks=[Check.from_json(check) for check in run.manifest["settings"]["checks"]],
        methods=methods(run, assessments),
    )

    def write(folder: Path) -> None:
        write_fits(run, scores, folder)
        write_csv(result.ranks, folder / "ranks.csv")
        write_comparison(
            folder,
            run,
            assessments=assessments,
            rankings=rankings,
            checks=result.checks,
            methods=result.methods,
        )

    publish(run, write)
    return result
