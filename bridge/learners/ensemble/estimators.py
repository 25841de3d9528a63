"""The recommended model, and two of its members as learners of their own."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_consistent_length
from threadpoolctl import threadpool_limits

from bridge.arrays import Floats
from bridge.data.dataset import as_numbers
from bridge.learners.ensemble.blend import as_pipeline, fit_blend
from bridge.learners.ensemble.members import boosting, fit_members, logistic
from bridge.learners.ensemble.tuning import Training
from bridge.learners.estimator import TableClassifier, seed_of


class SelfTuning(TableClassifier):
    """A learner that makes its choices on inner splits of the training rows.

    Attributes
    ----------
    pipeline_
        The fitted model, in scikit-learn's own classes. It takes numbers and level codes.
    """

    def __init__(self, *, random_state: Any = 1) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on X (rows, columns) and y (rows,). No inner split parts the rows of one group."""
        inputs, outcome = self._training_table(X, y)
        check_consistent_length(outcome, groups)
        categorical = [position for position, levels in enumerate(self.levels_) if levels]
        codes = None if groups is None else np.unique(groups, return_inverse=True)[1]
        training = Training(as_numbers(inputs), categorical, outcome, codes, seed_of(self.random_state))
        # One thread gives the same model on any number of cores. Iterations are capped on purpose.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.pipeline_ = self._fit(training)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities, shape (rows, classes)."""
        values = as_numbers(self._new_table(X))
        with threadpool_limits(1):
            return np.asarray(self.pipeline_.predict_proba(values), dtype=float)

    def predict(self, X: Any) -> Any:
        """The likeliest classes, shape (rows,)."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _fit(self, training: Training) -> Any:
        raise NotImplementedError


class TunedLogistic(SelfTuning):
    """Ridge logistic regression, its penalty chosen by held-out log loss."""

    def _fit(self, training: Training) -> Any:
        return logistic(training).estimator


class TunedBoosting(SelfTuning):
    """Histogram gradient boosting, its number of rounds chosen by held-out log loss."""

    def _fit(self, training: Training) -> Any:
        return boosting(training).estimator


class Ensemble(SelfTuning):
    """A calibrated blend of diverse learners. It takes categories, missing values and several classes.

    Attributes
    ----------
    weights_
        Each member's weight on the log-odds scale, by name.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> Ensemble().fit(X, y).predict(X[:2]).tolist()
    [0, 0]
    """

    def _fit(self, training: Training) -> Any:
        training = replace(training, refit=not training.large)
        members = fit_members(training)
        held_out = np.array([member.held_out for member in members.values()])
        blend = fit_blend(held_out, training)
        self.weights_ = pd.Series(blend.weights, index=list(members))
        return as_pipeline(members, blend, training)
