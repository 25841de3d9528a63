"""What the ports share: input checks, and the step from probabilities to labels."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bridge.arrays import Floats, Ints
from bridge.errors import InputError


class Port(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of numeric rows. As in clinbridge's engines, constant columns are left out.

    A port writes ``_fit``, which gets each row's position in ``classes_``, and ``_probabilities``.
    """

    takes_missing: ClassVar[bool] = False
    labels_follow_scores: ClassVar[bool] = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_missing
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Train on X (rows, columns) and y (rows,)."""
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=self._finite)
        check_classification_targets(y)
        self.classes_, outcome = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds one class only. A classifier needs at least two.")
        self.varying_ = np.flatnonzero(np.fmin.reduce(X) < np.fmax.reduce(X))
        if not len(self.varying_):
            raise InputError("Every column of X is constant. A classifier needs one that varies.")
        self._fit(X[:, self.varying_], outcome)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities of ``classes_``, shape (rows, classes)."""
        return self._probabilities(self._rows(X))

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row, the first on a tie."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def _finite(self) -> bool | str:
        return "allow-nan" if self.takes_missing else True

    def _rows(self, X: Any) -> Floats:
        check_is_fitted(self)
        rows: Floats = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=self._finite)
        return rows[:, self.varying_]

    def _indicators(self, outcome: Ints) -> Floats:
        return np.eye(len(self.classes_))[outcome]

    def _fit(self, X: Floats, outcome: Ints) -> None:
        raise NotImplementedError

    def _probabilities(self, X: Floats) -> Floats:
        raise NotImplementedError


def proportions(weights: Floats) -> Floats:
    """Weights scaled to sum to 1 along the last axis."""
    scaled: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return scaled


def blocks(rows: int, width: int) -> list[slice]:
    """Slices of the rows, each small enough that a table of ``width`` columns takes 8 MB."""
    step = max(1, 2**20 // width)
    return [slice(start, start + step) for start in range(0, rows, step)]
