"""Turn a raw table's column into what a model of R or Weka takes for that input."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.engines.foreign.records import Column, Input, as_label
from bridge.errors import InputError
from bridge.models.foreign.interface import ForeignModel

# The spellings that R reads as logical values.
LOGICAL = dict.fromkeys(("T", "TRUE", "True", "true"), 1.0) | dict.fromkeys(
    ("F", "FALSE", "False", "false"), 0.0
)
# Cells that are missing values to pandas, and a level to R's or Weka's reader.
BLANK_LEVELS = ("", "NA")


def as_column(cells: pd.Series, wanted: Input, missing: str | None = None) -> Column:
    """The column, with ``missing`` as one more way to write a missing value.

    A category's labels are the model's own levels, followed by any that it has not seen.
    """
    marked = np.zeros(len(cells), dtype=bool)
    if missing is not None and not pd.api.types.is_numeric_dtype(cells):
        marked = cells.isin([missing]).to_numpy()
        cells = cells.mask(marked)
    open_kind = wanted.kind == "unknown" and wanted.levels is None
    if wanted.kind == "number" or (open_kind and holds_numbers(cells)):
        return Column(wanted.name, as_numbers(cells))
    if wanted.kind == "logical" or (open_kind and holds_logicals(cells)):
        values = as_numbers(cells)
        if not np.isin(values[~np.isnan(values)], (0, 1)).all():
            raise InputError(f"The model needs TRUE or FALSE in {cells.name!r}, which holds other values.")
        return Column(wanted.name, values, logical=True)
    codes, distinct = pd.factorize(cells)
    levels = wanted.levels or ()
    positions = positions_among(distinct, levels)
    unseen, names = pd.factorize(
        np.array([as_label(value) for value in distinct[positions < 0]], dtype=object)
    )
    positions[positions < 0] = len(levels) + unseen
    blank = _blank_level(wanted)
    values = np.append(positions.astype(float), np.nan if blank is None else levels.index(blank))[codes]
    return Column(wanted.name, np.where(marked, np.nan, values), (*levels, *names), len(levels))


def note_blank_levels(model: ForeignModel, inputs: Iterable[Input], table: pd.DataFrame) -> None:
    for each in inputs:
        if (level := _blank_level(each)) is not None and table[each.name].isna().any():
            model.note(
                f"It was fitted with {level!r} as a level of {each.name!r}, so missing values get that level."
            )


def _blank_level(wanted: Input) -> str | None:
    return next((level for level in BLANK_LEVELS if level in (wanted.levels or ())), None)


def positions_among(values: Iterable[object], levels: Sequence[str]) -> Ints:
    """Each value's level, or -1. A number or logical value also matches another spelling of itself."""
    exact = {level: at for at, level in enumerate(levels)}
    numbers: dict[float, int] = {}
    for at, level in enumerate(levels):
        with suppress(ValueError):
            numbers[float(level)] = -1 if float(level) in numbers else at
    logicals = {LOGICAL[level]: at for at, level in enumerate(levels) if level in LOGICAL}

    def position(value: object) -> int:
        if (label := as_label(value)) in exact:
            return exact[label]
        if isinstance(value, bool | np.bool_) or (label in LOGICAL and len(logicals) == len(levels)):
            return logicals.get(LOGICAL[label], -1)
        with suppress(ValueError):
            return numbers.get(float(label), -1)
        return -1

    return np.array([position(value) for value in values], dtype=int)


def holds_numbers(cells: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(cells)
    return kind in ("floating", "integer", "mixed-integer-float", "decimal", "empty")


def holds_logicals(cells: pd.Series) -> bool:
    distinct = cells.dropna().unique()
    return len(distinct) > 0 and all(str(value) in LOGICAL for value in distinct)


def as_numbers(cells: pd.Series) -> Floats:
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(dtype=float, na_value=np.nan)
    codes, distinct = pd.factorize(cells)
    try:
        numbers = [LOGICAL[text] if text in LOGICAL else float(text) for text in map(str, distinct)]
    except ValueError:
        raise InputError(
            f"The model needs numbers in {cells.name!r}, which holds text. Code the column as it was coded "
            "when the model was fitted."
        ) from None
    return np.array([*numbers, np.nan])[codes]
