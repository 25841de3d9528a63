"""Inner splits of the training rows, and choosing a setting on them."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from bridge.arrays import Floats, Ints
from bridge.resampling.splits import Split, spare_last_of_class, splits_of, stratified_folds

# Folds are used until this many rows, and cases of each class, are held out: more would change few choices.
ENOUGH_ROWS, ENOUGH_CASES = 2_000, 100
# From this size on, one fold is held out.
LARGE = 20_000

Setting = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows, as numbers and level codes with NaN for missing.

    Attributes
    ----------
    categorical
        The positions of the columns that hold level codes.
    refit
        Fit the chosen setting again on all rows. Otherwise the last inner fit is the model.
    """

    values: Floats
    categorical: list[int]
    outcome: Ints
    groups: Ints | None
    seed: int
    refit: bool = True

    @property
    def large(self) -> bool:
        return len(self.outcome) >= LARGE

    @property
    def n_classes(self) -> int:
        return int(self.outcome.max()) + 1

    @cached_property
    def splits(self) -> list[Split]:
        """Stratified splits that keep groups whole and leave every class among the rows that are fitted."""
        rarest = np.bincount(self.outcome).min()
        n_folds = 10 if self.large and rarest >= 10 * ENOUGH_CASES else 5
        enough = 1 if self.large else max(ENOUGH_ROWS, ENOUGH_CASES * len(self.outcome) / rarest)
        tests: list[Ints] = []
        for fold in stratified_folds(self.outcome, self.groups, n_folds, self.seed):
            test = spare_last_of_class(fold, self.outcome, self.groups)
            if len(test) and sum(map(len, tests)) < enough:
                tests.append(test)
        return splits_of("inner", tests, len(self.outcome))

    @cached_property
    def held_out(self) -> Ints:
        """The splits' test rows, one split after another."""
        return np.concatenate([np.empty(0, dtype=int), *(split.test for split in self.splits)])

    def joined(self, by_split: Iterable[Floats]) -> Floats:
        """Each split's probabilities for its test rows, as one array in the order of ``held_out``."""
        return np.concatenate([np.empty((0, self.n_classes)), *by_split])

    def loss(self, probabilities: Floats) -> float:
        """The summed log loss of probabilities for the held-out rows."""
        of_outcome = probabilities[np.arange(len(probabilities)), self.outcome[self.held_out]]
        return float(-np.log(np.maximum(of_outcome, 1e-6)).sum())


@dataclass(frozen=True, eq=False)
class Tuned:
    """A fitted scikit-learn estimator, and what its inner fits predicted for the held-out rows."""

    estimator: Any
    held_out: Floats


def tune(
    training: Training,
    inputs: Floats,
    estimator: Any,
    path: Sequence[Setting] = ({},),
    final_setting: Setting | None = None,
) -> Tuned:
    """Walk ``path``, from simple settings to complex ones, while the held-out log loss falls.

    An estimator that starts warm goes on from its last fit. The fit on all rows also gets ``final_setting``.
    """
    pairs = [(clone(estimator), split) for split in training.splits]
    least, chosen, last, held_out = np.inf, path[0], None, training.joined([])
    for setting in path if pairs else ():
        for model, split in pairs:
            model.set_params(**setting).fit(inputs[split.train], training.outcome[split.train])
        probabilities = training.joined(model.predict_proba(inputs[split.test]) for model, split in pairs)
        if (loss := training.loss(probabilities)) >= least:
            break
        least, chosen, held_out = loss, setting, probabilities
        last = None if training.refit else deepcopy(pairs[-1][0])
    if last is None:
        last = clone(estimator).set_params(**chosen, **final_setting or {}).fit(inputs, training.outcome)
    return Tuned(last, held_out)
