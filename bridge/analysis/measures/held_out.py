"""One learner's test predictions over the splits of a scheme, laid end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bridge.arrays import Bools, Floats, Ints
from bridge.engines.records import Prediction
from bridge.experiment.run import Outcomes
from bridge.resampling.splits import Split

Output = Literal["probabilities", "scores", "labels"]


@dataclass(frozen=True, eq=False)
class Design:
    """Where each prediction comes from, which is all that an interval needs to know of the splits.

    Attributes
    ----------
    split, unit
        Shape (predictions,): the split, and the independent unit (the group, or else the row), from 0.
    overlap
        Test rows for each training row. It is 0 for an external cohort, which has no training rows.
    """

    split: Ints
    unit: Ints
    n_splits: int
    n_units: int
    overlap: float
    grouped: bool

    def units_among(self, chosen: Bools) -> int:
        return int(np.count_nonzero(np.bincount(self.unit[chosen])))


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The arrays have one row for each prediction.

    Attributes
    ----------
    called
        The class that is acted on: by the threshold where there is one, else the learner's own label.
    shares
        Shape (predictions, classes): the classes' shares among the rows that the model was trained on.
    cuts
        Each prediction's threshold, or None if the learner's own labels are used.
    """

    design: Design
    rows: Ints
    outcome: Ints
    scores: Floats
    called: Ints
    shares: Floats
    output: Output
    cuts: Floats | None

    @property
    def two_classes(self) -> bool:
        return bool(self.scores.shape[1] == 2)

    @property
    def targets(self) -> list[int]:
        """The classes that are set against the rest: the positive one of two, else all that occur."""
        return [1] if self.two_classes else np.flatnonzero(np.bincount(self.outcome)).tolist()


def hold_out(
    truth: Outcomes,
    splits: Sequence[Split],
    tests: Sequence[Prediction],
    threshold: float | None = None,
    training_shares: Sequence[float] | None = None,
) -> HeldOut:
    """Join a prediction for each split. With no ``threshold``, it is the training rows' positive share."""
    n_classes = len(truth.classes)
    split = np.repeat(np.arange(len(tests)), [len(test.rows) for test in tests])
    rows = np.concatenate([test.rows for test in tests])
    scores = np.concatenate([test.scores for test in tests])
    called = np.concatenate([test.labels for test in tests])
    if training_shares is None:
        counts = np.array([np.bincount(truth.outcome[each.train], minlength=n_classes) for each in splits])
        shares = (counts / counts.sum(axis=1, keepdims=True))[split]
    else:
        shares = np.tile(np.asarray(training_shares, dtype=float), (len(rows), 1))
    output, cuts = output_of(scores), None
    if n_classes == 2 and output == "probabilities":
        cuts = shares[:, 1] if threshold is None else np.full(len(rows), threshold)
        called = called_positive(scores[:, 1], cuts)
    units = np.arange(len(truth.outcome))
    if truth.groups is not None:
        units = np.unique(truth.groups, return_inverse=True)[1]
    trained = sum(len(each.train) for each in splits)
    overlap = sum(len(each.test) for each in splits) / trained if trained else 0.0
    n_units = int(units.max()) + 1
    design = Design(split, units[rows], len(splits), n_units, overlap, grouped=n_units < len(units))
    return HeldOut(design, rows, truth.outcome[rows], scores, called, shares, output, cuts)


def called_positive(probabilities: Floats, cuts: Floats | float) -> Ints:
    """1 from the threshold on. A tree with no split answers the threshold itself, give or take rounding."""
    return (probabilities >= cuts * (1 - 1e-6)).astype(int)


def output_of(scores: Floats) -> Output:
    """What the scores can be read as. It is judged from the numbers, since any class may be a learner."""
    if ((scores == 0) | (scores == 1)).all():
        return "labels"
    # Some runtimes round, and a network's outputs for two classes are complements only nearly.
    proper = (scores >= -1e-6).all() and (abs(scores.sum(axis=1) - 1) <= 0.01).all()
    return "probabilities" if proper else "scores"
