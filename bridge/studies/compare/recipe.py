"""Compare learners on a user's own tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

from bridge.analysis.clinical.assessment import Assessment, Winner, assess_run, check_threshold, stacked
from bridge.analysis.measures.metrics import score_table
from bridge.analysis.ranks.ranking import Ranking
from bridge.data.check import Check, render_check
from bridge.data.cohort import Cohort, load_cohort
from bridge.data.files.readers import Source
from bridge.data.options import DataOptions, overridden
from bridge.errors import InputError
from bridge.experiment.folder import publish
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.run import Run
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.defaults import default_learners
from bridge.learners.catalogue.lookup import resolve_all
from bridge.learners.learner import Learner, as_protocol
from bridge.report.clinical.text import methods
from bridge.report.exports import file_stem, write_csv, write_fits
from bridge.resampling.splits import as_schemes, make_splits
from bridge.studies.compare.report import write_comparison

STUDY = "compare"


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


def compare(
    sources: Source | Sequence[Source],
    target: str | None = None,
    *,
    learners: str | Iterable[str | Learner | Any] | None = None,
    schemes: str | Iterable[str] | None = None,
    protocol: str = "sound",
    threshold: float | None = None,
    data: DataOptions | None = None,
    options: RunOptions | None = None,
    **reading: Any,
) -> Comparison:
    """Check each table, fit every learner on the same splits, and write the tables and the report.

    Parameters
    ----------
    sources
        A file, a data frame, or a list of them.
    learners
        Ids, ``mlr:``, ``weka:`` and ``py:`` names, or estimators. By default, about ten that suit the size.
    schemes
        Of ``10cv`` (the default), ``10ho`` and ``5x2cv``.
    threshold
        The probability from which a row is called positive. By default, the positive class's share of each
        split's training rows.
    data, reading
        How to read the tables: a ``DataOptions``, or its fields, such as ``positive``, ``drop``, ``group``
        and ``folds_from``, as keywords.
    """
    data, options = overridden(data, target, reading), options or RunOptions()
    if schemes is not None and data.folds_from:
        raise InputError("--schemes and --folds-from both say how to split the rows. Give one of them.")
    chosen, rules = as_schemes("10cv" if schemes is None else schemes), as_protocol(protocol)
    named = None if learners is None else resolve_all(learners)
    cohorts = _load(sources, data, options.progress)
    datasets = [cohort.dataset for cohort in cohorts]
    for dataset in datasets:
        check_threshold(threshold, dataset.name, dataset.classes)
        for learner in named or ():
            learner.require_classes(dataset.name, len(dataset.classes))
    # All tables get one set, or their ranks could not be compared.
    fitted = named or default_learners(datasets)
    run = run_experiment(
        [Task(dataset, make_splits(dataset, chosen, options.seed), fitted) for dataset in datasets],
        study=STUDY,
        protocol=rules,
        options=options,
        settings={"threshold": threshold, "checks": [cohort.check.to_json() for cohort in cohorts]},
        default_folder=f"{STUDY}-{file_stem(datasets[0].name)}",
    )
    return write_report(run)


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


def _load(sources: Source | Sequence[Source], data: DataOptions, show: bool) -> list[Cohort]:
    listed = [sources] if isinstance(sources, str | Path | pd.DataFrame) else list(sources)
    if not listed:
        raise InputError("No table is named. Give a file or a data frame.")
    cohorts = []
    for number, source in enumerate(listed, start=1):
        nameless = isinstance(source, pd.DataFrame) and len(listed) > 1
        cohorts.append(load_cohort(source, data, f"data{number}" if nameless else None))
        if show:
            Console(stderr=True).print(render_check(cohorts[-1].check))
    return cohorts


def _ranking(run: Run, assessments: Sequence[Assessment], scheme: str) -> Ranking:
    areas = {each.truth.name: each.auc["estimate"] for each in assessments if each.scheme == scheme}
    return Ranking(pd.DataFrame(areas, index=list(run.learners), dtype=float).T)
