"""From a user's file to a checked ``Dataset``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.data.check import Check, ColumnCheck, render_check
from bridge.data.checks.grouping import Grouping, grouped_by, patient_column, with_duplicates
from bridge.data.checks.inputs import check_inputs
from bridge.data.checks.kinds import Kind, kind_of, may_be_padded_numbers, padding_question
from bridge.data.checks.oversampling import oversampling
from bridge.data.checks.partitions import read_partition
from bridge.data.checks.profile import Profile
from bridge.data.checks.records import join_records
from bridge.data.columns.column import Column, columns_of, parse_in_parallel
from bridge.data.columns.inputs import Input, categorical_input, notation_of, numeric_inputs
from bridge.data.columns.numbers import Numbers
from bridge.data.columns.outcome import find_classes, rows_with_outcome
from bridge.data.columns.plain import read_table
from bridge.data.dataset import Dataset
from bridge.data.files.readers import Source, name_of, open_table
from bridge.data.findings import Findings, stop_on
from bridge.data.named import NamedColumns
from bridge.data.options import DataOptions
from bridge.data.prediction import NewRows, load_for_prediction
from bridge.data.schema import Schema
from bridge.errors import InputError
from bridge.prose import counted

__all__ = [
    "Check",
    "Cohort",
    "DataOptions",
    "NewRows",
    "Schema",
    "check",
    "load_cohort",
    "load_for_prediction",
    "read_table",
    "render_check",
]

_ROLE_CONTENTS = {
    "outcome": "classes",
    "group": "group names",
    "folds": "test folds",
    "holdout": "training and test rows",
}


@dataclass(frozen=True)
class Cohort:
    """A table ready for fitting, the account of how it was read, and the means to read another like it."""

    dataset: Dataset
    check: Check
    schema: Schema


def load_cohort(source: Source, options: DataOptions, name: str | None = None) -> Cohort:
    """Read and check a table.

    Parameters
    ----------
    source : path or data frame
        A table with a header and a row for each case.
    options : DataOptions
        How to read it. ``target`` is required.
    name : str, optional
        The dataset's name. By default, the file's.

    Returns
    -------
    Cohort

    Raises
    ------
    InputError
        If the table cannot be read, or raises questions. The message asks all of them.
    """
    cohort, described = _read(source, options, name)
    stop_on(cohort.check.questions, described)
    return cohort


def check(source: Source, options: DataOptions, name: str | None = None) -> Check:
    """As ``load_cohort``, but give only the account of the table, with its questions in ``questions``."""
    return _read(source, options, name)[0].check


def _read(source: Source, options: DataOptions, name: str | None) -> tuple[Cohort, str]:
    if options.target is None:
        raise InputError("Name the outcome column with --target.")
    table = open_table(source, options, [options.target])
    named, findings = NamedColumns.of(table, options), Findings(list(table.notes))
    target = named.roles["outcome"]
    columns = columns_of(table, options)
    parse_in_parallel(list(columns.values()))
    rows = rows_with_outcome(columns[target])
    if unused := len(table) - len(rows):
        findings.notes.append(f"Left out {counted(unused, 'row')} with no outcome.")
    columns, record = join_records(columns, rows, named.roles.get("group"), {target, *named.drop}, findings)
    columns = {key: column.take(rows) for key, column in columns.items()}
    outcome_field, outcome = find_classes(columns[target], options.positive, target in named.keep, findings)
    classes = outcome_field.levels or ()

    # A column that only divides the rows, or that the user drops, is read too: it shows whose rows they are.
    kinds = {key: _kind(column, named) for key, column in columns.items() if key not in named.roles.values()}
    readable = _read_inputs(columns, kinds, named, options.decimal, findings)
    profile = Profile.of(
        pd.DataFrame({key: read.values for key, read in readable.items()}, copy=False), outcome
    )
    grouping, profile = _group(columns, kinds, named, profile, findings)
    settled = {grouping.column, *named.drop, *named.keep, *named.categorical}
    findings.questions += [
        padding_question(columns[key])
        for key, kind in kinds.items()
        if kind in (Kind.CATEGORIES, Kind.MANY) and key not in settled and may_be_padded_numbers(columns[key])
    ]
    inputs = {
        key: read for key, read in readable.items() if read.field.source not in (*named.drop, grouping.column)
    }
    if not inputs and not findings.questions:
        raise InputError(
            f"{table.source} has no inputs: besides the outcome, its columns are dropped, empty, IDs, dates "
            "or free text. Name those to use in --keep."
        )

    roles: dict[str, pd.Series] = {}
    for role in {"folds", "holdout"} & named.roles.keys():
        with findings.collecting():
            roles |= read_partition(role, columns[named.roles[role]], named.test_value, grouping, findings)
    tested = np.asarray(roles["holdout"] == "test") if "holdout" in roles else np.ones(len(rows), dtype=bool)
    if not named.ungrouped and (question := oversampling(profile, classes, tested)):
        findings.questions.append(question)
    grouping = with_duplicates(grouping, profile, findings, join=not roles and options.group is None)
    findings.notes += [note for read in inputs.values() for note in read.notes]
    check_inputs(inputs, profile, named.keep, findings)

    frame = pd.DataFrame({key: read.values for key, read in inputs.items()}, copy=False)
    dataset = Dataset(name or name_of(source), frame, outcome, classes, rows, grouping.codes, roles)
    findings.notes += _small_classes(dataset)
    role_of = {grouping.column: "group"} if grouping.column else {}
    role_of |= {column: role for role, column in named.roles.items()}
    role_of |= {str(column.name): role for role, column in roles.items()}
    account = Check(
        dataset=dataset.name,
        rows=len(rows),
        classes=dict(zip(classes, np.bincount(outcome).tolist(), strict=True)),
        positive=classes[1] if len(classes) == 2 else None,
        groups=None if grouping.codes is None else int(grouping.codes.max()) + 1,
        columns=_accounts(columns, inputs, role_of, kinds, named.drop),
        notes=tuple(findings.notes),
        questions=tuple(dict.fromkeys(findings.questions)),
        encoding=table.encoding,
    )
    schema = Schema(
        columns=tuple(read.stored_field for read in inputs.values()),
        outcome=outcome_field,
        ids=tuple(key for key in columns if key == grouping.column or (key in kinds and kinds[key].is_id)),
        group=grouping.column,
        record=record,
        encoding=options.encoding,
        repeats=tuple(key for key in columns if key.endswith(".1") and key[:-2] in inputs),
    )
    return Cohort(dataset, account, schema), table.source


def _kind(column: Column, named: NamedColumns) -> Kind:
    kind = kind_of(column)
    if kind is Kind.EMPTY or column.name in named.drop:
        return kind
    if column.name in named.categorical:
        return Kind.CATEGORIES
    if column.name not in named.keep:
        return kind
    if kind is Kind.DATE and column.plain is None:
        raise InputError(
            f"{column} holds dates, which no learner takes. Turn them into a number, such as an age or the "
            "days since admission, or take the column out of --keep."
        )
    if may_be_padded_numbers(column):
        return Kind.NUMBERS
    return kind if kind.is_input else Kind.NUMBERS if notation_of(column) else Kind.CATEGORIES


def _read_inputs(
    columns: Mapping[str, Column],
    kinds: Mapping[str, Kind],
    named: NamedColumns,
    decimal: str | None,
    findings: Findings,
) -> dict[str, Input]:
    """Every column that can be an input. Only those that are not dropped raise questions."""
    numbers = Numbers(
        [columns[key] for key, kind in kinds.items() if kind is Kind.NUMBERS and key not in named.drop],
        decimal,
    )
    inputs = []
    for key, kind in kinds.items():
        with (Findings() if key in named.drop else findings).collecting():
            if kind is Kind.NUMBERS:
                inputs += numeric_inputs(columns[key], numbers, columns)
            elif kind is Kind.CATEGORIES:
                inputs.append(categorical_input(columns[key]))
    return {read.field.name: read for read in inputs}


def _group(
    columns: Mapping[str, Column],
    kinds: Mapping[str, Kind],
    named: NamedColumns,
    profile: Profile,
    findings: Findings,
) -> tuple[Grouping, Profile]:
    """The groups that the user names, or those of a column that ties rows together, even a dropped one."""
    if column := named.roles.get("group"):
        return grouped_by(columns[column], findings, "are never split across folds."), profile
    candidates = {key: kind for key, kind in kinds.items() if key not in (*named.keep, *named.categorical)}
    if named.ungrouped or not (column := patient_column(columns, candidates, profile, findings)):
        return Grouping(), profile
    consequence = "are never split across folds. Use --group to choose another column, or --group none."
    return grouped_by(columns[column], findings, consequence), profile.without(column)


def _small_classes(dataset: Dataset) -> list[str]:
    units = np.arange(len(dataset.outcome)) if dataset.groups is None else dataset.groups
    cases = [
        np.count_nonzero(np.bincount(units[dataset.outcome == code])) for code in range(len(dataset.classes))
    ]
    return [
        f"The class {name!r} has only {counted(count, 'row' if dataset.groups is None else 'group')}. "
        "Expect wide intervals."
        for name, count in zip(dataset.classes, cases, strict=True)
        if count < 10
    ]


def _accounts(
    columns: Collection[str],
    inputs: Mapping[str, Input],
    role_of: Mapping[str, str],
    kinds: Mapping[str, Kind],
    dropped: Collection[str],
) -> tuple[ColumnCheck, ...]:
    accounts: dict[str, list[ColumnCheck]] = {name: [] for name in columns}
    for name, read in inputs.items():
        of_type = "category" if read.field.levels else "number"
        accounts[read.field.source].append(
            ColumnCheck(name, "input", read.read_as, len(read.numbers) - len(read.ordered), of_type)
        )
    for name in (name for name in columns if not accounts[name]):
        if role := role_of.get(name):
            account = ColumnCheck(
                name, role, _ROLE_CONTENTS[role], type="id" if role == "group" else "category"
            )
        elif name in dropped:
            account = ColumnCheck(name, "left out", "named in --drop", type=kinds[name].type)
        elif kinds[name].is_input:
            account = ColumnCheck(name, "in question", kinds[name].value, type=kinds[name].type)
        else:
            account = ColumnCheck(name, "left out", kinds[name].value, type=kinds[name].type)
        accounts[name].append(account)
    return tuple(account for parts in accounts.values() for account in parts)
