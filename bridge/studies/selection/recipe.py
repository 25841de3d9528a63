"""The selection study: six datasets, 25 pools of five Weka learners, and eight selection methods."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Unpack

import pandas as pd
from pydantic import field_validator

from bridge.analysis.measures.metrics import score_table
from bridge.errors import InputError
from bridge.experiment.folder import publish
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.public_data import load_datasets
from bridge.experiment.run import Run
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.selection.region import DEFAULT_SIZE
from bridge.report.exports import write_csv, write_fits
from bridge.studies.arguments import with_keywords_of
from bridge.studies.keys import Names, Protocol
from bridge.studies.keywords import RunKeywords
from bridge.studies.selection import claims as selection_claims
from bridge.studies.selection import tables as selection_tables
from bridge.studies.selection.design import DATASETS, QUICK, base_learners, published
from bridge.studies.selection.outcomes import Replay, replay
from bridge.studies.selection.regions import min_max_scaled, pack_regions
from bridge.studies.selection.report import write_html
from bridge.studies.selection.settings import SelectionSettings, settings_of
from bridge.studies.selection.splits import halved_splits
from bridge.studies.study import RunKeys, Study

MAX_REPEATS = 50


@dataclass(frozen=True, eq=False)
class SelectionResult:
    """The study's tables, in per cent. Each is also a CSV file; docs/selection.md describes them."""

    run: Run
    selection: pd.DataFrame
    baselines: pd.DataFrame
    learners: pd.DataFrame
    means: pd.DataFrame
    best: pd.DataFrame
    gains: pd.DataFrame
    cases: pd.DataFrame
    repeats: pd.DataFrame
    method_tests: pd.DataFrame
    pool_tests: pd.DataFrame
    claims: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "run"}

    @property
    def unavailable(self) -> dict[str, str]:
        """The datasets that could not be had, each with the way to get it."""
        return settings_of(self.run).unavailable


class SelectionStudy(Study[SelectionResult], RunKeys):
    """The arguments of ``replicate_selection``."""

    kind = stored_as = "selection"

    quick: bool = False
    datasets: Names | None = None
    protocol: Protocol = "paper"
    repeats: int = 1

    @staticmethod
    def redraw(run: Run) -> SelectionResult:
        return write_report(run)

    @field_validator("repeats")
    @classmethod
    def _within_limits(cls, repeats: int) -> int:
        if not 1 <= repeats <= MAX_REPEATS:
            raise InputError(f"--repeats must lie between 1 and {MAX_REPEATS}, not {repeats}.")
        return repeats

    def _run(self) -> SelectionResult:
        protocol, names = self.protocol, _names(self.datasets, self.quick)
        datasets, unavailable = load_datasets(names, protocol, required=self.datasets is not None)
        if protocol == "paper":
            datasets = [min_max_scaled(dataset) for dataset in datasets]
        cap = None if protocol == "paper" else DEFAULT_SIZE
        tasks, regions = [], {}
        for dataset in datasets:
            halved = halved_splits(dataset, protocol, self.repeats, self.options.seed)
            tasks.append(
                Task(dataset, [each.split for each in halved], base_learners(dataset.name, protocol))
            )
            regions[dataset.name] = [pack_regions(dataset, each, protocol, cap) for each in halved]
        settings = SelectionSettings(
            repeats=self.repeats,
            cap=cap,
            unavailable=unavailable,
            regions=regions,
            weka_folds=protocol == "paper",
        )
        run = run_experiment(
            tasks,
            study=self.kind,
            protocol=protocol,
            options=self.options,
            settings=asdict(settings),
            training=True,
            study_file=self.repeating(datasets=tuple(regions)),
        )
        return write_report(run)


@with_keywords_of(RunOptions)
def replicate_selection(
    *,
    datasets: str | Iterable[str] | None = None,
    quick: bool = False,
    protocol: str = "paper",
    repeats: int = 1,
    options: RunOptions | None = None,
    **keywords: Unpack[RunKeywords],
) -> SelectionResult:
    """Run the selection study, and write its tables and report beside the published figures.

    Parameters
    ----------
    datasets : str or list of str, default=None
        Some of cleveland, wdbc, dermatology, retinopathy, wbc and mammographic; each must be at hand.
        By default, all that can be had.
    quick : bool, default=False
        Use the packaged wdbc and wbc, unless others are named.
    protocol : {"paper", "sound"}, default="paper"
        ``"paper"`` does as the paper did. ``"sound"`` mends its flaws.
    repeats : int, default=1
        The number of cross-validations, each with new splits, at most 50. Tables give their mean.
    options : RunOptions, default=None
        Where and how the fits run.
    **keywords
        Fields of ``RunOptions``, such as ``out``, ``seed`` and ``jobs``. They win over ``options``.

    Returns
    -------
    SelectionResult
        The study's tables as data frames, and the ``run``.

    Raises
    ------
    InputError
        If a dataset or a keyword cannot be used.
    ToolchainError
        If Java cannot be installed or started.
    StorageError
        If the run folder cannot be written.

    Examples
    --------
    >>> import bridge
    >>> bridge.replicate_selection(quick=True, repeats=3).means  # doctest: +SKIP
    """
    return SelectionStudy.from_keywords(
        keywords, options, datasets=datasets, quick=quick, protocol=protocol, repeats=repeats
    ).run()


def write_report(run: Run) -> SelectionResult:
    """Compute and write everything from the stored predictions."""
    result, paper = _tabulate(run), published("accuracy")

    def write(folder: Path) -> None:
        write_fits(run, score_table(run), folder)
        for name, table in result.tables.items():
            stem = name if name == "selection" else f"selection_{name}"
            write_csv(table.round(2 if name in ("selection", "baselines") else 6), folder / f"{stem}.csv")
        write_html(folder, run, result.tables, paper)

    publish(run, write)
    return result


def _names(datasets: Iterable[str] | None, quick: bool) -> list[str]:
    if datasets is None:
        return list(QUICK if quick else DATASETS)
    names = [name.lower() for name in datasets]
    if not names or (unknown := [name for name in names if name not in DATASETS]):
        named = f"The selection study has no dataset {unknown[0]!r}." if names else "No dataset is named."
        raise InputError(f"{named} Choose from {', '.join(DATASETS)}.")
    return list(dict.fromkeys(names))


def _tabulate(run: Run) -> SelectionResult:
    each = {name: _dataset_tables(replay(run, name)) for name in run.datasets}
    joined = {
        table: pd.concat({name: tables[table] for name, tables in each.items()}, names=["dataset"])
        .reset_index("dataset")
        .reset_index(drop=True)
        for table in next(iter(each.values()))
    }
    return SelectionResult(run, **joined)


def _dataset_tables(outcomes: Replay) -> dict[str, pd.DataFrame]:
    name, scored = outcomes.dataset.name, selection_tables.accuracy_cells(outcomes)
    is_method = scored["method"].isin(METHODS)
    cells, paper = scored[is_method], published("accuracy").query("dataset == @name")

    def beside(
        table: Callable[[pd.DataFrame], pd.DataFrame], ours: pd.DataFrame, keys: list[str]
    ) -> pd.DataFrame:
        theirs = table(paper).rename(columns=lambda column: column if column in keys else f"paper_{column}")
        return table(ours).merge(theirs, "left", keys) if keys else table(ours).join(theirs)

    stated = published("method_tests").query("dataset == @name").set_index(["method", "against"])
    tests = beside(selection_claims.method_tests, cells, ["method", "against"])
    return {
        "selection": cells,
        "baselines": scored[~is_method],
        "learners": selection_tables.learner_accuracy(outcomes),
        "means": beside(selection_tables.method_means, scored, ["method"]),
        "best": beside(selection_tables.best_cell, cells, []),
        "gains": selection_tables.paired_gains(outcomes),
        "cases": selection_tables.case_percentages(outcomes),
        "repeats": selection_tables.repeat_means(outcomes),
        "method_tests": tests.join(stated[["p", "finding"]].add_prefix("printed_"), on=["method", "against"]),
        "pool_tests": selection_claims.pool_tests(name, cells, paper),
        "claims": selection_claims.claims(name, cells, paper, selection_tables.other_seeds(outcomes)),
    }
