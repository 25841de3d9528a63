"""A seeded case, and the script that records DESlib's answers to it:

python benchmarks/deslib_environment.py tests/selection/deslib_reference.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

ANSWERS = Path(__file__).with_name("deslib_answers.csv")
SETTINGS = [(method, classes, k) for method in ("OLA", "LCA") for classes in (2, 4) for k in (2, 7)]


class Linear(ClassifierMixin, BaseEstimator):
    """A fixed rule, which no release of scikit-learn can change."""

    def __init__(self, weights):
        self.weights = weights

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return (np.asarray(X) @ self.weights).argmax(axis=1)


def case(classes):
    """A fitted pool of five, the validation rows with their classes, and 200 new rows."""
    random = np.random.RandomState(classes)  # Its stream is frozen.
    X, weights = random.normal(size=(500, 4)), random.normal(size=(4, classes))
    y = (X @ weights + random.normal(scale=0.5, size=(500, classes))).argmax(axis=1)
    pool = [Linear(weights + random.normal(size=weights.shape)).fit(X, y) for _ in range(5)]
    return pool, X[:300], y[:300], X[300:]


if __name__ == "__main__":
    from deslib import dcs

    answers = {}
    for method, classes, k in SETTINGS:
        pool, X, y, new = case(classes)
        answers[f"{method}-{classes}-{k}"] = getattr(dcs, method)(pool, k=k).fit(X, y).predict(new)
    pd.DataFrame(answers).to_csv(ANSWERS, index=False)
