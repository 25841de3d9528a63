"""Draws of the paper's whole table of scores, from a run that has some of its datasets."""

from collections.abc import Mapping

import numpy as np

from bridge.analysis.ranks.verdicts import urn_draws
from bridge.arrays import Floats

# By the positions of a dataset and a scheme, its scores as splits by learners.
SplitScores = Mapping[tuple[int, int], Floats]


def completed(
    scores: Floats, splits: SplitScores, n_datasets: int, draws: int, rng: np.random.Generator
) -> Floats:
    """From (datasets, schemes, learners) to (``draws``, ``n_datasets``, schemes, learners).

    The splits of each dataset at hand are drawn with replacement, the same ones for all learners. The
    missing datasets come from an urn that holds those at hand and one unlike any of them, on which the
    learners come in random order. Without that one, a learner that lost on a few datasets could never win.
    """
    n_known, _, n_learners = scores.shape
    known = np.tile(scores, (draws, 1, 1, 1))
    for (dataset, scheme), values in splits.items():
        n_splits = len(values)
        counts = rng.multinomial(n_splits, np.full(n_splits, 1 / n_splits), size=draws)
        # As a shift, since a run's score need not be the plain mean of its splits.
        known[:, dataset, scheme] += (counts - 1) @ np.nan_to_num(values) / n_splits
    each = np.arange(draws)
    order, present = np.tile(np.arange(n_learners), (draws, 1, 1)), ~np.isnan(scores).all(axis=(0, 1))
    order[..., present] = rng.permuted(order[..., present], axis=-1)
    unlike = np.take_along_axis(known[each, rng.integers(n_known, size=draws)], order, axis=-1)
    urn = np.concatenate([known, unlike[:, None]], axis=1)
    missing = urn[each[:, None], urn_draws(n_known + 1, n_datasets - n_known, draws, rng)]
    return np.concatenate([known, missing], axis=1)
