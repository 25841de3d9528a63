"""The Bayesian signed-rank test (Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bridge.analysis.ranks.from_scores import DIGITS
from bridge.arrays import Floats

# Half the width of the region of practical equivalence, for scores between 0 and 1.
ROPE = 0.01
# The weight of the prior, which is one pseudo-observation of no difference.
PRIOR = 0.5
SAMPLES, BATCH = 20_000, 2_000


@dataclass(frozen=True)
class Posterior:
    """The probabilities that the first learner is practically better, equivalent or worse."""

    better: float
    equivalent: float
    worse: float


def signed_rank_posterior(first: ArrayLike, second: ArrayLike, rope: float) -> Posterior:
    """Compare paired scores, of which the higher is the better.

    Each sample gives the differences Dirichlet weights, and finds where the mean of two of them most
    probably lies: above ``rope``, within it, or below its negative. A mean on a boundary counts half on
    each side. As in ``wilcoxon``, a NaN loses by more than every other difference, and ties with a NaN.

    >>> signed_rank_posterior([0.901] * 9, [0.9] * 9, rope=0.01)
    Posterior(better=0.0, equivalent=1.0, worse=0.0)
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    # In whole units of the twelfth digit, sums are exact and so are the boundaries.
    largest = np.nanmax(np.abs([*a, *b, rope])) or 1.0
    unit = 10.0 ** (np.floor(np.log10(largest)) + 1 - DIGITS)
    differences, width = np.round((a - b) / unit), 2 * np.round(rope / unit)
    loss = np.nanmax(np.abs([*differences, 0])) + width + 1
    differences = np.nan_to_num(differences) + loss * (np.isnan(b).astype(int) - np.isnan(a))
    order = np.argsort([0, *differences], kind="stable")
    values, strength = np.append(0, differences)[order], np.where(order == 0, PRIOR, 1)
    rng, wins = np.random.default_rng(0), np.zeros(3)
    for _ in range(SAMPLES // BATCH):
        weights = rng.dirichlet(strength, BATCH).T
        worse, not_better = (_mass_below(values, weights, bound) for bound in (-width, width))
        masses = np.round([1 - not_better, not_better - worse, worse], DIGITS)
        likeliest = masses == masses.max(axis=0)
        wins += (likeliest / likeliest.sum(axis=0)).sum(axis=1)
    return Posterior(*(wins / SAMPLES).tolist())


def _mass_below(values: Floats, weights: Floats, bound: float) -> Floats:
    """For each column of weights, the chance that two of the sorted values add up to less than ``bound``."""
    totals = np.vstack([np.zeros(weights.shape[1]), weights.cumsum(axis=0)])
    below, up_to = (np.searchsorted(values, bound - values, side=side) for side in ("left", "right"))
    mass: Floats = (weights * (totals[below] + totals[up_to])).sum(axis=0) / 2
    return mass
