"""Excel workbooks, through calamine.

Calamine lays out every cell between a sheet's corners, and copies a shared string for each cell that
uses it. A sheet on which either would exhaust memory is packed more tightly before calamine sees it.
"""

import io
import re
from collections import Counter
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bridge.data.files.sheet import Sheet, is_sparse, used_lines
from bridge.data.files.table import MAX_BYTES, check_size
from bridge.errors import InputError

_STRINGS = "xl/sharedStrings.xml"
_LONG_TEXT, _TEXT_BUDGET = 255, 2**26
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?row\b([^>]*)>|<((?:\w+:)?c)\b([^>]*?)(?:/>|>(.*?)</\2>)", re.DOTALL)
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)["']""")
_SHEET_DATA = re.compile(rb"(<(?:\w+:)?sheetData>).*(</(?:\w+:)?sheetData>)", re.DOTALL)
_STRING = re.compile(rb"<((?:\w+:)?si)(?:\s*/>|>.*?</\1>)", re.DOTALL)


class Excel:
    """The sheets of an xlsx, xlsm, xlsb or xls file."""

    def __init__(self, path: Path) -> None:
        self._source = path.name
        data = path.read_bytes()
        self._zip = ZipFile(io.BytesIO(data)) if is_zipfile(path) else None
        if self._zip and max(part.file_size for part in self._zip.infolist()) > MAX_BYTES:
            raise InputError(f"{path.name} unpacks to more than the limit of 1 GiB. Save it as CSV.")
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.names = self._book.sheet_names
        self.visible = [
            about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
            for about in self._book.sheets_metadata
        ]

    def sheet(self, position: int) -> Sheet:
        if not self._zip or "xl/workbook.xml" not in self._zip.namelist():
            return self._load(self._book, position)
        part = _sheet_parts(self._zip)[position]
        xml = self._zip.read(part)
        strings = self._shortened_strings(xml)
        changed = {_STRINGS: strings} if strings else {}
        lines = None
        if is_sparse(_area(xml), xml.count(b"v>") // 2 + xml.count(b"is>") // 2):
            changed[part], lines = self._packed(xml)
        sheet = self._load(_with_parts(self._zip, part, changed) if changed else self._book, position)
        if lines:
            rows = [lines[0][at] for at in sheet.row_numbers]
            sheet = replace(
                sheet, row_numbers=rows, column_numbers=[lines[1][at] for at in sheet.column_numbers]
            )
        note = f"The sheet holds so much text that cells were read only up to {_LONG_TEXT} characters."
        return replace(sheet, notes=[note]) if strings else sheet

    def _load(self, book: CalamineWorkbook, position: int) -> Sheet:
        sheet = book.get_sheet_by_index(position, load_merged_cells=True)
        top, left = sheet.start or (0, 0)
        rows = {at: row for at, row in enumerate(sheet.to_python(), top) if row.count("") < len(row)}
        used = [at for at in range(sheet.width) if any(row[at] != "" for row in rows.values())]
        check_size(self._source, len(rows) - 1, len(used))
        cells = [row if len(used) == len(row) else [row[at] for at in used] for row in rows.values()]
        return Sheet(cells, list(rows), [left + at for at in used], sheet.merged_cell_ranges)

    @cached_property
    def _strings(self) -> list[bytes]:
        xml = self._zip.read(_STRINGS) if self._zip and _STRINGS in self._zip.namelist() else b""
        return [found[0] for found in _STRING.finditer(xml)]

    def _shortened_strings(self, xml: bytes) -> bytes | None:
        """The shared strings with the long ones cut, if the sheet's copies of them would be too large."""
        long = {at: len(string) for at, string in enumerate(self._strings) if len(string) > 2 * _LONG_TEXT}
        uses = Counter(re.findall(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""", xml) if long else ())
        if sum(long.get(int(at), 0) * times for at, times in uses.items()) <= _TEXT_BUDGET:
            return None
        strings = list(self._strings)
        for at in long:
            text = re.sub(rb"<[^>]*>", b"", strings[at]).decode()[:_LONG_TEXT]
            strings[at] = b"<si><t>%b</t></si>" % re.sub(r"&[^;]*$", "", text).encode()
        return b"<sst>%b</sst>" % b"".join(strings)

    def _packed(self, xml: bytes) -> tuple[bytes, tuple[list[int], list[int]]]:
        """The sheet without its empty rows and columns, and where the others were."""
        cells = {}
        row = column = -1
        for found in _ROW_OR_CELL.finditer(xml):
            reference = _REFERENCE.search(found[1] or found[3] or b"")
            if not found[2]:
                row, column = int(reference[2]) - 1 if reference else row + 1, -1
                continue
            row, column = (int(reference[2]) - 1, _column(reference[1])) if reference else (row, column + 1)
            if found[4]:
                cells[row, column] = b"<c%b>%b</c>" % (_REFERENCE.sub(b"", found[3]), found[4])
        rows, columns = used_lines(self._source, cells)
        data = b"".join(
            b"<row>%b</row>" % b"".join(cells.get((row, at), b"<c/>") for at in columns) for row in rows
        )
        return _SHEET_DATA.sub(lambda found: found[1] + data + found[2], xml), (rows, columns)


@cache
def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _area(xml: bytes) -> int:
    """The cells from A1 to the last row and column named. The sheet's stated dimension may be wrong."""
    rows = max(map(int, re.findall(rb""" r=["'][A-Z]*(\d+)""", xml)), default=0)
    columns = max(map(_column, set(re.findall(rb""" r=["']([A-Z]+)""", xml))), default=0) + 1
    return rows * columns


def _sheet_parts(book: ZipFile) -> list[str]:
    links = {
        link.get("Id"): link.attrib["Target"] for link in fromstring(book.read("xl/_rels/workbook.xml.rels"))
    }
    sheets = fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    targets = [links[link] for sheet in sheets for name, link in sheet.items() if name.endswith("}id")]
    return ["xl/" + target.lstrip("/").removeprefix("xl/") for target in targets]


def _with_parts(book: ZipFile, sheet: str, changed: dict[str, bytes]) -> CalamineWorkbook:
    """The workbook with some parts replaced, and no sheet's cells but those of ``sheet``."""
    others = set(_sheet_parts(book)) - {sheet}
    file = io.BytesIO()
    with ZipFile(file, "w") as copy:
        for name in set(book.namelist()) - others:
            copy.writestr(name, changed.get(name) or book.read(name))
    file.seek(0)
    return CalamineWorkbook.from_filelike(file)
