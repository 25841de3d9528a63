"""Compare learners on a user's own tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

from bridge.analysis.clinical.assessment import check_threshold
from bridge.data.check import render_check
from bridge.data.cohort import Cohort, load_cohort
from bridge.data.files.readers import Source
from bridge.data.options import DataOptions, overridden
from bridge.errors import InputError
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.defaults import default_learners
from bridge.learners.catalogue.lookup import resolve_all
from bridge.learners.learner import Learner, as_protocol
from bridge.report.exports import file_stem
from bridge.resampling.splits import as_schemes, make_splits
from bridge.studies.compare.result import Comparison, write_report

STUDY = "compare"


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
