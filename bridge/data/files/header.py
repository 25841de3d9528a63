"""Find a table's header among its first rows, and give each column one name."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np

from bridge.data.columns.markers import DASHES, MISSING, UNKNOWN
from bridge.data.files.table import name_key, tidy
from bridge.errors import InputError

HEAD_ROWS = 100
# A title that happens to hold a name lies at most this far above the header.
_TITLE_ROWS = 10
NUMBER = re.compile(r"[<>≤≥]?=? ?[-−]?[\d.,]*\d[\d.,eE+% -]*")
DURATION_UNIT = r"years?|yrs?|months?|weeks?|days?|hours?|min(?:utes)?"
UNIT = re.compile(
    rf"(?i)[(\[]?(?:{DURATION_UNIT}|%|°[CF]|mm ?Hg|bpm|k?g|mg|[cm]m|m[²2]|ml|fl|y(?:es)?/no?"
    r"|(?:[kmnpµμu]?(?:g|mol|eq|i?u|l)|x?10\S+)?/(?:[dmµμu]?l|m\^?[²2]|mm[³3]|min|kg|h))[)\]]?"
)
Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    """The columns' titles, which may be empty or repeated, and the position of the header's last row."""

    titles: Sequence[str]
    last: int = 0
    notes: Sequence[str] = ()


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a way of writing that one is missing."""
    return not (NUMBER.fullmatch(cell) or cell in MISSING or cell in DASHES or cell.lower() in UNKNOWN)


def count_wanted(row: Row, wanted: Collection[str]) -> int:
    """How many of the ``wanted`` column names a row holds."""
    return len(set(map(name_key, wanted)) & {name_key(cell) for cell in row if cell}) if wanted else 0


def find_header(source: str, head: Sequence[Row], wanted: Collection[str], *, predicting: bool) -> Header:
    """The header below any titles. When ``predicting``, the names alone decide, and no patient's row."""
    width = max(map(len, head), default=0)
    head = [[*map(tidy, row), *[""] * (width - len(row))] for row in head]
    sizes = [sum(map(bool, row)) for row in head]
    if not any(sizes):
        raise InputError(f"{source} is empty. It needs a header and a row for each case.")
    if predicting and (header := _by_names(head, wanted)):
        return header
    # Titles above the header fill few of the table's columns.
    usual = np.median([size for size in sizes if size > 1] or [1])
    wide = [at for at, size in enumerate(sizes) if size > usual / 2]
    above_data = takewhile(lambda at: sizes[at] < usual or not _is_data(head, at), wide)
    named = (at for at in above_data if count_wanted(head[at], wanted) and not _is_data(head, at))
    full = (at for at in wide if sizes[at] >= usual - (not head[at][0]))
    last = next(named, next(full, wide[0]))
    while last > 0 and (not sizes[last] or _is_data(head, last)):
        last -= 1
    first = last
    while first > max(0, last - 2) and _could_title_groups(head, first - 1):
        first -= 1
    header = header_at(source, head, range(first, last + 1), wanted)
    if sum(map(bool, header.titles)) <= usual / 2:
        raise _no_header(source)
    return header


def header_at(source: str, head: Sequence[Row], rows: range, wanted: Collection[str]) -> Header:
    """The header in these ``rows``, and in any row of names that follows below its group titles."""
    last = rows[-1]
    if _is_data(head, last):
        raise _no_header(source)
    while last + 1 < len(head) and _spans(head[last], head[last + 1]):
        as_data, as_names = _evidence(head, last + 1)
        words = as_names > as_data and not any(map(NUMBER.fullmatch, head[last + 1]))
        if not (words or _interlock(head[last], head[last + 1])):
            break
        last += 1
    return joined(head[rows[0] : last + 1], wanted, last)


def joined(levels: Sequence[Row], wanted: Collection[str], last: int = 0) -> Header:
    """One title from several rows: the lowest, after its group's title if it says too little alone."""
    paths: list[list[str]] = []
    groups = [""] * len(levels)
    for cells in zip(*levels, strict=True):
        own = [level for level, cell in enumerate(cells) if cell]
        if own:
            groups = [*groups[: own[0]], *cells[own[0] :]]
        paths.append(list(dict.fromkeys(filter(None, groups))) if own else [])
    keys = set(map(name_key, wanted))
    lowest = Counter(path[-1] for path in paths if path)
    whole = Counter(map(tuple, paths))
    sizes = Counter(path[-2] for path in paths if len(path) > 1)
    taken = set(map(name_key, lowest))

    def title(path: list[str]) -> str:
        if len(path) < 2:
            return "".join(path)
        group, name = path[-2:]
        vague = NUMBER.fullmatch(name) or UNIT.fullmatch(name)
        if lowest[name] == 1 and name_key(name) in keys:
            return name
        if sizes[group] == 1 and name_key(group) not in taken and (vague or name_key(group) in keys):
            return group
        full = " ".join(path)
        return full if vague or lowest[name] > whole[tuple(path)] or name_key(full) in keys else name

    notes = []
    if any(_spans(upper, lower) for upper, lower in pairwise(levels)):
        notes.append(
            f"The header has {len(levels)} rows. Each column has its lowest title, "
            "after the title of its group if that is needed to tell it from others."
        )
    return Header([title(path) for path in paths], last, notes)


def _no_header(source: str) -> InputError:
    return InputError(
        f"{source} seems to have no header: its first row looks like the data below it. "
        "Add a first row that names each column."
    )


def _by_names(head: Sequence[Row], wanted: Collection[str]) -> Header | None:
    """The first and fewest rows that give most of the wanted names."""
    best, most = None, 0
    for last in range(len(head)):
        for first in range(last, max(-1, last - 3), -1):
            header = joined(head[first : last + 1], wanted, last)
            if (found := count_wanted(header.titles, wanted)) > most:
                best, most = header, found
        if best and last > best.last + _TITLE_ROWS:
            break
    if best and best.last + 1 < len(head):
        upper, lower = head[best.last : best.last + 2]
        header = joined([upper, lower], wanted, best.last + 1)
        names = _interlock(upper, lower) and all(is_word(cell) for cell in lower if cell)
        if names and count_wanted(header.titles, wanted) == most:
            return header
    return best


def _spans(upper: Row, lower: Row) -> bool:
    """Whether a title in ``upper`` stands over several filled cells, written once or repeated."""
    start = next((at for at, cell in enumerate(upper) if cell), len(upper))
    after = range(start + 1, len(upper))
    return any(lower[at] and upper[at] in ("", upper[at - 1]) for at in after) or any(lower[:start])


def _interlock(upper: Row, lower: Row) -> bool:
    """Whether ``lower`` has a cell below each title that spans columns, and nothing below the others."""
    spanned = [bool(name and not title) for title, name in zip(upper, lower, strict=True)]
    expected = [here or following for here, following in pairwise([*spanned, False])]
    alone = any(title and not name for title, name in zip(upper, lower, strict=True))
    return alone and any(spanned[1:]) and expected == list(map(bool, lower))


def _could_title_groups(head: Sequence[Row], at: int) -> bool:
    """A lone cell at the left is the table's title, and ``Date:`` starts a remark."""
    return any(head[at][1:]) and not any(cell.endswith(":") for cell in head[at]) and not _is_data(head, at)


def _is_data(head: Sequence[Row], at: int) -> bool:
    cells = [cell for cell in head[at] if cell]
    if len(cells) > 1 and any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1)):
        return False
    as_data, as_names = _evidence(head, at)
    return as_data > as_names


def _evidence(head: Sequence[Row], at: int) -> tuple[int, int]:
    """How many cells of a row are like those below them, and how many are unlike them."""
    row = head[at]
    rows = [other for other in head[at + 1 :] if other != row]
    numbers: list[float] = []
    alike = unlike = 0
    for column, cell in enumerate(row):
        if 100 <= column < len(row) - 100 or not (is_word(cell) or NUMBER.fullmatch(cell)):
            continue
        below = [other[column] for other in rows]
        words, digits = list(filter(is_word, below)), list(filter(NUMBER.fullmatch, below))
        if len(digits) > 2 * len(words):
            unlike += is_word(cell)
            values = [value for value in map(_number, digits) if value == value] or [0]
            margin = 2 * (max(values) - min(values))
            if min(values) - margin <= _number(cell) <= max(values) + margin:
                numbers.append(_number(cell))
        elif cell in words or (_form(cell) != cell and list(map(_form, words)).count(_form(cell)) > 2):
            alike += 1
        elif len(set(words)) <= len(words) / 3:
            unlike += bool(words)
    # Beside a name, numbers that rise or fall throughout are doses, times or wavelengths.
    steps = np.diff(numbers)
    series = unlike and not alike and ((steps > 0).all() or (steps < 0).all())
    return alike + (0 if series else len(numbers)), unlike


def _number(cell: str) -> float:
    digits = re.fullmatch(r"-?\d+(?:[.,]\d+)?", cell)
    return float(digits[0].replace(",", ".")) if digits else np.nan


def _form(cell: str) -> str:
    """What dates, or IDs of one series, have in common."""
    return re.sub(r"\d+", "#", cell)
