"""CSV and TSV."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from bridge.arrays import Ints
from bridge.data.files.header import HEAD_ROWS, count_wanted, find_header
from bridge.data.files.layout import row_text
from bridge.data.files.rows import REMARK, Arrays, Grid, from_grid, only_rows
from bridge.data.files.table import Table, check_size
from bridge.errors import InputError
from bridge.prose import counted

# A tie goes to the first: decimal commas can be as regular as the semicolons between them.
SEPARATORS = "\t;|,"


@dataclass(frozen=True)
class _Body:
    """The records below the header: those of the usual width as columns, and the others by their line."""

    arrays: Arrays
    places: Ints
    others: dict[int, list[str]]
    spanning: list[tuple[int, int]]


def read_delimited(source: str, data: bytes, wanted: Collection[str], *, predicting: bool) -> Table:
    """The table in UTF-8 ``data``, every cell as text."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data if data.endswith(b"\n") else data + b"\n"
    # Line n is data[starts[n - 1] : starts[n]].
    starts = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
    try:
        separator = _separator(data, wanted, predicting=predicting)
        head = list(itertools.islice(_records(data, separator), HEAD_ROWS))
        header = find_header(source, [cells for _, cells in head], wanted, predicting=predicting)
        skip, titled = head[header.last][0], len(head[header.last][1])
        named = max(at for at, title in enumerate(header.titles, 1) if title)
        check_size(source, len(starts) - 1 - skip, named)
        widths = Counter(len(cells) for _, cells in head[header.last + 1 :] if len(cells) >= named)
        usual = max(widths, key=widths.__getitem__, default=named)
        body = _parse(data, starts, separator, width=max(usual, titled), skip=skip)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{source} has a quotation mark that is never closed, or an enormous cell. "
            "Close the quotation mark, or export the file again."
        ) from error
    for first, last in body.spanning:
        _refuse_open_quote(f"{source}, line {first}", data[starts[first - 1] : starts[last]], separator)
    width = max(named, titled)
    remarks = _remarks(body, named, predicting=predicting)
    records = {line: cells for line, cells in body.others.items() if line not in remarks}
    for extra in body.arrays[width:]:
        for row in np.flatnonzero(np.asarray(pc.not_equal(pc.utf8_trim_whitespace(extra), "")))[:1]:
            records[int(body.places[row])] = [array[row].as_py() for array in body.arrays]
    for line, cells in sorted(records.items()):
        # Where lines end in a separator, one that lacks it may instead have lost a cell.
        short = len(cells) < named or (len(cells) < usual and not cells[-1])
        if any(cells) and (short or any(cells[width:])):
            raise InputError(
                f"{source}, line {line}: {counted(len(cells), 'cell')}, but the header has {named}. Add the "
                f"missing cells, put quotes around a cell that holds {separator!r}, or delete the line."
            )
    arrays, places = body.arrays[:width], body.places
    if named > 1:
        # An empty line has no cells, unlike a line of separators. In a single column it is an empty cell.
        has_cells = starts[places] - starts[places - 1] > 1
        arrays, places = only_rows(arrays, has_cells), places[has_cells]
    records = {line: cells for line, cells in records.items() if len(cells) >= named}
    if records:
        arrays, places = _with_records(arrays, places, records)
    notes = [f"Ignored line {line}, which holds a remark." for line in remarks]
    header = replace(header, titles=header.titles[:width])
    first_line = head[header.last - 1][0] if header.last else 0
    written = next(csv.reader(_lines(data[starts[first_line] : starts[skip]]), delimiter=separator), [])
    grid = Grid(source, header, arrays, places, "line", notes=notes, written_titles=written)
    return replace(from_grid(grid, wanted, predicting=predicting), semicolons=separator == ";")


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _records(data: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's last line and its cells."""
    reader = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, cells


def _separator(data: bytes, wanted: Collection[str], *, predicting: bool) -> str:
    """The separator that Excel's ``sep=`` line states, else the one that best parts the header and rows."""
    if stated := re.match(rb'"?sep=([\t;|,])', data):
        return stated[1].decode()
    head = "".join(itertools.islice(_lines(data), HEAD_ROWS)).encode()

    def score(separator: str) -> tuple[int, int]:
        rows = [cells for _, cells in _records(head, separator)]
        found, width = max((count_wanted(row, wanted), len(row)) for row in rows)
        if predicting and found:
            return found, width
        return found, max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    scores = {separator: score(separator) for separator in SEPARATORS}
    return max(scores, key=scores.__getitem__) if any(map(any, scores.values())) else ","


def _parse(data: bytes, starts: Ints, separator: str, *, width: int, skip: int) -> _Body:
    """Parse at Arrow's speed. Only the records of another width pass through Python."""
    body, last_line = memoryview(data)[starts[skip] :], len(starts) - 1
    quoted = data.find(b'"', starts[skip]) >= 0
    if quoted and f'{separator} "'.encode() in data:
        # Arrow takes a quotation mark after a space for text.
        pattern = rb'("[^"]*")|(?<=%b) +(?=")' % re.escape(separator).encode()
        body = memoryview(re.sub(pattern, rb"\1", bytes(body)))
    others: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others[row.number - 1] = row.text
        return "skip"

    names = [str(at) for at in range(width)]
    if not body:
        return _Body([pa.chunked_array([], pa.string())] * width, np.arange(0), {}, [])
    table = arrow_csv.read_csv(
        pa.BufferReader(body),
        # With threads, Arrow does not know the numbers of the rows that it sets aside.
        arrow_csv.ReadOptions(column_names=names, block_size=2**23, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=separator,
            ignore_empty_lines=False,
            newlines_in_values=quoted,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    regular = np.ones(table.num_rows + len(others), dtype=bool)
    regular[list(others)] = False
    breaks = np.zeros(len(regular), dtype=int)
    if quoted:
        breaks[list(others)] = [text.count("\n") for text in others.values()]
        # A quotation mark left open on the last line takes in a line break too.
        first = 0 if skip + len(regular) < last_line else max(0, table.num_rows - 1)
        counts = sum(np.asarray(pc.count_substring(column[first:], "\n")) for column in table.columns)
        breaks[np.flatnonzero(regular)[first:]] += counts
    lines = skip + np.cumsum(breaks + 1) - breaks
    return _Body(
        table.columns,
        lines[regular],
        {
            int(lines[at]): row_text(next(csv.reader([text], delimiter=separator, skipinitialspace=True), []))
            for at, text in others.items()
        },
        [(lines[at], min(lines[at] + breaks[at], last_line)) for at in np.flatnonzero(breaks)],
    )


def _refuse_open_quote(where: str, record: bytes, separator: str) -> None:
    """A cell may span lines, but a stray quotation mark must not swallow the rows below it."""
    try:
        list(csv.reader(_lines(record), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"{where}: a quotation mark is not closed. Close it or remove it.") from error


def _remarks(body: _Body, named: int, *, predicting: bool) -> list[int]:
    """The lines with no separator that are remarks. In training, so is any phrase below the last record."""
    lone = {line: cells[0] for line, cells in body.others.items() if len(cells) == 1 and cells[0]}
    found = {
        line for line, cell in lone.items() if REMARK.match(cell) or cell.startswith(("# ", "```", "\x1a"))
    }
    if not predicting and named > 2:
        tail = zip(body.places[-HEAD_ROWS:], *(a[-HEAD_ROWS:].to_pylist() for a in body.arrays), strict=True)
        end = max((line for line, *cells in tail if any(cells)), default=0)
        found |= {line for line, cell in lone.items() if line > end and (" " in cell or cell[0] == "#")}
    return sorted(found)


def _with_records(arrays: Arrays, places: Ints, records: dict[int, list[str]]) -> tuple[Arrays, Ints]:
    """The columns with these records put back at their lines."""
    places = np.append(places, list(records))
    order = np.argsort(places, kind="stable")

    def column(at: int, rows: Sequence[list[str]]) -> pa.ChunkedArray:
        added = pa.array([cells[at] if at < len(cells) else "" for cells in rows], pa.string())
        return pa.chunked_array([*arrays[at].chunks, added]).take(order)

    return [column(at, list(records.values())) for at in range(len(arrays))], places[order]
