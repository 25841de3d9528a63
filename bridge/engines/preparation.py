"""Preprocessing, learnt from the training rows alone and the same for every engine."""

from dataclasses import dataclass

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.engines.records import Matrix, Spec


@dataclass(frozen=True)
class ColumnTransform:
    """How one input reaches the learner.

    Attributes
    ----------
    source
        Its position among the inputs.
    fill
        What replaces a missing value, if anything does.
    seen
        The codes of the levels that occur in training; empty for a numeric input.
    """

    source: int
    fill: float | None = None
    centre: float = 0.0
    spread: float = 1.0
    seen: tuple[int, ...] = ()
    indicators: bool = False


def usable_rows(inputs: Matrix, spec: Spec) -> Ints:
    """The training rows that the learner keeps."""
    if spec.missing != "drop":
        return np.arange(len(inputs.values))
    if spec.prepares_inputs:
        return complete_rows(inputs.values)
    return complete_rows(inputs.values[:, _varying(inputs.values)])


def complete_rows(values: Floats) -> Ints:
    """The rows with no missing value."""
    return np.flatnonzero(~np.isnan(values).any(axis=1))


def learn_columns(inputs: Matrix, spec: Spec) -> list[ColumnTransform]:
    """Decide from the training rows how each input is passed on. Constant ones are left out."""
    return [
        _learn_column(int(source), inputs.values[:, source], inputs.levels[source], spec)
        for source in _varying(inputs.values)
    ]


def prepare(inputs: Matrix, columns: list[ColumnTransform]) -> Matrix:
    """Apply what ``learn_columns`` decided."""
    prepared: list[Floats] = []
    levels: list[int] = []
    for column in columns:
        values = inputs.values[:, column.source]
        if column.seen:
            values = np.where(np.isin(values, column.seen), np.searchsorted(column.seen, values), np.nan)
        if column.fill is not None:
            values = np.where(np.isnan(values), column.fill, values)
        if column.indicators:
            codes = _indicated(column)
            prepared += [np.where(np.isnan(values), np.nan, values == code) for code in codes]
            levels += [0] * len(codes)
        else:
            prepared.append((values - column.centre) / column.spread)
            levels.append(len(column.seen))
    return Matrix(np.array(prepared).T, tuple(levels))


def prepared_names(names: tuple[str, ...], columns: list[ColumnTransform]) -> tuple[str, ...]:
    """A name for each column of ``prepare``. An input that became several indicators numbers them."""
    found = []
    for column in columns:
        name, codes = names[column.source], _indicated(column)
        found += [f"{name}_{code}" for code in codes] if column.indicators and len(codes) > 1 else [name]
    return tuple(found)


def prepared_sources(columns: list[ColumnTransform]) -> tuple[int, ...]:
    """For each column of ``prepare``, the position of the input that it comes from."""
    return tuple(each.source for each in columns for _ in (_indicated(each) if each.indicators else [0]))


def typical_value(values: Floats, categorical: bool) -> float:
    """What a missing value is imputed with: the mode or the median, or 0 if no value is known."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0
    if not categorical:
        return float(np.median(known))
    seen, counts = np.unique(known, return_counts=True)
    return float(seen[counts.argmax()])


def _indicated(column: ColumnTransform) -> range:
    return range(1 if len(column.seen) == 2 else 0, len(column.seen))


def _varying(values: Floats) -> Ints:
    return np.flatnonzero(np.fmin.reduce(values, initial=np.inf) < np.fmax.reduce(values, initial=-np.inf))


def _learn_column(source: int, values: Floats, levels: int, spec: Spec) -> ColumnTransform:
    impute = spec.missing == "impute"
    known = values[~np.isnan(values)]
    if levels or (spec.flags_as_levels and np.isin(known, (0, 1)).all()):
        seen, positions = np.unique(known.astype(int), return_inverse=True)
        native = spec.accepts.categories and len(seen) <= (spec.accepts.max_levels or len(seen))
        mode = typical_value(positions.astype(float), categorical=True) if impute else None
        return ColumnTransform(source, mode, seen=tuple(seen.tolist()), indicators=not native)
    median = typical_value(known, categorical=False) if impute else None
    if spec.scaled:
        return ColumnTransform(source, median, float(known.mean()), float(known.std()) or 1.0)
    return ColumnTransform(source, median)
