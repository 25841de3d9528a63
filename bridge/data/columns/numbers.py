"""Turn a column into numbers, and settle a file's decimal marks."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from bridge.arrays import Bools, Floats
from bridge.data.columns.column import Column
from bridge.data.columns.notation import Readings, read_numbers, units_of
from bridge.data.findings import Question, option
from bridge.data.schema import Field

Mark = Literal[".", ","]
# Trees work in single precision, which ends just above this.
LARGEST = 1e38


def read_field(column: Column, field: Field) -> Floats:
    """The column's numbers as ``field`` says, with NaN for missing. No row depends on another."""
    if (values := _plain(column, field)) is None:
        readings = readings_of(column, field)
        if (odd := ~readings.valid & ~column.unknown).any():
            raise Question(_not_numbers(column, field, odd))
        values = column.by_row(readings.under("." if column.stores_numbers else field.decimal), np.nan)
    return values


def read_input(column: Column, field: Field) -> Floats:
    """As ``read_field``, but a number too large for the learners is an error too."""
    values = read_field(column, field)
    if (huge := np.abs(values) > LARGEST).any():
        cells = column.cite(np.isin(np.arange(len(column.distinct)), column.codes[huge]))
        raise Question(
            f"{column} has {cells}, beyond the ±{LARGEST:g} that learners can hold. Rescale the column, "
            "or if these are codes, declare them with --missing."
        )
    return values


def readings_of(column: Column, field: Field) -> Readings:
    """The distinct cells in the field's notation and unit. A bound, such as <0.01, is read as its value."""
    if field.notation == "plain" and field.unit == column.unit and not column.readings.bounded.any():
        return column.readings
    return read_numbers(column.distinct, field.notation, field.unit, bounds=True)


def doubt_of_mark(column: Column, doubtful: Bools) -> Question:
    return Question(
        f"{column} has {column.cite(doubtful)}, where the mark may set off decimals or thousands. "
        "Give the decimal mark: --decimal . or --decimal ,"
    )


def marks_shown(column: Column, field: Field) -> set[str]:
    """The decimal marks that the column's cells prove."""
    if column.stores_numbers:
        return set()
    if column.plain is None:
        return readings_of(column, field).marks
    if not column.holds("."):
        return set()
    # Among plain numbers, a point is a decimal one unless it is as in 1.234.
    return (
        {"."} if column.starts_with(r"[-+]?(?:0\.|\.\d|\d{4,}\.|\d+\.(?:\d{0,2}$|\d{4}|\d*[eE]))") else set()
    )


def cells_in_doubt(column: Column, field: Field) -> Bools | None:
    """The distinct cells that have two readings, or None if there are none."""
    if column.stores_numbers or (column.plain is not None and not column.holds(".")):
        return None
    doubtful = readings_of(column, field).in_doubt
    return doubtful if doubtful.any() else None


class Numbers:
    """Decides the decimal mark of each numeric column of one file.

    A cell such as 1,234 or 1.234 has two readings. The column's other cells decide between them, else
    ``decimal``, else the file's other columns. If nothing does, the user is asked.
    """

    def __init__(self, columns: Iterable[Column], decimal: str | None) -> None:
        self._columns = list(columns)
        self._decimal = decimal

    def of(self, column: Column) -> Floats:
        """The numbers of a column that is not an input. A bound, like any other word, is an error."""
        field = self.with_mark(column, Field(column.name, unit=column.unit))
        if column.plain is None and column.readings.bounded.any():
            raise Question(_not_numbers(column, field, column.readings.bounded))
        return read_field(column, field)

    def with_mark(self, column: Column, field: Field) -> Field:
        """``field`` with its decimal mark, which is None if the file gives no sign of it."""
        if column.stores_numbers:
            return field
        own = marks_shown(column, field)
        for shown in (own, {self._decimal} - {None}, set() if own else self._marks):
            if len(shown) == 1:
                return replace(field, decimal="," if "," in shown else ".")
        if (doubtful := cells_in_doubt(column, field)) is None:
            return field
        if self._marks or column.table.semicolons or column.holds(","):
            raise doubt_of_mark(column, doubtful)
        return replace(field, decimal=".")

    @cached_property
    def _marks(self) -> set[str]:
        numeric = [column for column in self._columns if column.is_numeric]
        return {mark for column in numeric for mark in marks_shown(column, Field("", unit=column.unit))}


def _plain(column: Column, field: Field) -> Floats | None:
    """The numbers at Arrow's speed, where that gives the same as reading each cell."""
    if column.plain is None or field.notation != "plain" or field.unit:
        return None
    return None if field.decimal == "," and cells_in_doubt(column, field) is not None else column.plain


def _not_numbers(column: Column, field: Field, odd: Bools) -> str:
    first = column.distinct[odd].iloc[:1]
    declare = option("--missing", f"{column.name}={first.iloc[0][:60]}")
    unit = units_of(first).fillna(field.unit).iloc[0]
    if unit != field.unit:
        hint = (
            " A workbook's cell formatted as 52% holds 0.52, with no unit."
            if "%" in (unit, field.unit)
            else ""
        )
        return (
            f"{column} has {_unit(unit)} in {column.cite(odd)}, where {_unit(field.unit)} is expected, so "
            "the scale may differ. Write all its numbers in one unit, or declare the cell missing "
            f"({declare}).{hint}"
        )
    expected = {"plain": "", "h:mm": " written as 3:25", "h:mm:ss": " written as 3:25:00"}
    # Only a field of a fitted model has a scale, and its columns are fixed.
    others = (
        ""
        if field.scale
        else f" Or give {option('--categorical', column.name)} or {option('--drop', column.name)}."
    )
    return (
        f"{column} should hold numbers{expected.get(field.notation, ' written as 120/80')}, but has "
        f"{column.cite(odd)}. Replace these cells with numbers, or declare them missing ({declare}).{others}"
    )


def _unit(unit: str) -> str:
    return f"the unit {unit!r}" if unit else "no unit"
