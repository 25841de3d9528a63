"""Find the table in a grid of cells: its header and its columns' names."""

import datetime
import numbers
import re
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bridge.arrays import Bools
from bridge.data.files.table import Table, check_size, name_key, tidy
from bridge.errors import InputError

HEAD_ROWS = 100
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def cell_text(cell: object) -> str:
    """A cell as text. A whole number has no decimals, so that 1.0 and 1 are one category."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool | np.bool_):
        return str(bool(cell)).lower()
    if isinstance(cell, float | np.floating):
        return str(int(cell)) if float(cell).is_integer() else repr(float(cell))
    if isinstance(cell, datetime.timedelta):
        return f"{cell / datetime.timedelta(days=1):.6f} days"
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def as_array(cells: Sequence[object]) -> pa.ChunkedArray:
    """Cells of any type as numbers if all are numbers, else as text."""
    cells = [None if isinstance(cell, str) and not cell else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {float}:
        return pa.chunked_array([pa.array(cells, pa.float64(), from_pandas=True)])
    if kinds - {str}:
        cells = [None if cell is None else _unambiguous(cell) for cell in cells]
    return pa.chunked_array([pa.array(cells, pa.string())])


def _unambiguous(cell: object) -> str:
    text = cell_text(cell)
    # Among text, the stored number 1.234 must not be taken for 1234 with a thousands mark.
    stored = isinstance(cell, numbers.Real | Decimal)
    return text + "0" if stored and _LIKE_THOUSANDS.fullmatch(text) else text


def filled(row: Sequence[object]) -> list[str]:
    """The cells of a row that hold something."""
    return [text for cell in row if (text := cell_text(cell).strip())]


def names_any(row: Sequence[object], wanted: Collection[str]) -> bool:
    """Whether a row holds one of the ``wanted`` column names."""
    return not set(map(name_key, wanted)).isdisjoint(map(name_key, filled(row)))


def find_header(source: str, head: Sequence[Sequence[object]], wanted: Collection[str]) -> int:
    """The header's position among the first rows: titles above it fill few of the table's columns."""
    sizes = [len(filled(row)) for row in head]
    if not any(sizes):
        raise InputError(f"{source} is empty. It needs a header and a row for each case.")
    usual = np.median([size for size in sizes if size > 1] or [1])
    wide = [at for at, size in enumerate(sizes) if size > usual / 2]
    named = (at for at in wide if names_any(head[at], wanted))
    return next(named, next((at for at in wide if sizes[at] >= usual - (not filled(head[at][:1]))), wide[0]))


def name_columns(
    source: str, header: Sequence[object], arrays: Sequence[pa.ChunkedArray]
) -> tuple[dict[str, pa.ChunkedArray], list[str]]:
    """The columns by name, and the names made up for those that have cells but no name."""
    check_size(source, len(arrays[0]) if arrays else 0, len(arrays))
    if not arrays or not len(arrays[0]):
        raise InputError(f"{source} has no data rows. It needs a header and a row for each case.")
    given = [tidy(cell_text(cell)) for cell in header]
    names = [name or f"(column {at})" for at, name in enumerate(given, 1)]
    for name, times in Counter(names).items():
        if times > 1:
            where = " and ".join(str(at) for at, other in enumerate(names, 1) if other == name)
            raise InputError(
                f"{source}: the header repeats {name!r}, in columns {where}. The first row of the "
                "table must give each column a name of its own: rename or delete one."
            )
    columns = {
        name: array
        for name, own, array in zip(names, given, arrays, strict=True)
        if own or not blank_cells(array).all()
    }
    return columns, [name for name, own in zip(names, given, strict=True) if not own and name in columns]


def from_frame(source: str, frame: pd.DataFrame) -> Table:
    """The table of a data frame. A named index counts as columns."""
    check_size(source, *frame.shape)
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    arrays = [_series_array(column) for _, column in frame.items()]
    columns, unnamed = name_columns(source, list(frame.columns), arrays)
    categorical = [
        tidy(cell_text(name))
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
    ]
    return Table(source, columns, np.arange(1, len(frame) + 1), "data row", unnamed, categorical)


def _series_array(column: pd.Series) -> pa.ChunkedArray:
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if column.dtype.kind in "iuf" or isinstance(column.dtype, pd.StringDtype):
        array = pa.chunked_array(pa.table({"cells": pa.array(column, from_pandas=True)})["cells"])
        return array.cast(pa.float64()) if column.dtype.kind == "f" else array
    if column.dtype != object:
        codes, distinct = pd.factorize(column)
        return as_array(list(distinct)).take(pa.array(codes, mask=codes < 0))
    return as_array(column.where(column.notna(), None).tolist())


def blank_cells(array: pa.ChunkedArray) -> Bools:
    """Which cells hold nothing but spaces."""
    blank = pc.is_null(array) if array.type != pa.string() else pc.equal(pc.utf8_trim_whitespace(array), "")
    return np.asarray(blank.fill_null(True))
