"""OpenDocument workbooks. Calamine lays every sheet out in full on opening, and reports no merged cells."""

import datetime
from itertools import product
from typing import IO
from xml.etree.ElementTree import Element, iterparse

import pandas as pd

from bridge.data.files.sheet import CellRange, Sheet, used_lines
from bridge.errors import InputError

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office", "text", "style")
)
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")


class OpenDocument:
    """The sheets in a workbook's ``content.xml``."""

    def __init__(self, source: str, content: IO[bytes]) -> None:
        self.names: list[str] = []
        self.visible: list[bool] = []
        self._source = source
        self._sheets: list[tuple[list[tuple[range, range, object]], list[CellRange]]] = []
        blocks: list[tuple[range, range, object]] = []
        merged: list[CellRange] = []
        in_row: list[tuple[range, object]] = []
        hidden_styles = set()
        row = column = 0
        for _, element in iterparse(content):
            if element.tag in _CELLS:
                width = int(element.get(f"{_TABLE}number-columns-repeated", 1))
                if (value := _value(element)) != "":
                    in_row.append((range(column, column + width), value))
                if (height := int(element.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    merged.append(((row, column), (row + height - 1, column)))
                column += width
            elif element.tag == f"{_TABLE}table-row":
                height = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                blocks += [(range(row, row + height), columns, value) for columns, value in in_row]
                row, column, in_row = row + height, 0, []
                element.clear()
            elif element.tag == f"{_TABLE}table":
                self.names.append(element.get(f"{_TABLE}name", ""))
                self.visible.append(element.get(f"{_TABLE}style-name") not in hidden_styles)
                self._sheets.append((blocks, merged))
                row, blocks, merged = 0, [], []
            elif element.tag == f"{_STYLE}style" and any(
                child.get(f"{_TABLE}display") == "false" for child in element
            ):
                hidden_styles.add(element.get(f"{_STYLE}name"))

    def sheet(self, position: int) -> Sheet:
        blocks, merged = self._sheets[position]
        # Repeats let a small file stand for any number of cells.
        if sum(len(rows) * len(columns) for rows, columns, _ in blocks) > max(2_000_000, 50 * len(blocks)):
            down, across, _ = max(blocks, key=lambda block: len(block[0]) * len(block[1]))
            raise InputError(
                f"{self._source}: the cell in row {down[0] + 1}, column {across[0] + 1} is repeated far "
                "beyond the table. Delete the cells outside the table."
            )
        cells = {place: value for rows, columns, value in blocks for place in product(rows, columns)}
        rows, columns = used_lines(self._source, cells)
        return Sheet([[cells.get((row, at), "") for at in columns] for row in rows], rows, columns, merged)


def _value(cell: Element) -> object:
    kind = cell.get(f"{_OFFICE}value-type")
    if kind in ("float", "percentage", "currency") and (number := cell.get(f"{_OFFICE}value")):
        return float(number)
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "").lower() == "true"
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"])
    if kind == "time":
        return pd.Timedelta(cell.attrib[f"{_OFFICE}time-value"])
    return cell.get(f"{_OFFICE}string-value") or "\n".join(map(_text, cell.findall(f"{_TEXT}p")))


def _text(element: Element) -> str:
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
