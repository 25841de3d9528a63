"""Dynamic classifier selection as a scikit-learn estimator."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_consistent_length, column_or_1d

from bridge.arrays import Bools, Floats, Ints
from bridge.engines.estimators import make_first_class_positive
from bridge.engines.preparation import prepare
from bridge.errors import InputError
from bridge.learners.catalogue.selectors import DEFAULT_POOL
from bridge.learners.encoding import encode
from bridge.learners.estimator import TableClassifier, group_codes, seed_of
from bridge.learners.selection.competence import Competence, CompetenceScores, ValidationResults
from bridge.learners.selection.explanation import Explainer, Explanation
from bridge.learners.selection.members import (
    Member,
    Rows,
    answers,
    fit_member,
    pool_entries,
    quicker_to_ask_all,
    unfitted_pool,
)
from bridge.learners.selection.methods import as_method, choose, needs_predictions, needs_training
from bridge.learners.selection.region import DEFAULT_SIZE, RegionFinder, check_region, distance_columns
from bridge.resampling.splits import spare_last_of_class, stratified_folds


class DynamicSelector(TableClassifier):
    """For each row, the answer of the learner that does best on the validation rows near it.

    Parameters
    ----------
    pool : list of str or estimators, default=("SMO", "k-NN", "Weka-NB", "J48")
        Two or more learners, in the order that settles ties: ids or names, ``Classifier`` objects and
        scikit-learn estimators. A ``Pipeline`` gets X as it is. So does a ``FrozenEstimator``, which is
        not refitted.
    method : str, default="A3-CA"
        ``A1-CR``, ``A1-CA``, ``A2-CR``, ``A2-CA``, ``A3-CR``, ``A3-CA``, ``OLA``, ``LCA`` or
        ``LCA-precision``.
    region : {"adaptive", "knn"}, default="adaptive"
        The region of competence: the validation rows within the adaptive radius, or the ``k`` nearest.
    k : int or None, default=7
        The size of a ``"knn"`` region, or the cap on an adaptive one. None lifts the cap.
    validation_fraction : float, default=0.25
        The proportion of rows held out for validation, unless ``fit`` is given some.
    scale : bool, default=True
        Standardise numeric inputs on the training rows before measuring distances.
    random_state : int, RandomState instance or None, default=1
        Seeds the held-out rows, and learners that have no seed of their own.
    positive_index : {0, 1}, default=1
        The positive class for the pool's learners, as in ``Classifier``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they are all text.
    members_ : list of Member
        The fitted pool. Each has a ``name`` and an ``estimator``.
    validation_rows_ : ndarray of shape (n_validation,)
        The positions of the validation rows in X, or in ``X_val`` if that was given.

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
        positive_index: int = 1,
    ) -> None:
        self.pool = pool
        self.method = method
        self.region = region
        self.k = k
        self.validation_fraction = validation_fraction
        self.scale = scale
        self.random_state = random_state
        self.positive_index = positive_index

    def member_learners(self) -> Sequence[Any]:
        """The entries of the pool."""
        return pool_entries(self.pool)

    def fit(
        self, X: Any, y: Any, *, groups: Any = None, X_val: Any = None, y_val: Any = None, **refused: Any
    ) -> Self:
        """Train the pool, and record how each learner does on the validation rows.

        Parameters
        ----------
        X : data frame or array-like of shape (n_samples, n_features)
            The inputs. A data frame may hold text, categories and missing values.
        y : array-like of shape (n_samples,)
            The class labels.
        groups : array-like of shape (n_samples,), optional
            Rows with the same value, such as one patient's, are held out together.
        X_val, y_val : array-like, optional
            Validation rows. With them, no row of X is held out.
        **refused
            Only to refuse ``sample_weight`` in words. Naming it would tell wrappers that it is taken.

        Returns
        -------
        self : DynamicSelector

        Raises
        ------
        InputError
            If the data or a parameter cannot be used.
        FitError
            If a learner of the pool fails.
        """
        if refused.pop("sample_weight", None) is not None:
            raise InputError(
                "DynamicSelector takes no case weights: its methods count the rows of a region. Leave "
                "sample_weight out, or weight the classes in the options of the pool's learners."
            )
        if refused:
            raise TypeError(f"DynamicSelector.fit() got an unexpected keyword argument {min(refused)!r}")
        method, seed = as_method(self.method), seed_of(self.random_state)
        check_region(self.region, self.k)
        inputs, outcome = self._training_table(X, y)
        training, units = Rows.of(X, inputs), group_codes(groups, outcome)
        # The held-out groups follow from the order of the rows, not from what the groups are called.
        units = None if units is None else pd.factorize(units)[0]
        pool = unfitted_pool(self.pool, seed)
        if self.positive_index == 0:
            for estimator in pool.values():
                make_first_class_positive(estimator)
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
        self.record_ = ValidationResults(
            truth, labels, CompetenceScores.of(truth, labels, probabilities), trained
        )
        self.finder_ = RegionFinder(self._points(validation), self.region, self.k)
        return self

    def predict(self, X: Any) -> Any:
        """The chosen learners' own labels, of shape (n_samples,)."""
        rows = Rows.of(X, self._new_table(X))
        if needs_predictions(self.method_) or quicker_to_ask_all(self.members_, len(self.record_.truth)):
            predicted = self._labels(rows)
            # Where all agree the choice cannot matter, so no region is searched for.
            labels = predicted[:, 0].copy()
            disputed = np.flatnonzero((predicted != labels[:, None]).any(axis=1))
            labels[disputed] = predicted[disputed, self._choose(rows.take(disputed), predicted[disputed])]
        else:
            labels = np.empty(len(rows.positions), dtype=int)
            for member, chosen in self._assignments(rows):
                labels[chosen.positions] = member.labels(chosen)
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        """The chosen learners' probabilities, of shape (n_samples, n_classes)."""
        rows = Rows.of(X, self._new_table(X))
        probabilities = np.empty((len(rows.positions), len(self.classes_)))
        for member, chosen in self._assignments(rows):
            probabilities[chosen.positions] = member.answer(chosen)[1]
        return probabilities

    def explain(self, X: Any) -> list[Explanation]:
        """For each row of X: its neighbours, who was removed, and which rule decided."""
        rows = Rows.of(X, self._new_table(X))
        names, points = [member.name for member in self.members_], self._points(rows)
        competence = Competence(self.record_, self.finder_.find(points), self._labels(rows))
        places = (self.validation_rows_, self.finder_.validation)
        return Explainer(self.method_, names, self.classes_, *places).explain(competence, points)

    def _assignments(self, rows: Rows) -> Iterator[tuple[Member, Rows]]:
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


def _hold_out(outcome: Ints, groups: Ints | None, fraction: float, seed: int) -> Bools:
    """Mark a stratified proportion of whole groups, but never the last of a class."""
    if not (isinstance(fraction, Real) and 0.05 <= fraction <= 0.95):
        raise InputError(f"validation_fraction must lie between 0.05 and 0.95, not {fraction!r}.")
    ratio = Fraction(float(fraction)).limit_denominator(20)
    folds = [fold for fold in stratified_folds(outcome, groups, ratio.denominator, seed) if len(fold)]
    rows = spare_last_of_class(np.concatenate(folds[: ratio.numerator]), outcome, groups)
    held = np.isin(np.arange(len(outcome)), rows)
    if not held.any():
        noun = "rows" if groups is None else "groups"
        raise InputError(f"There are too few {noun} to hold some out for validation. Give X_val and y_val.")
    return held
