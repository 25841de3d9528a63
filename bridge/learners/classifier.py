"""Any catalogue learner as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from bridge.arrays import Floats
from bridge.engines import client
from bridge.engines.records import Options, Prediction, TrainingData
from bridge.errors import InputError
from bridge.learners.catalogue.lookup import resolve
from bridge.learners.encoding import encode
from bridge.learners.estimator import TableClassifier, seed_of
from bridge.learners.learner import Learner, as_protocol


class Classifier(TableClassifier):
    """A learner of R, Weka, H2O or Python, run by its own runtime.

    Parameters
    ----------
    learner
        A catalogue id, or an ``mlr:``, ``weka:`` or ``py:`` name.
    options
        A dict, or for Weka a command line.
    protocol
        ``"sound"`` imputes, codes and scales as the learner needs. ``"paper"`` does none of that.
    random_state
        The seed that the runtime gets.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> Classifier("J48", options="-C 0.1").fit(X, y).predict(X[:2]).tolist()
    [0, 0]
    """

    def __init__(
        self,
        learner: str | Learner = "LDA",
        *,
        options: Options | None = None,
        protocol: str = "sound",
        random_state: Any = 1,
    ) -> None:
        self.learner = learner
        self.options = options
        self.protocol = protocol
        self.random_state = random_state

    def as_learner(self) -> Learner:
        """The catalogue row with these options, for use in a study."""
        return resolve(self.learner, self.options)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on X (rows, columns) and y (rows,). Learners that split their rows respect ``groups``."""
        inputs, outcome = self._training_table(X, y)
        self.learner_, self.protocol_ = self.as_learner(), as_protocol(self.protocol)
        codes = None if groups is None else np.unique(groups, return_inverse=True)[1]
        table = TrainingData(encode(inputs, self.protocol_), outcome, len(self.classes_), codes)
        spec = self.learner_.spec_for(self.protocol_, self.classes_, inputs)
        self.model_ = client.fit(spec, table, seed_of(self.random_state))
        return self

    def answer(self, X: Any) -> Prediction:
        """The learner's own scores and labels (positions in ``classes_``), in one call to its runtime."""
        inputs = self._new_table(X)
        prediction = self.model_.predict(encode(inputs, self.protocol_))
        if lost := len(inputs) - len(prediction.rows):
            raise InputError(
                f"{self.learner_.id} cannot predict rows with missing values under the paper protocol, "
                f"and X has {lost}. Leave them out, or use protocol='sound'."
            )
        return prediction

    def predict(self, X: Any) -> Any:
        """The learner's own labels, shape (rows,)."""
        labels = self.answer(X).labels
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        """The scores, shape (rows, classes), scaled to sum to 1 in each row."""
        return self.answer(X).probabilities
