"""scikit-learn's estimators with one of R's conventions that no setting gives.

``crosscheck --explain`` prints these classes for pasting, so each uses nothing else of this package.
"""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.validation import validate_data


class IRLSLogisticRegression(LogisticRegression):  # type: ignore[misc]
    """Unpenalised, by reweighted least squares with the start and the stopping rule of R's glm."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, event = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError("glm takes two classes.")
        design = np.column_stack([np.ones(len(X)), X])
        sizes = np.linalg.norm(design, axis=0).clip(1e-300)
        log_odds, deviance = np.log(3) * (2 * event - 1), 2 * len(X) * np.log(4 / 3)
        risk, tiny = expit(log_odds), np.finfo(float).eps
        for _ in range(25):
            slope = np.where(abs(log_odds) > 30, tiny, expit(log_odds) * expit(-log_odds))
            weight = slope / np.sqrt(risk * (1 - risk))
            working = log_odds + (event - risk) / slope
            beta = np.linalg.lstsq(design / sizes * weight[:, None], working * weight)[0] / sizes
            log_odds = design @ beta
            risk = np.select([log_odds > 30, log_odds < -30], [1 - tiny, tiny], expit(log_odds))
            last, deviance = deviance, -2 * np.log(np.where(event, risk, 1 - risk)).sum()
            if abs(deviance - last) < 1e-8 * (deviance + 0.1):
                break
        self.intercept_, self.coef_ = beta[:1], beta[None, 1:]
        return self


class UnbiasedLDA(LinearDiscriminantAnalysis):  # type: ignore[misc]
    """Divides the pooled covariance by rows less classes, as R's lda does."""

    def fit(self, X: Any, y: Any) -> Self:
        super().fit(X, y)
        factor, prior = 1 - len(self.classes_) / len(y), np.log(self.priors_)
        prior = np.diff(prior) if len(prior) == 2 else prior
        self.coef_ *= factor
        self.intercept_ += (factor - 1) * (self.intercept_ - prior)
        return self


class VotingForest(RandomForestClassifier):  # type: ignore[misc]
    """A class's probability is its proportion of the trees' votes, as in R's randomForest."""

    def predict_proba(self, X: Any) -> Any:
        X = validate_data(self, X, reset=False, dtype=np.float32)
        votes = np.zeros((len(X), len(self.classes_)))
        for tree in self.estimators_:
            leaf = tree.predict_proba(X, check_input=False)
            winners = leaf == leaf.max(axis=1, keepdims=True)
            votes += winners / winners.sum(axis=1, keepdims=True)
        return votes / len(self.estimators_)


class LevelsByRisk(TargetEncoder):  # type: ignore[misc]
    """Orders levels by their proportion of events, so that a tree can split them into any useful subsets."""

    def fit_transform(self, X: Any, y: Any) -> Any:
        return self.fit(X, y).transform(X)
