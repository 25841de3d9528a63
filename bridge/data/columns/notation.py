"""The ways of writing a number in a cell. Each cell is read by itself."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from bridge.arrays import Bools, Floats
from bridge.data.schema import Notation

_NUMBER = r"[-+]?[\d.,](?:[\d.,'’]| \d)*(?:[eE][-+]?\d+)?"
_UNIT = r"[%$€£]|[A-Za-zµμ°][A-Za-zµμ/²³]*"
# A limit of detection, or an age that was capped: <0.01, > 89, 90+.
_BOUND = r"^[<>≤≥]=? ?|\+$"
_PAIR = rf"({_NUMBER}) ?/ ?({_NUMBER})((?: ?(?:{_UNIT}))?)"
PATTERNS: dict[Notation, str] = {
    "h:mm": r"\d+:[0-5]\d",
    "h:mm:ss": r"\d+:[0-5]\d:[0-5]\d(?:\.\d+)?",
    "before slash": _PAIR,
    "after slash": _PAIR,
}


@dataclass(frozen=True)
class Readings:
    """Cells as numbers, with a point and with a comma as the decimal mark; NaN if they are not numbers.

    ``bounded`` marks the cells that give a bound, whether or not they were read.
    """

    point: Floats
    comma: Floats
    bounded: Bools

    @property
    def valid(self) -> Bools:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def in_doubt(self) -> Bools:
        """Cells such as 1,234, which are a number under either mark."""
        return np.abs(self.point - self.comma) > 0

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell can only be read with."""
        only = {".": np.isnan(self.comma), ",": np.isnan(self.point)}
        return {mark for mark, cells in only.items() if (cells & self.valid).any()}

    def under(self, mark: str | None) -> Floats:
        """Each cell's one reading, or that under ``mark`` where it has two."""
        first, second = (self.comma, self.point) if mark == "," else (self.point, self.comma)
        return np.where(np.isnan(first), second, first)


def read_numbers(
    cells: pd.Series, notation: Notation = "plain", unit: str = "", bounds: bool = False
) -> Readings:
    """Read tidy text. A cell is a number only if it has this notation and this unit."""
    cells = cells.str.replace("−", "-")
    if notation != "plain":
        cells = cells.where(cells.str.fullmatch(PATTERNS[notation]), "")
    if notation.startswith("h:"):
        hours = np.array([_hours(cell) for cell in cells], dtype=float)
        return Readings(hours, hours, np.zeros(len(cells), dtype=bool))
    if notation != "plain":
        cells = cells.str.replace(
            f"^{_PAIR}$", r"\1\3" if notation == "before slash" else r"\2\3", regex=True
        )
    bounded = (cells.str.contains(_BOUND) & cells.str.contains(r"\d")).to_numpy()
    if bounds and bounded.any():
        cells = cells.str.replace(_BOUND, "", regex=True)
    if unit:
        affix = f"^{re.escape(unit)} ?| ?{re.escape(unit)}$"
        cells = cells.str.replace(affix, "", regex=True).where(cells.str.contains(affix), "")
    return Readings(_read(cells, ".", ","), _read(cells, ",", "."), bounded)


def units_of(cells: pd.Series) -> pd.Series:
    """Each cell's unit: empty for a bare number, and missing for what is no number."""
    cells = cells.str.replace("−", "-").str.replace(_BOUND, "", regex=True)
    number = rf"{_NUMBER}(?: ?/ ?{_NUMBER})?"
    numeric = cells.str.fullmatch(rf"[$€£] ?{number}|{number}(?: ?(?:{_UNIT}))?")
    return cells.str.replace(rf" ?{number} ?", "", regex=True).where(numeric)


def _hours(cell: str) -> float:
    """3:30 is 3.5, in the unit of its first part."""
    return sum(float(part) / 60**at for at, part in enumerate(cell.split(":"))) if cell else np.nan


def _read(cells: pd.Series, mark: str, other: str) -> Floats:
    decimal, thousands = re.escape(mark), f"[{other} '’]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+)"
    number = rf"[+-]?(?:{whole}(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    valid = cells.str.fullmatch(number).to_numpy()
    digits = cells[valid].str.replace(thousands, "", regex=True).str.replace(mark, ".")
    values = np.full(len(cells), np.nan)
    values[valid] = pa.array(digits, pa.string()).cast(pa.float64())
    return np.where(np.isinf(values), np.nan, values + 0.0)
