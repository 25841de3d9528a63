"""Weigh and calibrate the members in one step, on their held-out log probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from bridge.arrays import Floats
from bridge.learners.ensemble.tuning import Training, Tuned

# No member may give less than this part of the rarest class's share: a forest's 0 would outvote the rest.
FLOOR = 0.003
# Standard deviations of the priors: of a weight about the mean weight, of their sum about 1, of an offset.
WEIGHT_SD, SUM_SD, OFFSET_SD = 0.15, 0.3, 0.2


@dataclass(frozen=True, eq=False)
class Blend:
    """P(class c) is proportional to exp(offsets[c] + sum over members of weight * log max(p(c), floor))."""

    weights: Floats
    offsets: Floats
    floor: float


def fit_blend(probabilities: Floats, training: Training) -> Blend:
    """The most probable blend of held-out ``probabilities`` (members, rows, classes).

    No weight is negative. The prior is an equal vote: a few hundred rows move it little, and
    thousands decide alone.
    """
    shares = np.bincount(training.outcome) / len(training.outcome)
    floor, base = float(FLOOR * shares.min()), np.log(shares)
    # Measured from the classes' shares, so that small weights lead back to those and not to even odds.
    logs = np.log(np.maximum(probabilities, floor)) - base
    # A group of m rows counts as the square root of m: more than one patient, and fewer than m.
    worth = 1 if training.groups is None else np.sqrt(len(np.unique(training.groups)) / len(training.groups))
    members, _, classes = logs.shape
    truth = np.eye(classes)[training.outcome[training.held_out]]

    def objective(parameters: Floats) -> tuple[float, Floats]:
        weights, offsets = parameters[:members], parameters[members:]
        blended = log_softmax(np.tensordot(weights, logs, 1) + base + offsets, axis=1)
        errors = worth * (np.exp(blended) - truth)
        spread, excess = (weights - weights.mean()) / WEIGHT_SD, (weights.sum() - 1) / SUM_SD
        prior = (spread @ spread + excess**2 + offsets @ offsets / OFFSET_SD**2) / 2
        by_weight = np.tensordot(logs, errors, 2) + spread / WEIGHT_SD + excess / SUM_SD
        by_offset = errors.sum(axis=0) + offsets / OFFSET_SD**2
        return float(prior - worth * (truth * blended).sum()), np.concatenate([by_weight, by_offset])

    start = np.concatenate([np.full(members, 1 / members), np.zeros(classes)])
    bounds = [(0, np.inf)] * members + [(-np.inf, np.inf)] * classes
    found = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    weights, offsets = found[:members], found[members:]
    return Blend(weights, offsets + (1 - weights.sum()) * base, floor)


def as_pipeline(members: Mapping[str, Tuned], blend: Blend, training: Training) -> Any:
    """The blend in scikit-learn's own classes, so that a stored model needs none of ours."""
    frozen = [(name, FrozenEstimator(member.estimator)) for name, member in members.items()]
    # A member with no weight would only cost time and space. One must stay to give the shape.
    used = np.union1d(np.flatnonzero(blend.weights), [blend.weights.argmax()])
    side_by_side = VotingClassifier([frozen[place] for place in used], voting="soft")
    side_by_side.fit(training.values, training.outcome)
    slopes, offsets = np.kron(blend.weights[used], np.eye(training.n_classes)), blend.offsets
    if training.n_classes == 2:
        slopes, offsets = np.diff(slopes, axis=0), np.diff(offsets)
    last = LogisticRegression()
    last.classes_, last.coef_, last.intercept_ = np.arange(training.n_classes), slopes, offsets
    floor = FunctionTransformer(np.clip, kw_args={"a_min": blend.floor, "a_max": 1})
    return make_pipeline(side_by_side, floor, FunctionTransformer(np.log), last)
