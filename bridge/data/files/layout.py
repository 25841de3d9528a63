"""Lay cells of any type out as Arrow columns of numbers or text."""

import datetime
import numbers
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bridge.arrays import Bools

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_CLOCKS = (datetime.time, datetime.timedelta)
_EXCEL_DAY_ZERO = datetime.datetime(1899, 12, 31)


def cell_text(cell: object) -> str:
    """A cell as text. A whole number has no decimals, so that 1.0 and 1 are one category."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool | np.bool_):
        return str(bool(cell)).lower()
    if isinstance(cell, float | np.floating):
        return str(int(cell)) if float(cell).is_integer() else repr(float(cell))
    if isinstance(cell, _CLOCKS):
        return _clock_text(cell).removesuffix(":00")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def row_text(row: Sequence[object]) -> list[str]:
    """A row's cells as text without outer spaces, empty where they are null."""
    return ["" if cell is None else cell_text(cell).strip() for cell in row]


def as_array(cells: Sequence[object]) -> pa.ChunkedArray:
    """Cells of any type as numbers if all are numbers, else as text."""
    cells = [None if isinstance(cell, str) and not cell else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {float}:
        return pa.chunked_array([pa.array(cells, pa.float64(), from_pandas=True)])
    if any(issubclass(kind, _CLOCKS) for kind in kinds):
        cells = _with_clocks_as_text(cells)
    if kinds - {str}:
        cells = [None if cell is None else _unambiguous(cell) for cell in cells]
    return pa.chunked_array([pa.array(cells, pa.string())])


def holds_dates(cells: Sequence[object]) -> bool:
    """Whether most filled cells are stored as dates."""
    if not any(issubclass(kind, datetime.date) for kind in set(map(type, cells))):
        return False
    dated = [isinstance(cell, datetime.date) for cell in cells if cell is not None and cell != ""]
    return sum(dated) > len(dated) / 2


def blank_cells(array: pa.ChunkedArray) -> Bools:
    """Which cells hold nothing but spaces."""
    blank = pc.is_null(array) if array.type != pa.string() else pc.equal(pc.utf8_trim_whitespace(array), "")
    return np.asarray(blank.fill_null(True))


def _unambiguous(cell: object) -> str:
    text = cell_text(cell)
    # Among text, the stored number 1.234 must not be taken for 1234 with a thousands mark.
    stored = isinstance(cell, numbers.Real | Decimal)
    return text + "0" if stored and _LIKE_THOUSANDS.fullmatch(text) else text


def _clock_text(cell: datetime.time | datetime.timedelta) -> str:
    """As h:mm:ss, with any milliseconds."""
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_EXCEL_DAY_ZERO, cell, tzinfo=None) - _EXCEL_DAY_ZERO
    minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
    sign = "-" if cell.total_seconds() < 0 else ""
    return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".rstrip("0").rstrip(".")


def _with_clocks_as_text(cells: Sequence[object]) -> list[object]:
    """Times and durations as h:mm, or all as h:mm:ss if one has seconds."""
    clocks = {}
    for at, cell in enumerate(cells):
        # Excel holds 25:30 as a time on its first day.
        if isinstance(cell, datetime.datetime) and cell.year == 1900:
            clocks[at] = _clock_text(cell - _EXCEL_DAY_ZERO)
        elif isinstance(cell, _CLOCKS):
            clocks[at] = _clock_text(cell)
    if all(text.endswith(":00") for text in clocks.values()):
        clocks = {at: text.removesuffix(":00") for at, text in clocks.items()}
    return [clocks.get(at, cell) for at, cell in enumerate(cells)]
