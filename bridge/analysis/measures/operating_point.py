"""How far a learner's operating point moves from one training sample to another.

Splits of one sample share most of their training rows and all have its class shares, so they do not show
this. It trades sensitivity for specificity, and hardly moves an AUC. The two terms are rules of thumb with
the right rate in the number of cases; benchmarks/interval_coverage.py measures what they achieve.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import logit

from bridge.analysis.measures.held_out import HeldOut
from bridge.arrays import Bools


def drift_variances(held: HeldOut, code: int, values: Mapping[str, float]) -> dict[str, float]:
    """The variance that drift adds to the sensitivity, specificity, PPV and NPV in ``values``."""
    positive = held.outcome == code
    cases, others = held.design.units_among(positive), held.design.units_among(~positive)
    # Every probability shifts with the sample's log odds, which have this variance.
    shift = 1 / cases + 1 / others
    slopes = _slopes(held, positive, values)
    # A tree's or a rule's cut point settles only with the cube root of the cases.
    jumps = min(2 * _tied_share(held, code), 1) ** 2 * min(cases, others) ** (-2 / 3)
    return {name: shift * slopes[name] ** 2 + jumps * value * (1 - value) for name, value in values.items()}


def _slopes(held: HeldOut, positive: Bools, values: Mapping[str, float]) -> dict[str, float]:
    """Each measure's change for a unit of log odds, from the rows within one unit of the threshold."""
    if held.cuts is None:
        return dict.fromkeys(values, 0.0)
    near = abs(logit(held.scores[:, 1].clip(1e-9, 1 - 1e-9)) - logit(held.cuts)) < 1
    flagged = int(held.called.sum())
    over_two_units = {
        "sensitivity": near[positive].mean(),
        "specificity": near[~positive].mean(),
        "ppv": (positive[near] - values["ppv"]).sum() / max(flagged, 1),
        "npv": (~positive[near] - values["npv"]).sum() / max(len(near) - flagged, 1),
    }
    return {name: float(change) / 2 for name, change in over_two_units.items()}


def _tied_share(held: HeldOut, code: int) -> float:
    """The chance that two predictions of one split tie: a half for one cut, and 0 for smooth scores."""
    place = np.unique(held.scores[:, code], return_inverse=True)[1]
    tied = np.unique(held.design.split * len(place) + place, return_counts=True)[1]
    sizes = np.bincount(held.design.split)
    return int(tied @ (tied - 1)) / max(int(sizes @ (sizes - 1)), 1)
