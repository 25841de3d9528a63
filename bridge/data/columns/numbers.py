"""Turn columns into numbers, settling the decimal mark from the whole file."""

import shlex
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from bridge.arrays import Floats
from bridge.data.columns.column import Column
from bridge.errors import InputError

# Trees work in single precision, which ends just above this.
LARGEST = 1e38


class Numbers:
    """Reads the numeric columns of one file.

    A cell such as 1,234 or 1.234 has two readings. The column's other cells decide between them, else
    ``decimal``, else the file's other columns. If nothing does, the user is asked.
    """

    def __init__(self, columns: Iterable[Column], decimal: str | None) -> None:
        self._columns = [column for column in columns if not column.stores_numbers]
        self._decimal = decimal

    def of(self, column: Column) -> Floats:
        """The column's numbers, with NaN for missing. A cell that is no number is an error."""
        if column.plain is not None and not self._points_in_doubt(column):
            return column.plain
        readings = column.readings
        if (odd := ~readings.valid & ~column.unknown).any():
            example = shlex.quote(f"{column.name}={column.distinct[odd].iloc[0][:60]}")
            raise InputError(
                f"{column} should hold numbers, but has {column.cite(odd)}. Replace these cells with "
                f"numbers, declare them missing (--missing {example}), or name the column in "
                "--categorical or --drop."
            )
        first, second = readings.point, readings.comma
        if not column.stores_numbers and readings.in_doubt.any() and self._mark(column) == ",":
            first, second = second, first
        values: Floats = column.by_row(np.where(np.isnan(first), second, first), np.nan)
        return values

    def as_input(self, column: Column) -> Floats:
        """As ``of``, but a number too large for the learners is an error too."""
        values = self.of(column)
        if (huge := np.abs(values) > LARGEST).any():
            cells = column.cite(np.isin(np.arange(len(column.distinct)), column.codes[huge]))
            raise InputError(
                f"{column} has {cells}, beyond the ±{LARGEST:g} that learners can hold. Rescale the column, "
                "or if these are codes, declare them with --missing."
            )
        return values

    def _points_in_doubt(self, column: Column) -> bool:
        """Whether the points in a column of plain numbers could be thousands marks."""
        if column.stores_numbers or not (column.table.semicolons or self._decimal == "," or self._commas):
            return False
        return _holds(column, ".") and not _shows_point(column)

    @cached_property
    def _commas(self) -> bool:
        return any(
            column.plain is None
            and _holds(column, ",")
            and column.is_numeric
            and "," in column.readings.marks
            for column in self._columns
        )

    @cached_property
    def _points(self) -> bool:
        return any(
            _holds(column, ".") and column.is_numeric and _shows_point(column) for column in self._columns
        )

    def _mark(self, column: Column) -> str:
        readings = column.readings
        if len(readings.marks) == 1:
            return readings.marks.pop()
        if self._decimal:
            return self._decimal
        if not readings.marks and self._commas != self._points:
            return "," if self._commas else "."
        if not (self._commas or column.table.semicolons or _holds(column, ",")):
            return "."
        raise InputError(
            f"{column} has {column.cite(readings.in_doubt)}, where the mark may set off decimals or "
            "thousands. Give the decimal mark: --decimal . or --decimal ,"
        )


def _holds(column: Column, mark: str) -> bool:
    return any(pc.any(pc.match_substring(cells, mark)).as_py() for cells in (column.raw[:200], column.raw))


def _shows_point(column: Column) -> bool:
    head = column.take(np.arange(min(200, len(column.places))))
    return "." in head.readings.marks or "." in column.readings.marks
