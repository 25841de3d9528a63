"""CSV and TSV."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from bridge.data.files.layout import HEAD_ROWS, as_array, filled, find_header
from bridge.data.files.rows import from_grid
from bridge.data.files.table import Table, check_size
from bridge.errors import InputError
from bridge.prose import counted

# A tie goes to the first: decimal commas can be as regular as the semicolons between them.
SEPARATORS = "\t;|,"
Record = tuple[int, int, list[str]]


def read_delimited(source: str, data: bytes, wanted: Collection[str]) -> Table:
    """The table in UTF-8 ``data``, every cell as text."""
    try:
        separator = _separator(data)
        head = list(itertools.islice(_records(data, separator), HEAD_ROWS))
        at = find_header(source, [cells for _, _, cells in head], wanted)
        _, header_end, header = head[at]
        lines = (data.count(b"\n") or data.count(b"\r")) + (not data.endswith((b"\n", b"\r")))
        check_size(source, lines - header_end, len(header))
        if arrays := _regular(data, separator, header_end, len(header), lines - header_end):
            places = np.arange(header_end + 1, lines + 1)
        else:
            records = _irregular(source, data, separator, header_end, header)
            arrays = [as_array([cells[at] for _, _, cells in records]) for at in range(len(header))]
            places = np.array([line for line, _, _ in records], dtype=int)
    except csv.Error as error:
        raise InputError(
            f"{source} has a quotation mark that is never closed, or an enormous cell ({error}). "
            "Close the quotation mark, or export the file again."
        ) from error
    return replace(from_grid(source, header, arrays, places, "line"), semicolons=separator == ";")


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _records(data: bytes, separator: str) -> Iterator[Record]:
    """Each record's first line, last line and cells."""
    reader = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True)
    line = 0
    for cells in reader:
        yield line + 1, reader.line_num, cells
        line = reader.line_num


def _separator(data: bytes) -> str:
    """The separator that Excel's ``sep=`` line states, else the one that gives most rows one width."""
    if stated := re.match(rb'"?sep=([\t;|,])', data):
        return stated[1].decode()
    head = "".join(itertools.islice(_lines(data), HEAD_ROWS)).encode()

    def regular_rows(separator: str) -> int:
        widths = Counter(len(cells) for _, _, cells in _records(head, separator) if len(cells) > 1)
        return max(widths.values(), default=0)

    scores = {separator: regular_rows(separator) for separator in SEPARATORS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _regular(data: bytes, separator: str, skip: int, width: int, rows: int) -> list[pa.ChunkedArray]:
    """The columns, read at Arrow's speed, if every line is one record of the header's width."""
    if f'{separator} "'.encode() in data[: 2**20]:
        return []
    names = [str(at) for at in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(skip_rows=skip, column_names=names, block_size=2**23),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return []
    return list(table.columns) if table.num_rows == rows else []


def _irregular(source: str, data: bytes, separator: str, skip: int, header: Sequence[str]) -> list[Record]:
    """The records at the header's width. One whose cells may have shifted is an error."""
    records = [record for record in _records(data, separator) if record[0] > skip and filled(record[2])]
    _refuse_open_quotes(source, data, separator, records)
    while records and len(header) > 2 and _is_remark(records[-1][2]):
        records.pop()
    named = max(at for at, name in enumerate(header, 1) if name.strip())
    usual = Counter(len(cells) for _, _, cells in records).most_common(1)
    for line, _, cells in records:
        # Where lines end in a separator, one that lacks it may instead have lost a cell.
        short = len(cells) < named or (len(cells) < usual[0][0] and not cells[-1].strip())
        if short or filled(cells[len(header) :]):
            raise InputError(
                f"{source}, line {line}: {counted(len(cells), 'cell')}, but the header has {named}. Add the "
                f"missing cells, put quotes around a cell that holds {separator!r}, or delete the line."
            )
        cells += [""] * (len(header) - len(cells))
    return records


def _is_remark(cells: Sequence[str]) -> bool:
    return len(cells) == 1 and (" " in cells[0].strip() or cells[0].startswith(("#", "\x1a")))


def _refuse_open_quotes(source: str, data: bytes, separator: str, records: Sequence[Record]) -> None:
    """A cell may span lines, but a stray quotation mark must not swallow the rows below it."""
    spanning = [(first, last) for first, last, _ in records if last > first]
    lines = list(_lines(data)) if spanning else []
    for first, last in spanning:
        try:
            list(csv.reader(lines[first - 1 : last], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InputError(
                f"{source}, line {first}: a quotation mark is not closed. Close it or remove it."
            ) from error
