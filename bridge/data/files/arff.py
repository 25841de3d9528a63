"""Weka's ARFF. As in Weka, commas and white space only part the values, however many there are."""

import re
from collections.abc import Sequence

import numpy as np

from bridge.data.files.header import Header
from bridge.data.files.layout import as_array
from bridge.data.files.rows import Grid
from bridge.data.files.table import check_size
from bridge.errors import InputError

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,{}%]+""")
_KINDS = ("numeric", "real", "integer", "string", "date", "{")
Levels = Sequence[str] | None


def read_arff(source: str, text: str) -> Grid:
    """The cells of a dense or sparse ARFF file."""
    names: list[str] = []
    levels: list[Levels] = []
    rows: list[list[str]] = []
    places = []
    dates = set()
    in_data = False
    lines = re.split(r"\r\n?|\n", text)
    for number, line in enumerate(lines, 1):
        tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
        where = f"{source}, line {number}"
        if not tokens:
            continue
        if in_data:
            rows.append(_row(where, tokens, names, levels))
            places.append(number)
        elif tokens[0].lower() == "@data":
            check_size(source, len(lines) - number - 1, len(names))
            in_data = True
        elif tokens[0].lower() == "@attribute":
            if len(tokens) < 3 or tokens[2].lower() not in _KINDS:
                raise InputError(f"{where}: declare the attribute as numeric, nominal, string or date.")
            if tokens[2].lower() == "date":
                dates.add(len(names))
            names.append(_unquoted(tokens[1]))
            levels.append([_unquoted(token) for token in tokens[3:-1]] if tokens[2] == "{" else None)
    arrays = [as_array(cells) for cells in zip(*rows, strict=True)]
    nominal = {at for at, declared in enumerate(levels) if declared}
    return Grid(
        source,
        Header(names),
        arrays,
        np.array(places),
        "line",
        dates=dates,
        categorical=nominal,
        declared_levels=nominal,
    )


def _cell(token: str) -> str:
    """A question mark is missing unless it is quoted."""
    return "" if token == "?" else _unquoted(token)


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1])


def _row(where: str, tokens: Sequence[str], names: Sequence[str], levels: Sequence[Levels]) -> list[str]:
    if "{" in tokens[1:]:
        raise InputError(f"{where}: rows with weights are not supported. Remove the weights in braces.")
    if tokens[0] == "{":
        cells = [declared[0] if declared else "0" for declared in levels]
        try:
            for position, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
                cells[int(position)] = _cell(token)
        except (ValueError, IndexError) as error:
            raise InputError(f"{where}: write a sparse row as pairs of a position and a value.") from error
    else:
        cells = [_cell(token) for token in tokens]
    if len(cells) != len(names):
        raise InputError(
            f"{where}: {len(cells)} values for {len(names)} attributes. "
            "Write ? for a missing value, and quote values that hold spaces."
        )
    for name, declared, cell in zip(names, levels, cells, strict=True):
        if declared and cell not in ("", "?") and cell not in declared:
            raise InputError(f"{where}: {cell!r} is not a declared value of {name!r}. Correct or declare it.")
    return cells
