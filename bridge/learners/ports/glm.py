"""H2O's binomial GLM at its defaults: the elastic net of Zou and Hastie (2005)."""

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import ElasticNet
from sklearn.utils import Tags

from bridge.arrays import Floats, Ints
from bridge.errors import InputError
from bridge.learners.ports.base import Port

MAX_ITERATIONS = 50


class ElasticNetGLM(Port):
    """A port of H2O's GLM for two classes. Columns are standardised and missing values become means.

    Parameters
    ----------
    alpha
        The lasso's proportion of the penalty, above 0.
    penalty
        H2O's ``lambda``. By default a fraction of the least that leaves no coefficient: a thousandth
        if there are at least 16 rows for each coefficient, the intercept included, and otherwise a tenth.
    beta_epsilon, objective_epsilon
        Reweighted least squares ends when no coefficient moves by more than the first, or the objective
        falls by less than the second as a proportion of itself.
    """

    takes_missing = True

    def __init__(
        self,
        alpha: float = 0.5,
        penalty: float | None = None,
        beta_epsilon: float = 1e-4,
        objective_epsilon: float = 1e-4,
    ) -> None:
        self.alpha = alpha
        self.penalty = penalty
        self.beta_epsilon = beta_epsilon
        self.objective_epsilon = objective_epsilon

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _fit(self, X: Floats, outcome: Ints) -> None:
        if len(self.classes_) > 2:
            raise InputError(f"Only binary classification is supported. y has {len(self.classes_)} classes.")
        if not 0 < self.alpha <= 1:
            raise InputError(f"alpha must be above 0 and at most 1, and is {self.alpha}.")
        self.mean_, self.scale_ = np.nanmean(X, axis=0), np.nanstd(X, axis=0, ddof=1)
        X = self._design(X)
        greatest = np.abs((outcome - outcome.mean()) @ X).max() / len(X) / self.alpha
        fraction = 1e-3 if len(X) >= 16 * X.shape[1] else 1e-1
        self.penalty_ = fraction * greatest if self.penalty is None else self.penalty
        self.beta_ = np.append(np.zeros(X.shape[1] - 1), logit(outcome.mean()))
        for _ in range(MAX_ITERATIONS):
            before, step = self._objective(X, outcome, self.beta_), self._newton(X, outcome) - self.beta_
            while (after := self._objective(X, outcome, self.beta_ + step)) > before:
                step /= 2
            self.beta_ += step
            if np.abs(step).max() < self.beta_epsilon or before - after < self.objective_epsilon * before:
                break

    def _probabilities(self, X: Floats) -> Floats:
        return expit(np.outer(self._design(X) @ self.beta_, [-1, 1]))

    def _design(self, X: Floats) -> Floats:
        return np.column_stack([np.nan_to_num((X - self.mean_) / self.scale_), np.ones(len(X))])

    def _objective(self, X: Floats, outcome: Ints, beta: Floats) -> float:
        size = self.alpha * np.abs(beta[:-1]).sum() + (1 - self.alpha) / 2 * beta[:-1] @ beta[:-1]
        return float(np.logaddexp(0, (1 - 2 * outcome) * (X @ beta)).mean() + self.penalty_ * size)

    def _newton(self, X: Floats, outcome: Ints) -> Floats:
        """The coefficients that minimise the penalised quadratic approximation at ``beta_``."""
        linear = X @ self.beta_
        fitted = expit(linear)
        weights = np.maximum(fitted * (1 - fitted), 1e-6)
        solver = ElasticNet(
            self.penalty_ / weights.mean(), l1_ratio=self.alpha, precompute=True, tol=1e-9, max_iter=100_000
        )
        solver.fit(X[:, :-1], linear + (outcome - fitted) / weights, weights)
        return np.append(solver.coef_, solver.intercept_)
