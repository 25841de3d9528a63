"""Ports with one known fault each."""

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


class SwappedColumns(LinearDiscriminantAnalysis):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


class Squared(LinearDiscriminantAnalysis):
    """It ranks the rows as LDA does, and so has the same AUC."""

    def predict_proba(self, X):
        squares = super().predict_proba(X) ** 2
        return squares / squares.sum(axis=1, keepdims=True)


class TwoClassesOnly(LinearDiscriminantAnalysis):
    def fit(self, X, y):
        if len(set(y)) > 2:
            raise ValueError("too many classes")
        return super().fit(X, y)


class FailsWithSomeSeeds(LinearDiscriminantAnalysis):
    def __init__(self, random_state=None):
        super().__init__()
        self.random_state = random_state

    def fit(self, X, y):
        if self.random_state % 2:
            raise ValueError("an odd seed")
        return super().fit(X, y)


class OtherLabel(LinearDiscriminantAnalysis):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmin(axis=1)]
