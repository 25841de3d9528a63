"""From a user's file to a checked ``Dataset``."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.data.check import Check, ColumnCheck, render_check
from bridge.data.checks.grouping import find_groups, named_group, read_folds, with_duplicates
from bridge.data.checks.kinds import Kind, kind_of
from bridge.data.checks.leaks import GIVES_AWAY, REMARKABLE, single_input_scores
from bridge.data.columns.column import Column, columns_of, parse_in_parallel
from bridge.data.columns.inputs import Input, kind_when_kept, read_input
from bridge.data.columns.numbers import Numbers
from bridge.data.columns.outcome import find_classes, rows_with_outcome
from bridge.data.columns.plain import read_table
from bridge.data.dataset import Dataset
from bridge.data.files.readers import Source, name_of, open_table
from bridge.data.files.table import Table
from bridge.data.options import DataOptions
from bridge.data.prediction import NewRows, load_for_prediction
from bridge.data.schema import Schema
from bridge.errors import InputError
from bridge.prose import counted, listed

__all__ = [
    "Check",
    "Cohort",
    "DataOptions",
    "NewRows",
    "Schema",
    "load_cohort",
    "load_for_prediction",
    "read_table",
    "render_check",
]

FOLDS = 10
_USABLE = (Kind.NUMBERS, Kind.CATEGORIES)


@dataclass(frozen=True)
class Cohort:
    """A table ready for fitting, the account of how it was read, and the means to read another like it."""

    dataset: Dataset
    check: Check
    schema: Schema


@dataclass(frozen=True)
class _Named:
    """The options' columns, under the names that they have in the file."""

    target: str
    roles: Mapping[str, str]
    drop: Collection[str]
    keep: Collection[str]
    categorical: Collection[str]


def load_cohort(source: Source, options: DataOptions, name: str | None = None) -> Cohort:
    """Read and check a file or data frame. What would make the results wrong raises ``InputError``."""
    if options.target is None:
        raise InputError("Name the outcome column with --target.")
    table = open_table(source, options, [options.target])
    named = _resolve(table, options, options.target)
    columns = columns_of(table, options)
    rows = rows_with_outcome(columns[named.target])
    columns = {key: column.take(rows) for key, column in columns.items()}
    target, outcome = find_classes(columns[named.target], options.positive)

    others = [column for key, column in columns.items() if key not in named.roles]
    parse_in_parallel(others)
    kinds = {column.name: kind_of(column) for column in others}
    inputs = _read_inputs(table, others, kinds, named, options.decimal)
    frame = pd.DataFrame({key: read.values for key, read in inputs.items()}, copy=False)

    # An ID that the user calls a category, and so an input, is not a patient's.
    grouping = find_groups(
        columns, {key: kinds[key] for key in kinds if key not in named.categorical}, options
    )
    folds = (
        read_folds(columns[table.require(options.folds_from, "")], grouping) if options.folds_from else None
    )
    grouping = with_duplicates(grouping, frame, outcome, join=folds is None and options.group is None)
    given = {} if folds is None else {"folds": pd.Series(folds, name=options.folds_from, dtype="category")}
    dataset = Dataset(
        name or name_of(source), frame, outcome, target.levels or (), rows, grouping.codes, given
    )

    notes = list(table.notes)
    if unused := len(table) - len(rows):
        notes.append(f"Left out {counted(unused, 'row')} with no outcome.")
    notes += [*grouping.notes, *_size_notes(dataset), *_leak_notes(table, dataset, named.keep)]
    notes += [note for read in inputs.values() for note in read.notes]
    roles = {**({grouping.column: "group"} if grouping.column else {}), **named.roles}
    check = Check(
        dataset.name,
        len(rows),
        dict(zip(dataset.classes, np.bincount(outcome).tolist(), strict=True)),
        dataset.classes[1] if len(dataset.classes) == 2 else None,
        None if grouping.codes is None else int(grouping.codes.max()) + 1,
        tuple(_account(key, inputs.get(key), roles.get(key), kinds.get(key), named) for key in columns),
        tuple(notes),
    )
    ids = [key for key in columns if kinds.get(key) in (Kind.PATIENT_ID, Kind.ID) or key == grouping.column]
    fields = tuple(read.field for read in inputs.values())
    return Cohort(dataset, check, Schema(fields, target, tuple(ids), grouping.column))


def _resolve(table: Table, options: DataOptions, target: str) -> _Named:
    def columns(option: str, names: Sequence[str | None]) -> list[str]:
        return [table.require(name, option) for name in names if name is not None]

    by_option = {
        "--target": columns("--target", [target]),
        "--group": columns("--group", [named_group(table, options)]),
        "--folds-from": columns("--folds-from", [options.folds_from]),
        "--drop": columns("--drop", options.drop),
        "--keep": columns("--keep", options.keep),
        "--categorical": columns("--categorical", options.categorical),
    }
    clashes = [("--target", other) for other in ("--group", "--folds-from", "--drop")]
    for first, second in (*clashes, ("--drop", "--keep")):
        if both := set(by_option[first]) & set(by_option[second]):
            raise InputError(f"{listed(both)} is named in both {first} and {second}. Take it out of one.")
    roles = {"--group": "group", "--folds-from": "folds", "--target": "outcome"}
    return _Named(
        by_option["--target"][0],
        {name: role for option, role in roles.items() for name in by_option[option]},
        set(by_option["--drop"]),
        set(by_option["--keep"]),
        set(by_option["--categorical"]),
    )


def _read_inputs(
    table: Table, columns: Sequence[Column], kinds: Mapping[str, Kind], named: _Named, decimal: str | None
) -> dict[str, Input]:
    used = {}
    for column in columns:
        kind = kinds[column.name]
        if column.name in named.drop or kind is Kind.EMPTY:
            continue
        if column.name in named.categorical:
            kind = Kind.CATEGORIES
        elif column.name in named.keep:
            kind = kind_when_kept(column, kind)
        if kind in _USABLE:
            used[column] = kind
    if not used:
        raise InputError(
            f"{table.source} has no inputs: besides the outcome, its columns are dropped, empty, IDs, dates "
            "or free text. Name those to use in --keep."
        )
    numbers = Numbers([column for column, kind in used.items() if kind is Kind.NUMBERS], decimal)
    inputs, problems = {}, []
    for column, kind in used.items():
        try:
            inputs[column.name] = read_input(column, kind, numbers)
        except InputError as problem:
            problems.append(str(problem))
    if problems:
        more = [f"{counted(len(problems) - 5, 'more column')} cannot be read."] * (len(problems) > 5)
        raise InputError("\n".join(problems[:5] + more))
    return inputs


def _size_notes(dataset: Dataset) -> Iterator[str]:
    units, noun = (
        (np.arange(len(dataset.outcome)), "row") if dataset.groups is None else (dataset.groups, "group")
    )
    for code, name in enumerate(dataset.classes):
        cases = np.count_nonzero(np.bincount(units[dataset.outcome == code]))
        if cases < FOLDS and not dataset.roles:
            yield (
                f"The class {name!r} has only {counted(cases, noun)}: too few for {FOLDS} folds. "
                "To compare learners, use --schemes 5x2cv and expect wide intervals."
            )
    if constant := [name for name, column in dataset.inputs.items() if _is_constant(column)]:
        yield f"No learner can use a column with a single value: {listed(constant)}."


def _is_constant(column: pd.Series) -> bool:
    return column.iloc[:100].nunique() < 2 and column.nunique() < 2


def _leak_notes(table: Table, dataset: Dataset, keep: Collection[str]) -> list[str]:
    scores = dict(zip(dataset.inputs, single_input_scores(dataset.inputs, dataset.outcome), strict=True))
    if leaks := [name for name, score in scores.items() if score >= GIVES_AWAY and name not in keep]:
        best = max(scores[name] for name in leaks)
        raise InputError(
            f"{table.source}: the outcome is given away by {listed(leaks, 30)}. Alone, by its values or by "
            f"its empty cells, such a column reaches a balanced accuracy of {best:.0%}. If it is recorded "
            "with or after the outcome, name it in --drop. If it is known beforehand, name it in --keep."
        )
    notes = []
    if kept := [name for name, score in scores.items() if score >= GIVES_AWAY]:
        notes.append(f"Used because of --keep, though it gives away the outcome: {listed(kept, 30)}.")
    if strong := [name for name, score in scores.items() if REMARKABLE <= score < GIVES_AWAY]:
        notes.append(
            f"Very strong even alone (balanced accuracy of {REMARKABLE:.0%} or more): {listed(strong)}. "
            "Make sure that this is known before the outcome is."
        )
    return notes


def _account(
    name: str, read: Input | None, role: str | None, kind: Kind | None, named: _Named
) -> ColumnCheck:
    if read:
        return ColumnCheck(name, "input", read.read_as, int(pd.isna(read.values).sum()))
    if role:
        return ColumnCheck(
            name, role, {"outcome": "classes", "group": "group names", "folds": "test folds"}[role]
        )
    return ColumnCheck(name, "left out", "named in --drop" if name in named.drop or not kind else kind.value)
