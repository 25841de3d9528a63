"""Dynamic classifier selection as a scikit-learn estimator."""

from collections.abc import Iterator
from fractions import Fraction
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_consistent_length, column_or_1d

from bridge.arrays import Bools, Floats, Ints
from bridge.engines.preparation import prepare
from bridge.errors import InputError
from bridge.learners.catalogue.selectors import DEFAULT_POOL
from bridge.learners.encoding import encode
from bridge.learners.estimator import TableClassifier, seed_of
from bridge.learners.selection.competence import Competence, CompetenceScores, Record
from bridge.learners.selection.explanation import Explainer, Explanation
from bridge.learners.selection.members import (
    Member,
    Rows,
    answers,
    fit_member,
    quicker_to_ask_all,
    unfitted_pool,
)
from bridge.learners.selection.methods import as_method, choose, needs_predictions, needs_training
from bridge.learners.selection.region import DEFAULT_SIZE, RegionFinder, check_region, distance_columns
from bridge.resampling.splits import stratified_folds


class DynamicSelector(TableClassifier):
    """For each row, the answer of the learner that does best on the validation rows near it.

    Parameters
    ----------
    pool
        Learner ids or names, ``Classifier`` objects and scikit-learn estimators, in the order that
        settles ties. A ``Pipeline`` gets X as it is. So does a ``FrozenEstimator``, which is not refitted.
    method
        ``A1-CR``, ``A1-CA``, ``A2-CR``, ``A2-CA``, ``A3-CR``, ``A3-CA``, ``OLA``, ``LCA`` or
        ``LCA-precision``.
    region, k
        ``"adaptive"``: the rows within the adaptive radius, at most ``k`` unless that is None.
        ``"knn"``: the ``k`` nearest.
    validation_fraction
        The share of rows held out for validation, unless ``fit`` is given some.
    scale
        Standardise numeric inputs on the training rows before measuring distances.
    random_state
        Seeds the held-out rows, and learners that have no seed of their own.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> DynamicSelector(["LDA", "J48"], method="OLA").fit(X, y).predict(X[:2]).tolist()
    [0, 0]
    """

    def __init__(
        self,
        pool: Any = DEFAULT_POOL,
        method: str = "A3-CA",
        *,
        region: str = "adaptive",
        k: int | None = DEFAULT_SIZE,
        validation_fraction: float = 0.25,
        scale: bool = True,
        random_state: Any = 1,
    ) -> None:
        self.pool = pool
        self.method = method
        self.region = region
        self.k = k
        self.validation_fraction = validation_fraction
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, *, X_val: Any = None, y_val: Any = None) -> Self:
        """Train the pool on X (rows, columns) and y (rows,), less the rows held out for validation.

        Rows of one of the ``groups`` are held out together. With ``X_val`` and ``y_val``, none are.
        """
        method, seed = as_method(self.method), seed_of(self.random_state)
        check_region(self.region, self.k)
        inputs, outcome = self._training_table(X, y)
        training, units = Rows.of(X, inputs), _group_codes(groups, outcome)
        pool = unfitted_pool(self.pool, seed)
        if X_val is None and y_val is None:
            if any(isinstance(estimator, FrozenEstimator) for estimator in pool.values()):
                raise InputError("A frozen learner may have seen X. Give X_val and y_val that it has not.")
            held = _hold_out(outcome, units, self.validation_fraction, seed)
            validation, truth = training.take(held), outcome[held]
            training, outcome = training.take(~held), outcome[~held]
            units = None if units is None else units[~held]
        else:
            validation, truth = self._given_validation(X_val, y_val)
        self.method_, self.validation_rows_ = method, validation.positions
        self.columns_ = distance_columns(encode(training.table(), "sound"), self.scale)
        self.members_ = [
            fit_member(name, estimator, training, self.classes_[outcome], units, self.classes_)
            for name, estimator in pool.items()
        ]
        labels, probabilities = answers(self.members_, validation)
        trained = (
            CompetenceScores.of(outcome, *answers(self.members_, training))
            if needs_training(method)
            else None
        )
        self.record_ = Record(truth, labels, CompetenceScores.of(truth, labels, probabilities), trained)
        self.finder_ = RegionFinder(self._points(validation), self.region, self.k)
        return self

    def predict(self, X: Any) -> Any:
        """The chosen learners' own labels, shape (rows,)."""
        rows = Rows.of(X, self._new_table(X))
        if needs_predictions(self.method_) or quicker_to_ask_all(self.members_, len(self.record_.truth)):
            predicted = self._labels(rows)
            # Where all agree the choice cannot matter, so no region is searched for.
            labels = predicted[:, 0].copy()
            disputed = np.flatnonzero((predicted != labels[:, None]).any(axis=1))
            labels[disputed] = predicted[disputed, self._choose(rows.take(disputed), predicted[disputed])]
        else:
            labels = np.empty(len(rows.positions), dtype=int)
            for member, share in self._shares(rows):
                labels[share.positions] = member.labels(share)
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        """The chosen learners' probabilities, shape (rows, classes)."""
        rows = Rows.of(X, self._new_table(X))
        probabilities = np.empty((len(rows.positions), len(self.classes_)))
        for member, share in self._shares(rows):
            probabilities[share.positions] = member.answer(share)[1]
        return probabilities

    def explain(self, X: Any) -> list[Explanation]:
        """For each row of X: its neighbours, who was removed, and which rule decided."""
        rows = Rows.of(X, self._new_table(X))
        names, points = [member.name for member in self.members_], self._points(rows)
        competence = Competence(self.record_, self.finder_.find(points), self._labels(rows))
        places = (self.validation_rows_, self.finder_.validation)
        return Explainer(self.method_, names, self.classes_, *places).explain(competence, points)

    def _shares(self, rows: Rows) -> Iterator[tuple[Member, Rows]]:
        """Each learner with the rows that it is chosen for, so that it need not be asked about others."""
        chosen = self._choose(rows, self._labels(rows) if needs_predictions(self.method_) else None)
        for place in np.unique(chosen):
            yield self.members_[place], rows.take(chosen == place)

    def _choose(self, rows: Rows, predicted: Ints | None) -> Ints:
        chosen = np.empty(len(rows.positions), dtype=int)
        for start in range(0, len(chosen), self.finder_.batch):
            batch = slice(start, start + self.finder_.batch)
            regions = self.finder_.find(self._points(rows.take(batch)))
            competence = Competence(self.record_, regions, None if predicted is None else predicted[batch])
            chosen[batch] = choose(self.method_, competence, range(len(self.members_))).learner
        return chosen

    def _labels(self, rows: Rows) -> Ints:
        return np.column_stack([member.labels(rows) for member in self.members_])

    def _points(self, rows: Rows) -> Floats:
        return prepare(encode(rows.table(), "sound"), self.columns_).values

    def _given_validation(self, X_val: Any, y_val: Any) -> tuple[Rows, Ints]:
        if X_val is None or y_val is None:
            raise InputError("Give both X_val and y_val, or neither.")
        inputs = self._new_table(X_val)
        check_consistent_length(inputs, y_val)
        truth = pd.Index(self.classes_).get_indexer(column_or_1d(y_val))
        if (truth < 0).any():
            raise InputError("y_val holds missing values, or classes that y does not. Leave those rows out.")
        return Rows.of(X_val, inputs), truth


def _group_codes(groups: Any, outcome: Ints) -> Ints | None:
    if groups is None:
        return None
    check_consistent_length(groups, outcome)
    codes: Ints = pd.factorize(column_or_1d(groups))[0]
    if (codes < 0).any():
        raise InputError("groups holds missing values. Give each such row a group of its own.")
    return codes


def _hold_out(outcome: Ints, groups: Ints | None, fraction: float, seed: int) -> Bools:
    """Mark a stratified share of whole groups, but never the last of a class."""
    if not (isinstance(fraction, Real) and 0.05 <= fraction <= 0.95):
        raise InputError(f"validation_fraction must lie between 0.05 and 0.95, not {fraction!r}.")
    share = Fraction(float(fraction)).limit_denominator(20)
    folds = [fold for fold in stratified_folds(outcome, groups, share.denominator, seed) if len(fold)]
    held = np.isin(np.arange(len(outcome)), np.concatenate(folds[: share.numerator]))
    units = np.arange(len(outcome)) if groups is None else groups
    held &= ~np.isin(units, units[~np.isin(outcome, outcome[~held])])
    if not held.any():
        noun = "rows" if groups is None else "groups"
        raise InputError(f"There are too few {noun} to hold some out for validation. Give X_val and y_val.")
    return held
