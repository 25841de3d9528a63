"""Find the values at which a model's prediction jumps, by asking it for predictions alone."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from bridge.arrays import Bools, Floats, Ints

STEPS = 16
PARTS = 8
# Each round gains three bits, and a double has 53.
ROUNDS = 19
MOST_JUMPS = 400
SMALLEST_JUMP = 1e-5
# From a frame with `base`, `column` and `value` to one number for each row: the prediction, or NaN.
Signal = Callable[[pd.DataFrame], Floats]


def find_jumps(signal: Signal, bases: Ints, values: Mapping[str, Floats]) -> pd.DataFrame:
    """A frame of ``base``, ``column``, and the two doubles ``low`` and ``high`` between which it jumps.

    Each column is swept from its least to its greatest of ``values``, in each of the rows ``bases``.
    An interval is cut in parts, and the part whose change stands out is followed. On a smooth curve that
    change shrinks with every round, and at a jump it does not.
    """
    intervals = pd.concat([_intervals(column, distinct, bases) for column, distinct in values.items()])
    intervals = intervals.assign(size=0.0).reset_index(drop=True)
    for number in range(ROUNDS):
        if intervals.empty:
            break
        intervals = _narrowed(signal, intervals)
        if number >= 2 and len(intervals) > MOST_JUMPS:
            # A threshold that many rows meet comes after those that have not been seen yet.
            repeats = intervals.groupby(["column", "low"]).cumcount()
            intervals = intervals.loc[repeats.sample(frac=1, random_state=0).nsmallest(MOST_JUMPS).index]
    return intervals.drop(columns="size")


def _intervals(column: str, distinct: Floats, bases: Ints) -> pd.DataFrame:
    edges = np.unique(np.quantile(distinct, np.linspace(0, 1, STEPS + 1)))
    return pd.DataFrame(
        {
            "base": np.repeat(bases, len(edges) - 1),
            "column": column,
            "low": np.tile(edges[:-1], len(bases)),
            "high": np.tile(edges[1:], len(bases)),
        }
    )


def _narrowed(signal: Signal, intervals: pd.DataFrame) -> pd.DataFrame:
    points = np.linspace(intervals["low"].to_numpy(), intervals["high"].to_numpy(), PARTS + 1, axis=1)
    asked = intervals[["base", "column"]].iloc[np.repeat(np.arange(len(intervals)), PARTS + 1)]
    changes = np.diff(signal(asked.assign(value=points.ravel())).reshape(points.shape), axis=1)
    standing_out = np.nan_to_num(np.abs(changes - np.median(changes, axis=1, keepdims=True)))
    part, size, rows = standing_out.argmax(axis=1), standing_out.max(axis=1), np.arange(len(points))
    narrowed = intervals.assign(low=points[rows, part], high=points[rows, part + 1], size=size)
    kept: Bools = size > np.maximum(SMALLEST_JUMP, intervals["size"].to_numpy() / (2 * PARTS))
    return narrowed[kept]
