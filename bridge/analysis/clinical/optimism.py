"""How much of the winner's AUC it owes to having been picked among many.

This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018): pick the best
learner on a resample of the stored predictions, and score it on the units that the resample left out.
"""

from collections.abc import Sequence

import numpy as np

from bridge.analysis.measures.estimates import strata
from bridge.analysis.measures.held_out import HeldOut
from bridge.arrays import Bools, Floats


def resamples(n_rows: int) -> int:
    """Fewer for a large table, where the optimism and the error of its estimate are both small."""
    return int(np.clip(2_000_000 // n_rows, 40, 500))


def optimism(learners: Sequence[HeldOut], n_rows: int, seed: int) -> float:
    """What to take off the AUC of the first learner, which is the winner."""
    if len(learners) < 2:
        return 0.0
    n_units, draws = learners[0].design.n_units, resamples(n_rows)
    generator = np.random.default_rng(seed)
    counts = np.column_stack(
        [np.bincount(generator.integers(n_units, size=n_units), minlength=n_units) for _ in range(draws)]
    )
    weights = np.hstack([counts, counts == 0], dtype=np.float32)
    areas = np.array([weighted_auc(held, weights) for held in learners])
    drawn, left_out = areas[:, :draws], areas[:, draws:]
    picked = np.nan_to_num(drawn, nan=-1).round(6).argmax(axis=0)
    # The winner's left-out AUC averages to its plain one, so this difference has the published method's
    # mean with less noise, and is exactly 0 if the winner is always picked.
    losses = left_out[0] - left_out[picked, np.arange(draws)]
    losses = losses[~np.isnan(losses)]
    return max(float(losses.mean()), 0.0) if len(losses) else 0.0


def weighted_auc(held: HeldOut, weights: Floats) -> Floats:
    """The AUC under each column of ``weights`` (units, resamples); NaN where it has no pair of classes."""
    each = np.array([_one_class(held, held.outcome == code, code, weights) for code in held.targets])
    with np.errstate(invalid="ignore"):
        mean: Floats = np.nansum(each, axis=0) / (~np.isnan(each)).sum(axis=0)
    return mean


def _one_class(held: HeldOut, positive: Bools, code: int, weights: Floats) -> Floats:
    right, pairs = np.zeros((2, weights.shape[1]))
    scores, unit = held.scores[:, code], held.design.unit
    for part in strata(positive, held.design):
        ones, others = part[positive[part]], part[~positive[part]]
        others = others[np.argsort(scores[others])]
        below = np.zeros((len(others) + 1, weights.shape[1]), dtype=weights.dtype)
        np.cumsum(weights[unit[others]], axis=0, out=below[1:])
        first, last = (np.searchsorted(scores[others], scores[ones], side) for side in ("left", "right"))
        own, scale = weights[unit[ones]], len(ones) * len(others)
        right += np.einsum("ij,ij->j", own, below[first] + below[last], dtype=float) / (2 * scale)
        pairs += own.sum(axis=0, dtype=float) * below[-1] / scale
    with np.errstate(invalid="ignore"):
        areas: Floats = right / pairs
    return areas
