"""A worksheet's filled rows and columns, wherever on the sheet they lie."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bridge.errors import InputError

# The first and the last cell, each as (row, column) from 0.
CellRange = tuple[tuple[int, int], tuple[int, int]]


@dataclass(frozen=True)
class Sheet:
    """The rows that hold something. ``row_numbers`` and ``column_numbers`` are positions from 0."""

    rows: Sequence[list[Any]]
    row_numbers: Sequence[int]
    column_numbers: Sequence[int]
    merged: Sequence[CellRange] = ()
    notes: Sequence[str] = ()


def is_sparse(area: int, cells: int) -> bool:
    """Whether so few cells lie in so large an area that it must not be laid out in memory."""
    return area > max(2_000_000, 50 * cells)


def used_lines(source: str, cells: Mapping[tuple[int, int], object]) -> tuple[list[int], list[int]]:
    """The rows and the columns that hold these cells."""
    rows, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
    if is_sparse(len(rows) * len(columns), len(cells)):
        raise InputError(
            f"{source} has cells scattered as far as row {rows[-1] + 1}, column {columns[-1] + 1}. "
            "Delete those outside the table."
        )
    return rows, columns
