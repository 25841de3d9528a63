"""Tell a sheet's data rows from the empty rows, units, totals and remarks around them."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bridge.arrays import Bools, Ints
from bridge.data.columns.markers import DASHES, MISSING, UNKNOWN
from bridge.data.files.layout import HEAD_ROWS, blank_cells, cell_text, filled, name_columns
from bridge.data.files.table import Table
from bridge.errors import InputError

Arrays = Sequence[pa.ChunkedArray]

_NUMBER = re.compile(r"[<>≤≥]?=? ?[-−]?[\d.,]*\d[\d.,eE+% -]*")
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|mean|average|avg|median|sd)(?: rank)?[.:]?", re.IGNORECASE)


def from_grid(source: str, header: Sequence[object], arrays: Arrays, places: Ints, place_name: str) -> Table:
    """The table of the data rows under a header. Its notes say which other rows were passed over."""
    kept = ~_blank_rows(arrays, len(places))
    rows = np.flatnonzero(kept)
    ignored = _closing_rows(arrays, rows)
    if len(rows) > 3 and _is_units(arrays, rows[:HEAD_ROWS]):
        ignored[int(rows[0])] = "units or labels"
    kept[list(ignored)] = False
    notes = [f"Ignored {place_name} {places[row]}, which holds {ignored[row]}." for row in sorted(ignored)]
    if not kept.all():
        arrays, places = [array.filter(kept) for array in arrays], places[kept]
    columns, unnamed = name_columns(source, header, arrays)
    table = Table(source, columns, places, place_name, unnamed, notes=notes)
    _refuse_repeated_header(table)
    return table


def _cells(arrays: Arrays, row: int) -> list[str]:
    return ["" if (cell := array[row].as_py()) is None else cell_text(cell).strip() for array in arrays]


def _blank_rows(arrays: Arrays, rows: int) -> Bools:
    """Most rows are ruled out by the first column, and the others are not looked at for them."""
    undecided = np.arange(rows)
    for array in arrays:
        if len(undecided):
            undecided = undecided[blank_cells(array if len(undecided) == rows else array.take(undecided))]
    return np.bincount(undecided, minlength=rows) > 0


def _closing_rows(arrays: Arrays, rows: Ints) -> dict[int, str]:
    """The last rows, if they are totals, or phrases that stand alone below an empty row."""
    found: dict[int, str] = {}
    phrases: dict[int, str] = {}
    for at in range(len(rows) - 1, max(0, len(rows) - HEAD_ROWS), -1):
        row = int(rows[at])
        cells = _cells(arrays, row)
        first, *others = filled(cells)
        if _SUMMARY.fullmatch(first) and all(map(_NUMBER.fullmatch, others)):
            # In a column of operations, "Total" is a category.
            if pc.sum(pc.equal(arrays[cells.index(first)], first)).as_py() != 1:
                break
            found |= phrases | {row: "a summary"}
        elif not others and " " in first and len(arrays) > 1:
            phrases[row] = "a remark"
            if rows[at - 1] < row - 1:
                found |= phrases
        else:
            break
    return found


def _is_units(arrays: Arrays, rows: Ints) -> bool:
    """Whether the first row has words and no number above the numbers, and no category of the rows below."""
    first = _cells(arrays, int(rows[0]))
    if any(map(_NUMBER.fullmatch, first)):
        return False
    above_numbers = []
    for cell, array in zip(first, arrays, strict=True):
        below = [cell for cell in filled(array.take(rows[1:]).drop_null().to_pylist()) if cell not in MISSING]
        if cell in below:
            return False
        if below and all(map(_NUMBER.fullmatch, below)):
            above_numbers.append(cell)
    words = [cell for cell in above_numbers if cell not in MISSING + DASHES and cell.lower() not in UNKNOWN]
    only_dashes = all(cell in DASHES for cell in filled(first))
    return len(above_numbers) > 1 and (only_dashes or bool(words)) and "None" not in words


def _refuse_repeated_header(table: Table) -> None:
    named = [name for name in table.columns if name not in table.unnamed][:3]
    rows = np.arange(len(table))
    for name in named:
        array = table.columns[name]
        if array.type != pa.string() or not len(rows):
            return
        cells = array if len(rows) == len(array) else array.take(rows)
        rows = rows[np.asarray(pc.equal(pc.utf8_trim(cells, " \t\ufeff"), name).fill_null(False))]
    # Numbers as names, such as 0, 1, 2, can be equalled by a real row.
    if len(rows) and not all(name.isdigit() for name in named):
        where = ", ".join(map(str, table.places[rows[:8]]))
        raise InputError(
            f"{table.source}: the header is repeated at {table.place_name} {where}, as happens when "
            "exports are joined. Delete the repeats, so that only the first header is left."
        )
