"""One column's cells: which are missing, and which can be read as numbers."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bridge.arrays import Bools, Floats, Ints
from bridge.data.columns.markers import DASHES, MISSING, UNKNOWN
from bridge.data.files.layout import cell_text
from bridge.data.files.table import Table, tidy
from bridge.data.options import DataOptions

_UNIT = r"^[$€£] ?| ?[%$€£]$| [A-Za-zµμ°][A-Za-zµμ/²³]*$"
_BOUND = r"[<>≤≥~]=? ?-?[\d.,]+.*"
# Such as 70kg, 45% or 120/80.
_MEASURED = r"\(?-?\d[\d.,/]*\D*"


@dataclass(frozen=True)
class Readings:
    """Distinct cells as numbers, with a point and with a comma as the decimal mark; NaN if they are not."""

    point: Floats
    comma: Floats
    unit: str

    @property
    def valid(self) -> Bools:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def in_doubt(self) -> Bools:
        return np.abs(self.point - self.comma) > 0

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell can only be read with."""
        only = {".": np.isnan(self.comma), ",": np.isnan(self.point)}
        return {mark for mark, cells in only.items() if (cells & self.valid).any()}


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a table. Work on text is done once for each distinct cell."""

    table: Table
    name: str
    raw: pa.ChunkedArray
    places: Ints
    missing: tuple[str, ...] = ()

    def take(self, rows: Ints) -> "Column":
        """The column at these rows, which are in order."""
        if len(rows) == len(self.places):
            return self
        return Column(self.table, self.name, self.raw.take(rows), self.places[rows], self.missing)

    @property
    def stores_numbers(self) -> bool:
        return bool(pa.types.is_integer(self.raw.type) or pa.types.is_floating(self.raw.type))

    @property
    def labels(self) -> Mapping[str, str]:
        return self.table.labels.get(self.name, {})

    @cached_property
    def missing_numbers(self) -> Floats:
        """The declared missing values that are numbers."""
        readings = read_numbers(pd.Series(self.missing, dtype="str"))
        return np.where(np.isnan(readings.point), readings.comma, readings.point)[readings.valid]

    @cached_property
    def plain(self) -> Floats | None:
        """The numbers, if every cell is missing or a number as a program writes it."""
        return self._cast()

    def _cast(self) -> Floats | None:
        # A cast that fails is slow, so the first rows are tried alone.
        for cells in (self.raw[:200], self.raw):
            if not self.stores_numbers:
                absent = pc.is_in(cells, pa.array(MISSING + self.missing, cells.type))
                cells = pc.if_else(absent, None, cells) if pc.any(absent).as_py() else cells
            try:
                values = np.asarray(cells.cast(pa.float64(), safe=False))
            except pa.ArrowInvalid:
                return None
        if np.isinf(values).any():
            return None
        values = values + 0.0  # Minus zero becomes zero.
        return np.where(np.isin(values, self.missing_numbers), np.nan, values) if self.missing else values

    @cached_property
    def _encoded(self) -> tuple[pd.Series, Ints]:
        encoded = self.raw.dictionary_encode().combine_chunks()
        if self.stores_numbers:
            cells = pd.Series([cell_text(cell) for cell in encoded.dictionary.to_pylist()], dtype="str")
        else:
            cells = pd.Series(encoded.dictionary, dtype="str")
            untidy = cells.str.contains(r"[^ -~]|^ | $|  ")
            if untidy.any():
                cells[untidy] = cells[untidy].map(tidy)
        absent = cells.isin(MISSING)
        if (dashes := cells.isin(DASHES)).any() and not cells.str.startswith("+").any():
            absent |= dashes
        if self.missing:
            declared = [tidy(value).lower() for value in self.missing]
            declared += [code.lower() for code, label in self.labels.items() if label.lower() in declared]
            readings = read_numbers(cells)
            as_number = np.where(np.isnan(readings.point), readings.comma, readings.point)
            absent |= cells.str.lower().isin(declared) | np.isin(as_number, self.missing_numbers)
        positions, distinct = pd.factorize(cells.mask(absent))
        return pd.Series(distinct), np.append(positions, -1)[np.asarray(encoded.indices.fill_null(-1))]

    @property
    def distinct(self) -> pd.Series:
        """The different cells, as tidy text, without the missing ones."""
        return self._encoded[0]

    @property
    def codes(self) -> Ints:
        """Each row's position in ``distinct``, or -1 where it is missing."""
        return self._encoded[1]

    @cached_property
    def counts(self) -> Ints:
        """How many rows hold each distinct cell."""
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    @cached_property
    def readings(self) -> Readings:
        return read_numbers(self.distinct)

    @cached_property
    def unknown(self) -> Bools:
        """Which distinct cells say in words that the value is not known."""
        return self.distinct.str.lower().isin(UNKNOWN).to_numpy()

    @cached_property
    def is_numeric(self) -> bool:
        """Whether this is a column of numbers, even if some of its cells are not."""
        if self.plain is not None or self.stores_numbers:
            return True
        measured = self.distinct.str.fullmatch(_MEASURED).to_numpy()
        if measured.sum() > 15 and self.counts[measured].sum() > self.counts.sum() / 2:
            return True
        valid = self.readings.valid
        if not valid.any():
            return False
        like_numbers = valid | self.distinct.str.fullmatch(_BOUND).to_numpy()
        share = self.counts[like_numbers].sum() / self.counts[~self.unknown].sum()
        return bool(share >= 0.9 or (share >= 0.25 and like_numbers.sum() > 5))

    def by_row(self, values: Any, absent: Any) -> Any:
        """An array with a value for each distinct cell, spread over the rows."""
        return np.append(values, absent)[self.codes]

    def as_text(self) -> pd.Series:
        """Each row's tidy text."""
        return pd.Series(self.distinct.array.take(self.codes, allow_fill=True))

    def as_written(self) -> pd.Series:
        """Each row's text, untouched."""
        if self.stores_numbers:
            cells = [None if cell is None else cell_text(cell) for cell in self.raw.to_pylist()]
            return pd.Series(cells, dtype="str").fillna("")
        return pd.Series(self.raw, dtype="str").fillna("")

    def cite(self, which: Bools) -> str:
        """Name the first cells among the distinct ones chosen, and their places. For errors only."""
        rows = np.flatnonzero(self.by_row(which, False))
        cells = (
            f"{self.distinct[self.codes[row]][:60]!r} ({self.table.place_name} {self.places[row]})"
            for row in rows[:5]
        )
        return ", ".join(cells) + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")

    def __str__(self) -> str:
        return f"{self.table.source}: column {self.name!r}"


def read_numbers(cells: pd.Series) -> Readings:
    """Read tidy text as numbers. A unit is taken off only if all the numbers have the same one."""
    cells = cells.str.replace("−", "-")
    plain = Readings(_read(cells, ".", ","), _read(cells, ",", "."), "")
    if plain.valid.any() or not (has_unit := cells.str.contains(_UNIT)).any():
        return plain
    bare = cells.str.replace(_UNIT, "", regex=True)
    point, comma = _read(bare, ".", ","), _read(bare, ",", ".")
    numbers = cells[has_unit & ~(np.isnan(point) & np.isnan(comma))]
    units = numbers.str.replace(r"[-+\d.,' ]", "", regex=True).unique()
    return Readings(point, comma, str(units[0])) if len(units) == 1 else plain


def _read(cells: pd.Series, mark: str, other: str) -> Floats:
    decimal, thousands = re.escape(mark), f"[{other} '’]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+)"
    number = rf"[+-]?(?:{whole}(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    valid = cells.str.fullmatch(number).to_numpy()
    digits = cells[valid].str.replace(thousands, "", regex=True).str.replace(mark, ".")
    values = np.full(len(cells), np.nan)
    values[valid] = pa.array(digits, pa.string()).cast(pa.float64())
    return np.where(np.isinf(values), np.nan, values + 0.0)


def columns_of(
    table: Table, options: DataOptions, known: Mapping[str, Sequence[str]] | None = None
) -> dict[str, Column]:
    """A table's columns, with the missing values that the file, the options and ``known`` declare."""
    missing = {name: [*table.missing.get(name, ()), *(known or {}).get(name, ())] for name in table.columns}
    for names, value in _declared(table, options):
        for name in names:
            missing[name].append(value)
    return {
        name: Column(table, name, raw, table.places, tuple(dict.fromkeys(missing[name])))
        for name, raw in table.columns.items()
    }


def parse_in_parallel(columns: Sequence[Column]) -> None:
    """Fill each column's ``plain``. Arrow's casts let other threads run."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        # Before Python 3.12 a cached property holds one lock for all instances.
        for column, plain in zip(columns, pool.map(Column._cast, columns), strict=True):
            vars(column)["plain"] = plain


def _declared(table: Table, options: DataOptions) -> list[tuple[Sequence[str], str]]:
    if isinstance(options.missing, Mapping):
        return [
            ([table.require(name, "--missing")], cell_text(value))
            for name, values in options.missing.items()
            for value in np.atleast_1d(np.array(values, dtype=object))
        ]
    declared: list[tuple[Sequence[str], str]] = []
    for entry in map(cell_text, options.missing):
        # Both a name and a value may hold an equals sign.
        splits = [(entry[:at], entry[at + 1 :]) for at, letter in enumerate(entry) if letter == "="]
        if splits:
            name, value = next((split for split in splits if table.find(split[0])), splits[0])
            declared.append(([table.require(name, "--missing")], value))
        else:
            spared = [table.find(name) for name in (options.group, options.folds_from) if name]
            declared.append(([name for name in table.columns if name not in spared], entry))
    return declared
