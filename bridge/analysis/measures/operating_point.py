"""How far a learner's operating point moves from one training sample to another.

Splits of one sample have most of their training rows in common and all have its prevalence, so they do not
show this. It trades sensitivity for specificity, and hardly moves an AUC. The two terms are rules of thumb
with the right rate in the number of cases; benchmarks/interval_coverage.py measures what they achieve.
"""

import numpy as np
from scipy.special import logit

from bridge.analysis.measures.held_out import HeldOut
from bridge.arrays import Floats


def drift_variance(held: HeldOut, code: int, value: float, change: Floats) -> float:
    """The variance that drift adds to a measure of one class, whose ``value`` lies between 0 and 1.

    ``change`` is what each prediction adds to the measure if it is called positive rather than negative.
    """
    positive = held.outcome == code
    cases, others = held.sampling.units_among(positive), held.sampling.units_among(~positive)
    if not (held.sampling.overlap and cases and others):
        return 0.0
    # Every probability shifts with the sample's log odds, which have this variance.
    shift, slope = 1 / cases + 1 / others, 0.0
    if held.thresholds is not None:
        near = abs(logit(held.probabilities[:, 1].clip(1e-9, 1 - 1e-9)) - logit(held.thresholds)) < 1
        slope = float(change[near].sum()) / 2
    # A tree's or a rule's cut point settles only with the cube root of the cases.
    jumps: float = min(2 * _tie_probability(held, code), 1) ** 2 * min(cases, others) ** (-2 / 3)
    return shift * slope**2 + jumps * value * (1 - value)


def _tie_probability(held: HeldOut, code: int) -> float:
    """The chance that two predictions of one split tie: a half for one cut, and 0 for smooth scores."""
    place = np.unique(held.scores[:, code], return_inverse=True)[1]
    tied = np.unique(held.sampling.split * len(place) + place, return_counts=True)[1]
    sizes = np.bincount(held.sampling.split)
    return int(tied @ (tied - 1)) / max(int(sizes @ (sizes - 1)), 1)
