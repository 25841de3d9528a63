"""The selection study: six datasets, 25 pools of five Weka learners, and eight selection methods."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from bridge.analysis.measures.metrics import score_table
from bridge.errors import InputError
from bridge.experiment.folder import publish
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.public_data import load_datasets
from bridge.experiment.run import Run
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.learner import as_protocol
from bridge.learners.options import split_list
from bridge.learners.selection.region import DEFAULT_SIZE
from bridge.report.exports import write_csv, write_fits
from bridge.studies.selection import claims as selection_claims
from bridge.studies.selection import tables as selection_tables
from bridge.studies.selection.design import DATASETS, QUICK, base_learners, published
from bridge.studies.selection.outcomes import Replay, replay
from bridge.studies.selection.regions import min_max_scaled, pack_regions
from bridge.studies.selection.report import write_html
from bridge.studies.selection.splits import halved_splits

MAX_REPEATS = 50
_DEFAULT_OPTIONS = RunOptions()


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
        return dict(self.run.manifest["settings"]["unavailable"])


def replicate_selection(
    *,
    datasets: str | Iterable[str] | None = None,
    quick: bool = False,
    protocol: str = "paper",
    repeats: int = 1,
    options: RunOptions = _DEFAULT_OPTIONS,
) -> SelectionResult:
    """Run the study, and write its tables and report beside the published figures.

    Parameters
    ----------
    datasets
        Some of the six. By default all that can be had, or with ``quick`` the packaged wdbc and wbc.
    repeats
        How many times to cross-validate, each with new splits. Tables give the mean.
    """
    checked = as_protocol(protocol)
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"--repeats must lie between 1 and {MAX_REPEATS}, not {repeats}.")
    loaded, unavailable = load_datasets(_names(datasets, quick), checked, required=datasets is not None)
    if checked == "paper":
        loaded = [min_max_scaled(dataset) for dataset in loaded]
    cap = None if checked == "paper" else DEFAULT_SIZE
    tasks, regions = [], {}
    for dataset in loaded:
        halved = halved_splits(dataset, checked, repeats, options.seed)
        tasks.append(Task(dataset, [each.split for each in halved], base_learners(dataset.name, checked)))
        regions[dataset.name] = [pack_regions(dataset, each, checked, cap) for each in halved]
    settings = {"repeats": repeats, "cap": cap, "unavailable": unavailable, "regions": regions}
    settings["weka_folds"] = checked == "paper"
    return write_report(
        run_experiment(
            tasks, study="selection", protocol=checked, options=options, settings=settings, training=True
        )
    )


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


def _names(datasets: str | Iterable[str] | None, quick: bool) -> list[str]:
    if datasets is None:
        return list(QUICK if quick else DATASETS)
    names = [name.lower() for name in (split_list(datasets) if isinstance(datasets, str) else datasets)]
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
    name, scored = outcomes.truth.name, selection_tables.accuracy_cells(outcomes)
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
        "cases": selection_tables.case_shares(outcomes),
        "repeats": selection_tables.repeat_means(outcomes),
        "method_tests": tests.join(stated[["p", "finding"]].add_prefix("printed_"), on=["method", "against"]),
        "pool_tests": selection_claims.pool_tests(name, cells, paper),
        "claims": selection_claims.claims(name, cells, paper),
    }
