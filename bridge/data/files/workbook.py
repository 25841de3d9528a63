"""Excel and OpenDocument workbooks."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bridge.data.files.layout import HEAD_ROWS, as_array, filled, find_header, names_any
from bridge.data.files.opendocument import CellRange, merged_downwards
from bridge.data.files.rows import from_grid
from bridge.data.files.table import Table, check_size, name_key
from bridge.errors import InputError
from bridge.prose import listed


def read_workbook(path: Path, sheet_name: str | None, wanted: Collection[str]) -> Table:
    """The table on the named sheet, or on the only sheet that can be meant."""
    excel = path.suffix.lower() != ".ods"
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:

        @cache
        def load(position: int) -> CalamineSheet:
            return book.get_sheet_by_index(position, load_merged_cells=excel)

        position = _named(path.name, book, sheet_name) if sheet_name else _only(path.name, book, load, wanted)
        sheet = load(position)
        check_size(path.name, sheet.height - 1, sheet.width)
        rows: list[list[Any]] = sheet.to_python()
        top, _ = sheet.start or (0, 0)
        at = find_header(path.name, rows[:HEAD_ROWS], wanted)
        _fill_merged(sheet, sheet.merged_cell_ranges if excel else merged_downwards(path, position), rows, at)
        sheets = len(book.sheet_names)
    notes = [f"Read sheet {position + 1} of {sheets}."] if sheets > 1 else []
    arrays = [as_array(cells) for cells in zip(*rows[at + 1 :], strict=True)]
    table = from_grid(path.name, rows[at], arrays, np.arange(at + 1, len(rows)) + top + 1, "row")
    return replace(table, notes=[*notes, *table.notes])


def _named(source: str, book: CalamineWorkbook, name: str) -> int:
    numbers = {str(at + 1): at for at in range(len(book.sheet_names))}
    positions = numbers | {name_key(sheet): at for at, sheet in enumerate(book.sheet_names)}
    if name_key(name) not in positions:
        raise InputError(f"{source} has no sheet {name!r}. Give --sheet one of {listed(book.sheet_names)}.")
    return positions[name_key(name)]


def _only(
    source: str, book: CalamineWorkbook, load: Callable[[int], CalamineSheet], wanted: Collection[str]
) -> int:
    tables, headed = [], []
    for position, about in enumerate(book.sheets_metadata):
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        head = [row for row in load(position).to_python(nrows=HEAD_ROWS) if len(filled(row)) > 1]
        if len(head) > 1:
            tables.append(position)
            # A data dictionary lists the columns too, but in its rows and not in its header.
            if names_any(head[find_header(source, head, ())], wanted):
                headed.append(position)
    candidates = headed or tables or [0]
    if len(candidates) > 1:
        names = listed(book.sheet_names[position] for position in candidates)
        raise InputError(f"{source} has tables on several sheets: {names}. Choose one with --sheet.")
    return candidates[0]


def _fill_merged(
    sheet: CalamineSheet, merged: Iterable[CellRange], rows: list[list[Any]], header: int
) -> None:
    """A cell merged downwards, such as one ID beside several visits, belongs to each of its rows."""
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in merged:
        first, last, column = first - top, last - top, column - left
        if 0 <= first < len(rows) and 0 <= column < sheet.width:
            for row in rows[first : (last if first > header else min(last, header)) + 1]:
                row[column] = rows[first][column]
