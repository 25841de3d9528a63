"""Turn typed inputs into the nameless numbers that engines get."""

import numpy as np
import pandas as pd

from bridge.arrays import Floats
from bridge.data.dataset import Dataset, as_numbers, levels_of
from bridge.engines.records import Matrix, TrainingData
from bridge.learners.learner import ProtocolName


def encode(inputs: pd.DataFrame, protocol: ProtocolName) -> Matrix:
    """Under ``sound`` a category stays one. Under ``paper`` it becomes a number."""
    values, levels = as_numbers(inputs), levels_of(inputs)
    if protocol == "sound":
        return Matrix(values, tuple(len(names or ()) for names in levels))
    for position, names in enumerate(levels):
        if names:
            codes = np.nan_to_num(values[:, position], nan=len(names)).astype(int)
            values[:, position] = np.append(_paper_codes(names), np.nan)[codes]
    return Matrix(values, (0,) * len(levels))


def level_codes(inputs: pd.DataFrame, protocol: ProtocolName) -> tuple[tuple[tuple[str, float], ...], ...]:
    """For each input, its levels with the numbers that ``encode`` gives them. A numeric input has none."""

    def codes(names: tuple[str, ...]) -> list[float]:
        return list(map(float, range(len(names)) if protocol == "sound" else _paper_codes(names)))

    return tuple(tuple(zip(names, codes(names), strict=True)) if names else () for names in levels_of(inputs))


def table_of(dataset: Dataset, protocol: ProtocolName) -> TrainingData:
    return TrainingData(
        encode(dataset.inputs, protocol), dataset.outcome, len(dataset.classes), dataset.groups
    )


def _paper_codes(names: tuple[str, ...]) -> Floats:
    """Numeric codes as they are; text by its place in sorted order."""
    numbers = pd.to_numeric(pd.Series(names), errors="coerce").to_numpy(dtype=float)
    return numbers if np.isfinite(numbers).all() else np.argsort(np.argsort(names)).astype(float)
