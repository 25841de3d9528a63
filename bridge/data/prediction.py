"""Read a new file in the way that a model's training file was read."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.data.checks.grouping import find_groups
from bridge.data.checks.kinds import Kind, kind_of
from bridge.data.columns.column import Column, columns_of, parse_in_parallel
from bridge.data.columns.inputs import code_notes
from bridge.data.columns.levels import as_categories, match_levels
from bridge.data.columns.numbers import Numbers
from bridge.data.columns.outcome import rows_with_outcome
from bridge.data.dataset import Dataset
from bridge.data.files.readers import Source, name_of, open_table
from bridge.data.options import DataOptions
from bridge.data.schema import Field, Schema
from bridge.errors import InputError
from bridge.prose import counted, listed


@dataclass(frozen=True)
class NewRows:
    """Every data row of a file, in its order.

    Attributes
    ----------
    inputs
        The schema's columns, in the schema's order and types.
    ids
        The file's ID columns, and any named in ``keep``, as text just as it was written.
    notes
        Sentences for the user. They hold no input's values.
    dataset
        If the options name a target: the rows that have an outcome. Its ``rows`` are positions in
        ``inputs``.
    """

    name: str
    inputs: pd.DataFrame
    ids: pd.DataFrame
    notes: tuple[str, ...]
    dataset: Dataset | None


def load_for_prediction(source: Source, schema: Schema, options: DataOptions | None = None) -> NewRows:
    """Read the schema's columns from a file or data frame, matching them by name."""
    options = options or DataOptions()
    table = open_table(source, options, [field.name for field in schema.columns])
    found = {field.name: table.find(field.name) for field in schema.columns}
    if absent := [name for name, column in found.items() if column is None]:
        raise InputError(
            f"{table.source} lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listed(absent, 30)}. Add or rename them; a column may be empty."
        )
    fields = {found[field.name] or "": field for field in schema.columns}
    if len(fields) < len(found):
        raise InputError(f"{table.source} must spell the model's columns exactly: some differ only in case.")
    target = table.require(options.target, "--target") if options.target is not None else None
    known = {name: field.missing for name, field in fields.items()}
    columns = columns_of(table, options, known | ({target: schema.outcome.missing} if target else {}))

    numeric = [columns[name] for name, field in fields.items() if field.levels is None]
    parse_in_parallel(numeric)
    numbers, notes = Numbers(numeric, options.decimal), list(table.notes)
    typed = {field.name: _conform(columns[name], field, numbers, notes) for name, field in fields.items()}
    inputs = pd.DataFrame(typed, copy=False)

    kinds = {name: kind_of(column) for name, column in columns.items() if name not in (*fields, target)}
    # An ID is known by the schema even where too few rows show it to be one.
    for name in map(table.find, schema.ids):
        if name in kinds and kinds[name] is not Kind.PATIENT_ID:
            kinds[name] = Kind.ID
    kept = [table.require(name, "--keep") for name in options.keep]
    carried = [name for name in columns if name in kept or kinds.get(name) in (Kind.PATIENT_ID, Kind.ID)]
    ids = pd.DataFrame({name: columns[name].as_written() for name in carried}, index=inputs.index)

    dataset = None
    if target:
        rows = rows_with_outcome(columns[target])
        columns = {name: column.take(rows) for name, column in columns.items()}
        if options.group is None and schema.group and table.find(schema.group):
            options = replace(options, group=schema.group)
        grouping = find_groups(columns, kinds, options)
        if unused := len(table) - len(rows):
            notes.append(f"Predicted but did not score {counted(unused, 'row')} with no outcome.")
        if grouping.column:
            notes.append(f"Rows with the same {grouping.column!r} count as one group.")
        outcome = _outcome(columns[target], schema.outcome)
        scored = inputs.iloc[rows].reset_index(drop=True)
        dataset = Dataset(name_of(source), scored, outcome, schema.classes, rows, grouping.codes)
    return NewRows(name_of(source), inputs, ids, tuple(notes), dataset)


def _positions(column: Column, field: Field) -> Ints:
    """Each distinct cell's level. A label outranks its code, which another study may use otherwise."""
    levels, cells = field.levels or (), list(column.distinct)
    by_code = match_levels(cells, levels, field.aliases)
    if not column.labels:
        return by_code
    by_label = match_levels([column.labels.get(cell, cell) for cell in cells], levels, field.aliases)
    return by_label if (by_label >= 0).any() or not all(level.isdigit() for level in levels) else by_code


def _conform(column: Column, field: Field, numbers: Numbers, notes: list[str]) -> Floats | pd.Categorical:
    values: Floats | pd.Categorical
    if field.levels is None:
        values = numbers.as_input(column)
        unit = "" if values is column.plain else column.readings.unit
        if unit != field.unit and not np.isnan(values).all():
            hint = " A workbook's cell formatted as 52% holds 0.52, with no unit."
            raise InputError(
                f"{column} has {_unit(unit)}, but had {_unit(field.unit)} in training, so its scale may "
                f"differ. Write it as in the training file.{hint if '%' in (unit, field.unit) else ''}"
            )
        notes += code_notes(column.name, values)
    else:
        positions = _positions(column, field)
        values = as_categories(column, field.levels, positions)
        if unseen := column.counts[positions < 0].sum():
            notes.append(
                f"{column.name!r} has a category not seen in training in {counted(unseen, 'row')}; "
                "it counts as missing."
            )
    if pd.isna(values).all():
        notes.append(f"{column.name!r} has no usable value in any row.")
    return values


def _unit(unit: str) -> str:
    return f"the unit {unit!r}" if unit else "no unit"


def _outcome(column: Column, field: Field) -> Ints:
    positions = _positions(column, field)
    if (positions < 0).any():
        raise InputError(
            f"{column} has {column.cite(positions < 0)}, but the model's classes are "
            f"{listed(field.levels or ())}. Recode these cells, or declare them with --missing."
        )
    outcome: Ints = column.by_row(positions, -1)
    return outcome
