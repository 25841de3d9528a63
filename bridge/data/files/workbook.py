"""Choose a workbook's sheet, and read the table on it."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa

from bridge.data.files.excel import Excel
from bridge.data.files.header import HEAD_ROWS, count_wanted, find_header
from bridge.data.files.layout import as_array, holds_dates, row_text
from bridge.data.files.opendocument import OpenDocument
from bridge.data.files.rows import STRAY_DISTANCE, Grid, from_grid
from bridge.data.files.sheet import Sheet
from bridge.data.files.table import Table, name_key
from bridge.errors import InputError
from bridge.prose import listed


def read_workbook(path: Path, sheet_name: str | None, wanted: Collection[str], *, predicting: bool) -> Table:
    """The table on the named sheet, or on the only sheet that can be meant."""
    book = _open(path)
    if sheet_name:
        position = _named(path.name, book.names, sheet_name)
        sheet = book.sheet(position)
    else:
        position, sheet = _only(path.name, book, wanted, predicting=predicting)
    header = find_header(path.name, _head(sheet), wanted, predicting=predicting)
    header_end = _fill_merged(sheet, header.last)
    columns = list(zip(*sheet.rows[header.last + 1 :], strict=True))
    grid = Grid(
        path.name,
        header,
        [as_array(cells) for cells in columns],
        np.array(sheet.row_numbers[header.last + 1 :], dtype=int) + 1,
        "row",
        dates={at for at, cells in enumerate(columns) if holds_dates(cells)},
        notes=sheet.notes,
        written_titles=sheet.rows[header.last],
    )
    if predicting and columns:
        grid = _with_empty_rows(grid, header_end + 1)
    table = from_grid(grid, wanted, predicting=predicting)
    notes = [f"Read sheet {position + 1} of {len(book.names)}."] if len(book.names) > 1 else []
    return replace(table, notes=[*notes, *table.notes])


def _open(path: Path) -> Excel | OpenDocument:
    if is_zipfile(path):
        with ZipFile(path) as book:
            if "content.xml" in book.namelist():
                return OpenDocument(path.name, book.open("content.xml"))
    return Excel(path)


def _head(sheet: Sheet) -> list[list[str]]:
    return [row_text(row) for row in sheet.rows[:HEAD_ROWS]]


def _named(source: str, names: Sequence[str], name: str) -> int:
    numbers = {str(at + 1): at for at in range(len(names))}
    positions = numbers | {name_key(sheet): at for at, sheet in enumerate(names)}
    if name_key(name) not in positions:
        raise InputError(f"{source} has no sheet {name!r}. Give --sheet one of {listed(names)}.")
    return positions[name_key(name)]


def _only(
    source: str, book: Excel | OpenDocument, wanted: Collection[str], *, predicting: bool
) -> tuple[int, Sheet]:
    visible = [at for at, shown in enumerate(book.visible) if shown] or [0]
    sheets = {at: book.sheet(at) for at in visible}
    tables, headed = [], []
    for position, sheet in sheets.items():
        head = _head(sheet)
        if sum(sum(map(bool, row)) > 1 for row in head) > 1:
            tables.append(position)
        if len(head) > 1 and (predicting or position in tables):
            with suppress(InputError):
                # A data dictionary lists the columns too, but in its rows and not in its header.
                last = find_header(source, head, (), predicting=False).last if position in tables else 0
                if any(count_wanted(row, wanted) for row in head[max(0, last - 1) : last + 1]):
                    headed.append(position)
    candidates = headed or tables or visible[:1]
    if len(candidates) > 1:
        names = listed(book.names[position] for position in candidates)
        raise InputError(f"{source} has tables on several sheets: {names}. Choose one with --sheet.")
    return candidates[0], sheets[candidates[0]]


def _fill_merged(sheet: Sheet, header: int) -> int:
    """Give a cell merged downwards, such as an ID beside visits, to each row. Return the header's last."""
    end = sheet.row_numbers[header]
    columns = {number: at for at, number in enumerate(sheet.column_numbers)}
    for (first, column), (last, _) in sheet.merged:
        start, stop = bisect_left(sheet.row_numbers, first), bisect_right(sheet.row_numbers, last)
        if start <= header:
            end = max(end, last) if stop == header + 1 else end
        elif column in columns and start < stop and sheet.row_numbers[start] == first:
            for row in sheet.rows[start:stop]:
                row[columns[column]] = sheet.rows[start][columns[column]]
    return end


def _with_empty_rows(grid: Grid, header_row: int) -> Grid:
    """An empty row within the table may be a patient of whom nothing is known."""
    if len(far := grid.places[np.diff(grid.places, prepend=header_row) > STRAY_DISTANCE]):
        raise InputError(
            f"{grid.source}: row {far[0]} lies far below the table, and may or may not be a patient's. "
            "Move it up or delete it."
        )
    places = np.arange(header_row + 1, grid.places[-1] + 1)
    rows = pa.array(np.searchsorted(grid.places, places), mask=~np.isin(places, grid.places))
    return replace(grid, arrays=[array.take(rows) for array in grid.arrays], places=places)
