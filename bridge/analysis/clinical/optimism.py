"""How much of the winner's score it owes to having been picked among many.

This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018): pick the best
learner on a resample of the stored predictions, and score it on the units that the resample left out.
"""

from collections.abc import Sequence

import numpy as np

from bridge.analysis.measures.held_out import HeldOut
from bridge.analysis.measures.measure import Measure


def resamples(n_rows: int) -> int:
    """Fewer for a large table, where the optimism and the error of its estimate are both small."""
    return int(np.clip(2_000_000 // n_rows, 40, 500))


def optimism(learners: Sequence[HeldOut], measure: Measure, n_rows: int, seed: int) -> float:
    """By how much the first learner, which is the winner, looks better than it is. Never negative."""
    if len(learners) < 2:
        return 0.0
    n_units, draws = learners[0].sampling.n_units, resamples(n_rows)
    generator = np.random.default_rng(seed)
    counts = np.column_stack(
        [np.bincount(generator.integers(n_units, size=n_units), minlength=n_units) for _ in range(draws)]
    )
    weights = np.hstack([counts, counts == 0], dtype=np.float32)
    merits = measure.sign * np.array([measure.reweighted(held, weights) for held in learners])
    drawn, left_out = merits[:, :draws], merits[:, draws:]
    picked = np.where(np.isnan(drawn), -np.inf, drawn).round(6).argmax(axis=0)
    # The winner's left-out score averages to its plain one, so this difference has the published method's
    # mean with less noise, and is exactly 0 if the winner is always picked.
    losses = left_out[0] - left_out[picked, np.arange(draws)]
    losses = losses[~np.isnan(losses)]
    return max(float(losses.mean()), 0.0) if len(losses) else 0.0
