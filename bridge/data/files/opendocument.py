"""The merged cells of an OpenDocument workbook, which calamine does not report."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

# The first and the last cell, each as (row, column) from 0.
CellRange = tuple[tuple[int, int], tuple[int, int]]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")


def merged_downwards(path: Path, position: int) -> Iterator[CellRange]:
    """The first column of each range that spans several rows, on the sheet at ``position``."""
    with ZipFile(path) as book:
        content = book.read("content.xml")
    # Parsing is slow, and needless if every span is 1, as in most workbooks.
    if not re.search(rb"number-rows-spanned\s*=\s*.(?!1\D)", content):
        return
    sheet = row = column = 0
    for _, element in iterparse(io.BytesIO(content)):
        if element.tag in _CELLS:
            height = int(element.get(f"{_TABLE}number-rows-spanned", 1))
            if sheet == position and height > 1:
                yield (row, column), (row + height - 1, column)
            column += int(element.get(f"{_TABLE}number-columns-repeated", 1))
        elif element.tag == f"{_TABLE}table-row":
            row, column = row + int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
        elif element.tag == f"{_TABLE}table":
            sheet, row = sheet + 1, 0
        element.clear()
