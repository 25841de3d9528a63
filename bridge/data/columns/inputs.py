"""Read the input columns, and note what the user should know of each."""

import shlex
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.arrays import Floats
from bridge.data.checks.kinds import Kind
from bridge.data.columns.column import Column
from bridge.data.columns.levels import as_categories, find_levels
from bridge.data.columns.numbers import Numbers
from bridge.data.schema import Field
from bridge.errors import InputError
from bridge.prose import counted

MAX_DECLARED_LEVELS = 1000
_HIGH_CODES = (9, 88, 99, 777, 888, 998, 999, 999.9, 8888, 9998, 9999, 99999, 999999)
_LOW_CODES = (-1, -7, -8, -9, -77, -88, -99, -888, -999, -9999)


@dataclass(frozen=True)
class Input:
    """A typed column, how it was read, and notes on it that hold none of its values."""

    values: Floats | pd.Categorical
    field: Field
    read_as: str
    notes: tuple[str, ...]


def kind_when_kept(column: Column, kind: Kind) -> Kind:
    """How a column that ``--keep`` names is read."""
    if kind is Kind.DATE and column.plain is None:
        raise InputError(
            f"{column} holds dates, which no learner takes. Turn them into a number, such as an age or the "
            "days since admission, or take the column out of --keep."
        )
    if kind is Kind.CATEGORIES:
        return kind
    return Kind.NUMBERS if column.is_numeric else Kind.CATEGORIES


def read_input(column: Column, kind: Kind, numbers: Numbers) -> Input:
    """The column as numbers or as categories."""
    return _numeric(column, numbers) if kind is Kind.NUMBERS else _categorical(column)


def _numeric(column: Column, numbers: Numbers) -> Input:
    values = numbers.as_input(column)
    read_as, unit = "numbers", ""
    if values is not column.plain:
        unit = column.readings.unit
        # Where the readings differ, the smaller has decimals and the larger a thousands mark.
        point, comma = (
            column.by_row(read, np.nan) for read in (column.readings.point, column.readings.comma)
        )
        decimal_comma = (values == comma) & ~(np.abs(point) <= np.abs(comma))
        read_as += ", decimal comma" * bool(decimal_comma.any())
        grouped = column.distinct.str.contains(r"\d[ '’]\d|[.,]\d+[.,]").any()
        read_as += ", thousands marks" * bool(
            grouped or (abs(values) > np.fmin(abs(point), abs(comma))).any()
        )
        read_as += ", unit taken off" * bool(unit)
    field = Field(column.name, None, column.missing, unit=unit)
    return Input(values, field, read_as, code_notes(column.name, values))


def code_notes(name: str, values: Floats) -> tuple[str, ...]:
    """A warning if a column seems to hold an undeclared code for missing."""
    if (code := _likely_code(values)) is None:
        return ()
    rows, option = counted((values == code).sum(), "row"), shlex.quote(f"{name}={code:g}")
    return (f"{name!r} may use {code:g} as a code for missing ({rows}). If so, give --missing {option}.",)


def _likely_code(values: Floats) -> float | None:
    """A customary code at either end of the values, well away from the rest."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if high in _HIGH_CODES and len(rest := values[values < high]):
        gap = high - rest.max()
        if gap > max(2, (rest.max() - rest.min()) / 2) or (high >= 999 and gap > high / 10):
            return float(high)
    if (low in _LOW_CODES or low == 0) and len(rest := values[values > low]):
        least, spread = rest.min(), rest.max() - rest.min()
        if low == 0:
            # As for a blood pressure: many different values, and none of them anywhere near zero.
            return 0.0 if least > spread / 5 and len(np.unique(rest[:1000])) > 20 else None
        if (least >= 0 and spread > 1) or least - low > max(2, spread):
            return float(low)
    return None


def _categorical(column: Column) -> Input:
    if len(column.distinct) > MAX_DECLARED_LEVELS:
        raise InputError(
            f"{column} has {len(column.distinct):,} different values, and the limit is "
            f"{MAX_DECLARED_LEVELS:,} categories. Merge them into broader ones, or leave the column out."
        )
    levels, positions = find_levels(column)
    notes = []
    if merged := len(positions) - len(levels):
        notes.append(
            f"In {column.name!r}, {counted(merged, 'other spelling')} of a category counted as the same."
        )
    aliases = {
        cell: levels[at] for cell, at in zip(column.distinct, positions, strict=True) if cell != levels[at]
    }
    field = Field(column.name, levels, column.missing, aliases)
    read_as = f"{len(levels)} categories" if len(levels) != 1 else "1 category"
    return Input(as_categories(column, levels, positions), field, read_as, tuple(notes))
