"""Tell a table's data rows from the empty rows, units, totals and remarks around them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bridge.arrays import Bools, Ints
from bridge.data.columns.markers import DASHES, MISSING
from bridge.data.files.header import DURATION_UNIT, HEAD_ROWS, NUMBER, UNIT, Header, is_word
from bridge.data.files.layout import blank_cells, row_text
from bridge.data.files.table import Table, check_size, name_key, tidy
from bridge.errors import InputError
from bridge.prose import counted, listed

Arrays = Sequence[pa.ChunkedArray]

# What an export says of itself. A lone name or diagnosis does not match.
REMARK = re.compile(
    r"(?i)\W*(?:(?:notes?|source): |(?:exported|generated|created|printed|end of)\b:? "
    r"|[\d,]+ (?:rows?|records?)\b)"
)
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|mean|average|avg|median|sd)(?: rank)?[.:]?", re.IGNORECASE)
STRAY_DISTANCE = 1000


@dataclass(frozen=True)
class Grid:
    """The cells below a header. ``dates``, ``categorical`` and ``declared_levels`` are column positions.

    ``written_titles`` is the header's last row, untouched, and ``dtypes`` are those of a user's frame.
    """

    source: str
    header: Header
    arrays: Arrays
    places: Ints
    place_name: str
    dates: Collection[int] = ()
    categorical: Collection[int] = ()
    declared_levels: Collection[int] = ()
    notes: Sequence[str] = ()
    written_titles: Sequence[object] = ()
    dtypes: Sequence[object] = ()


def from_grid(grid: Grid, wanted: Collection[str], *, predicting: bool) -> Table:
    """The table of the data rows, by the same rules for every format. Notes say what was passed over."""
    arrays, places, place_name = grid.arrays, grid.places, grid.place_name
    check_size(grid.source, len(places), len(arrays))
    notes = [*grid.header.notes, *grid.notes]
    kept = ~_blank_rows(arrays, len(places))
    units: tuple[str, ...] = ()
    if predicting:
        ignored = _not_patients(grid)
        if not kept.all():
            notes.append(f"Kept {counted((~kept).sum(), 'row')} in which every cell is empty.")
        kept[:] = True
    else:
        rows = np.flatnonzero(kept)
        ignored = _closing_rows(grid, rows)
        if len(rows) > 3 and _is_units(arrays, rows[:HEAD_ROWS]):
            ignored[int(rows[0])] = "units or labels"
            units = tuple(_cells(arrays, int(rows[0])))
        if place_name == "data row" and not kept.all():
            notes.append(f"Ignored {counted((~kept).sum(), 'empty row')}, which row numbers do not count.")
    kept[list(ignored)] = False
    notes += [f"Ignored {place_name} {places[row]}, which holds {ignored[row]}." for row in sorted(ignored)]
    if not arrays or not kept.any():
        raise InputError(f"{grid.source} has no data rows. It needs a header and a row for each case.")
    arrays, places = only_rows(arrays, kept), places[kept]
    titles = [tidy(title) for title in grid.header.titles]
    _refuse_repeated_header(grid, titles, arrays, places)
    names = _told_apart(grid.source, titles, arrays, wanted, notes)
    used = [at for at, title in enumerate(titles) if title or not blank_cells(arrays[at]).all()]
    written, counts = dict(zip(names, grid.written_titles, strict=False)), Counter(grid.written_titles)
    return Table(
        grid.source,
        {names[at]: arrays[at] for at in used},
        places,
        place_name,
        unnamed=[names[at] for at in used if not titles[at]],
        categorical=[names[at] for at in used if at in grid.categorical],
        dates=[names[at] for at in used if at in grid.dates],
        declared_levels=[names[at] for at in used if at in grid.declared_levels],
        notes=notes,
        units=units,
        titles={
            name: title
            for name, title in written.items()
            if isinstance(title, str) and tidy(title) == name and counts[title] == 1
        },
        dtypes=dict(zip(names, grid.dtypes, strict=False)),
    )


def without_units(table: Table, units: Collection[str]) -> Table:
    """The table less its first row, if that has only cells of a known row of units."""
    first = set(_cells(list(table.columns.values()), 0)) - {""}
    if len(table) < 2 or len(first) < 2 or not first <= set(units):
        return table
    note = f"Ignored {table.place_name} {table.places[0]}, which holds units or labels."
    columns = {name: cells[1:] for name, cells in table.columns.items()}
    return replace(table, columns=columns, places=table.places[1:], notes=[*table.notes, note])


def only_rows(arrays: Arrays, kept: Bools) -> Arrays:
    """The columns at the ``kept`` rows. Nothing is copied if these lie in a few runs."""
    runs = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
    if len(runs) > HEAD_ROWS:
        return [array.filter(kept) for array in arrays]
    return [
        pa.chunked_array([chunk for start, end in runs for chunk in array[start:end].chunks], array.type)
        for array in arrays
    ]


def _told_apart(
    source: str, titles: Sequence[str], arrays: Arrays, wanted: Collection[str], notes: list[str]
) -> list[str]:
    """Number the repeats of a title as pandas and R do, so that a frame read by them has the same names."""
    names = [title or f"(column {at})" for at, title in enumerate(titles, 1)]
    taken, keys = set(names), set(map(name_key, wanted))
    positions: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        positions.setdefault(name, []).append(at)
    for title, (first, *repeats) in positions.items():
        number = 0
        for at in repeats:
            while names[at] in taken:
                number += 1
                names[at] = f"{title}.{number}"
            taken.add(names[at])
        # Whoever asks for a numbered repeat knows of the repeats.
        in_doubt = name_key(title) in keys and keys.isdisjoint(name_key(names[at]) for at in repeats)
        for at in repeats:
            if in_doubt and not arrays[at].equals(arrays[first]):
                raise InputError(
                    f"{source}: the header repeats {title!r}, in columns {first + 1} and {at + 1}, whose "
                    "cells differ. Rename or delete the one that you do not mean."
                )
        if repeats:
            renamed = listed(names[at] for at in (first, *repeats))
            notes.append(f"The header repeats {title!r}. From left to right, these columns are {renamed}.")
    return names


def _cells(arrays: Arrays, row: int) -> list[str]:
    return row_text([array[row].as_py() for array in arrays])


def _blank_rows(arrays: Arrays, rows: int) -> Bools:
    """Most rows are ruled out by the first column, and the others are not looked at for them."""
    undecided = np.arange(rows)
    for array in arrays:
        if len(undecided):
            undecided = undecided[blank_cells(array if len(undecided) == rows else array.take(undecided))]
    return np.bincount(undecided, minlength=rows) > 0


def _not_patients(grid: Grid) -> dict[int, str]:
    """The rows that cannot be a patient's, each judged by its own cells."""
    arrays, found = grid.arrays, {}
    if len(arrays) < 2 or not len(grid.places):
        return {}
    lone = np.flatnonzero(_blank_rows(arrays[1:], len(grid.places)))
    for row, cell in zip(lone, row_text(arrays[0].take(lone).to_pylist()), strict=True):
        if REMARK.match(cell):
            found[int(row)] = "a remark"
    first = [cell for cell in _cells(arrays, 0) if cell and cell not in DASHES]
    only_durations = all(re.fullmatch(DURATION_UNIT, cell.lower()) for cell in first)
    if len(first) > 1 and all(map(UNIT.fullmatch, first)) and not only_durations:
        found[0] = "units or labels"
    return found


def _closing_rows(grid: Grid, rows: Ints) -> dict[int, str]:
    """The last rows, if they are totals, or remarks or stray cells that stand alone below an empty row."""
    arrays = grid.arrays
    found: dict[int, str] = {}
    lone: dict[int, str] = {}
    for at in range(len(rows) - 1, max(0, len(rows) - HEAD_ROWS), -1):
        row = int(rows[at])
        cells = _cells(arrays, row)
        first, *others = filter(None, cells)
        column = cells.index(first)
        distance = grid.places[row] - grid.places[rows[at - 1]]
        stray = distance > STRAY_DISTANCE or not grid.header.titles[column]
        if _SUMMARY.fullmatch(first) and all(map(NUMBER.fullmatch, others)):
            # In a column of operations, "Total" is a category.
            if pc.sum(pc.equal(arrays[column], first)).as_py() != 1:
                break
            found |= lone | {row: "a summary"}
        elif not others and len(arrays) > 1 and (" " in first or stray):
            lone[row] = "a remark" if " " in first else "a stray cell"
            if distance > 1 or REMARK.match(first):
                found |= lone
        else:
            break
    return found


def _is_units(arrays: Arrays, rows: Ints) -> bool:
    """Whether the first row has words and no number above the numbers, and no category of the rows below."""
    first = _cells(arrays, int(rows[0]))
    if any(map(NUMBER.fullmatch, first)):
        return False
    above_numbers = []
    for cell, array in zip(first, arrays, strict=True):
        below = row_text(array[: rows[-1] + 1].take(rows[1:]).to_pylist())
        below = [other for other in below if other not in MISSING]
        if cell in below:
            return False
        if below and all(map(NUMBER.fullmatch, below)):
            above_numbers.append(cell)
    words = list(filter(is_word, above_numbers))
    only_dashes = all(cell in DASHES for cell in first if cell)
    return len(above_numbers) > 1 and (only_dashes or bool(words)) and "None" not in words


def _refuse_repeated_header(grid: Grid, titles: Sequence[str], arrays: Arrays, places: Ints) -> None:
    named = [(title, array) for title, array in zip(titles, arrays, strict=True) if title]
    # A real row can equal one name, as in a column `smoker`, and numbers as names, such as 0, 1, 2.
    if len(named) < 2 or all(title.isdigit() for title, _ in named):
        return
    rows = np.arange(len(places))
    for title, array in named[:3]:
        if array.type != pa.string() or not len(rows):
            return
        cells = array if len(rows) == len(array) else array.take(rows)
        rows = rows[np.asarray(pc.equal(pc.utf8_trim(cells, " \t\ufeff"), title).fill_null(False))]
    if len(rows):
        where = ", ".join(map(str, places[rows[:8]]))
        raise InputError(
            f"{grid.source}: the header is repeated at {grid.place_name} {where}, as happens when "
            "exports are joined. Delete the repeats, so that only the first header is left."
        )
