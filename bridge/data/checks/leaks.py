"""Find inputs that give away the outcome by themselves."""

import math
from collections.abc import Iterator

import numpy as np

from bridge.arrays import Floats, Ints

# Balanced accuracy. Of the public datasets' inputs the strongest, haemoglobin in ckd, stays under 0.95.
GIVES_AWAY = 0.97
REMARKABLE = 0.9
_FEW_VALUES = 20


def single_input_score(values: Floats, outcome: Ints, categorical: bool, n_inputs: int) -> float:
    """The balanced accuracy of the best simple rule on one of ``n_inputs`` inputs alone.

    Rules that could do so well by chance, because a class is tiny, do not count.
    """
    return max(_rules(values, outcome, int(outcome.max()) + 1, categorical, 0.05 / n_inputs), default=0.0)


def _rules(values: Floats, outcome: Ints, classes: int, categorical: bool, chance: float) -> Iterator[float]:
    known = ~np.isnan(values)
    # Such as a cause of death, which only the dead have.
    if not known.all() and _by_chance(np.bincount(outcome)) < chance:
        yield _by_value(_counts(known, outcome, classes))
    counts = _counts(values[known], outcome[known], classes)
    if _by_chance(counts.sum(axis=0)) >= chance:
        return
    if categorical or len(counts) <= _FEW_VALUES:
        yield _by_value(counts)
        if not known.all():
            yield _by_value(_counts(values, outcome, classes))
    if not categorical:
        yield _by_cuts(counts)


def _counts(values: np.ndarray, outcome: Ints, classes: int) -> Ints:
    """Shape (distinct values in rising order, classes)."""
    distinct, codes = np.unique(values, return_inverse=True)
    return np.bincount(codes * classes + outcome, minlength=len(distinct) * classes).reshape(-1, classes)


def _by_chance(sizes: Ints) -> float:
    """Roughly how often an unrelated column sets the smallest class apart this well."""
    smallest, margin = int(sizes.min()), 2 * (1 - GIVES_AWAY)
    if smallest > 50:
        return 0.0
    return 2 * max(1 / math.comb(int(sizes.sum()), smallest), margin**smallest)


def _by_value(counts: Ints) -> float:
    """Each value stands for a class. A row is left out of its own vote, or any ID would score 1."""
    sizes = counts.sum(axis=0)
    proportions = counts / sizes
    recalls = []
    for code, size in enumerate(sizes):
        others = np.delete(proportions, code, axis=1).max(axis=1)
        recalls.append(counts[(counts[:, code] - 1) / size > others, code].sum() / size)
    return float(np.mean(recalls))


def _by_cuts(counts: Ints) -> float:
    """Each class gets one range of values. Half an error is added, as the cuts are fitted to these rows."""
    sizes = counts.sum(axis=0)
    below = np.vstack([np.zeros(len(sizes)), counts.cumsum(axis=0)]) / (sizes + 1)
    best = np.zeros(len(below))
    for code in np.argsort(-below.sum(axis=0) * (sizes + 1) / sizes):
        best = np.maximum.accumulate(best - below[:, code]) + below[:, code]
    return float((best[-1] + (0.5 / (sizes + 1)).sum()) / len(sizes))
