"""Draws of the paper's whole table of scores, from a run that has some of its datasets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from bridge.analysis.ranks.verdicts import urn_draws
from bridge.arrays import Floats
from bridge.studies.benchmark.evidence import Evidence
from bridge.studies.benchmark.plan import STUDY

# By the positions of a dataset and a scheme, its scores as splits by learners.
SplitScores = Mapping[tuple[int, int], Floats]


def drawn_evidence(
    scores: Floats, splits: SplitScores, schemes: Sequence[str], draws: int, seed: int = 0
) -> Evidence:
    """The evidence of ``completed`` tables.

    Resampling adds the splits' noise to scores that have it already, which lowers the correlation between
    schemes. That loss is measured on pairs of draws with and without the added noise, and given back.
    """

    def draw(noise: SplitScores, count: int) -> Evidence:
        return Evidence.of(completed(scores, noise, len(STUDY), count, np.random.default_rng(seed)), schemes)

    quiet, n_pairs = {place: 0 * values for place, values in splits.items()}, 1 + draws // 10
    loss = (draw(quiet, n_pairs).correlations - draw(splits, n_pairs).correlations).mean(axis=0)
    return replace(draw(splits, draws), attenuation=loss)


def completed(
    scores: Floats, splits: SplitScores, n_datasets: int, draws: int, rng: np.random.Generator
) -> Floats:
    """From (datasets, schemes, learners) to (``draws``, ``n_datasets``, schemes, learners).

    The splits of each dataset at hand are drawn with replacement, the same ones for all learners. The
    missing datasets come from an urn that holds those at hand and some unlike them, on which the learners
    come in random order: the more, the less those at hand agree. Without these, a learner that lost on a
    few datasets could never win.
    """
    n_known, _, n_learners = scores.shape
    known = np.tile(scores, (draws, 1, 1, 1))
    for (dataset, scheme), values in splits.items():
        n_splits = len(values)
        counts = rng.multinomial(n_splits, np.full(n_splits, 1 / n_splits), size=draws)
        # As a shift, since a run's score need not be the plain mean of its splits.
        known[:, dataset, scheme] += (counts - 1) @ np.nan_to_num(values) / n_splits
    each, n_unlike = np.arange(draws)[:, None], _n_unlike(scores, n_datasets)
    order = np.tile(np.arange(n_learners), (draws, n_unlike, 1, 1))
    present = ~np.isnan(scores).all(axis=(0, 1))
    order[..., present] = rng.permuted(order[..., present], axis=-1)
    unlike = np.take_along_axis(known[each, rng.integers(n_known, size=(draws, n_unlike))], order, axis=-1)
    urn = np.concatenate([known, unlike], axis=1)
    missing = urn[each, urn_draws(n_known + n_unlike, n_datasets - n_known, draws, rng)]
    return np.concatenate([known, missing], axis=1)


def _n_unlike(scores: Floats, most: int) -> int:
    """1/r, where r is the mean Spearman correlation between two of the datasets at hand."""
    present = ~np.isnan(scores).all(axis=(0, 1))
    ranks = rankdata(np.nan_to_num(scores[..., present], nan=-np.inf), axis=-1)
    first, second = np.triu_indices(len(scores), 1)
    centred = ranks - ranks.mean(axis=-1, keepdims=True)
    spread = (centred**2).mean()
    agreement = (centred[first] * centred[second]).mean() / spread if len(first) and spread else 0
    return round(1 / max(float(agreement), 1 / most))
