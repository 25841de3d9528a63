"""Linear and mixture discriminant analysis, as in R's MASS and mda."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from bridge.arrays import Floats, Ints
from bridge.errors import InputError
from bridge.learners.ports.base import Port, proportions
from bridge.learners.ports.lvq import subclass_memberships
from bridge.learners.ports.r_random import RRandom


class LinearDiscriminant(Port):
    """A port of ``MASS::lda``, whose pooled covariance divides by rows less classes.

    Parameters
    ----------
    tol
        A column whose spread within classes is below this is refused, and a direction in which the
        standardised columns spread less than this is left out.
    """

    def __init__(self, tol: float = 1e-4) -> None:
        self.tol = tol

    def _fit(self, X: Floats, outcome: Ints) -> None:
        members = self._indicators(outcome)
        self.priors_, self.mean_ = members.mean(axis=0), X.mean(axis=0)
        centroids = proportions(members.T) @ (X - self.mean_)
        residuals = X - self.mean_ - centroids[outcome]
        scale = residuals.std(axis=0, ddof=1)
        if (flat := self.varying_[scale < self.tol]).size:
            raise InputError(f"Column {flat[0]} is constant within classes. Leave it out, or rescale it.")
        within = residuals / scale / np.sqrt(len(X) - len(centroids))
        _, spreads, axes = np.linalg.svd(within, full_matrices=False)
        kept = spreads > self.tol
        self.scalings_ = axes[kept].T / spreads[kept] / scale[:, None]
        self.centroids_ = centroids @ self.scalings_

    def _probabilities(self, X: Floats) -> Floats:
        sphered = (X - self.mean_) @ self.scalings_
        return softmax(_log_odds(sphered, self.centroids_, self.priors_), axis=1)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Normal subclasses that ``scalings`` make spherical. ``owners`` gives each one's class."""

    scalings: Floats
    centroids: Floats
    priors: Floats
    owners: Ints

    def log_odds(self, rows: Floats) -> Floats:
        return _log_odds(rows @ self.scalings, self.centroids, self.priors)


class MixtureDiscriminant(Port):
    """A port of ``mda::mda`` (Hastie and Tibshirani 1996), started from LVQ codebooks as mlr starts it.

    Parameters
    ----------
    subclasses
        The mean number for a class. They are shared out in proportion to the classes' sizes.
    iterations
        EM steps.
    tries
        LVQ starts, of which the one with the fewest training errors is kept.
    random_state
        An integer draws the same starts as that seed does in R.
    """

    def __init__(
        self, subclasses: int = 3, iterations: int = 5, tries: int = 5, random_state: Any = None
    ) -> None:
        self.subclasses = subclasses
        self.iterations = iterations
        self.tries = tries
        self.random_state = random_state

    def _fit(self, X: Floats, outcome: Ints) -> None:
        self.mean_, scale = X.mean(axis=0), X.std(axis=0)
        _, spreads, axes = np.linalg.svd((X - self.mean_) / scale / np.sqrt(len(X)), full_matrices=False)
        kept = spreads > 1e-7
        self.sphering_ = axes[kept].T / spreads[kept] / scale[:, None]
        rows = (X - self.mean_) @ self.sphering_
        size = self.subclasses * len(self.classes_)
        start = subclass_memberships(X, outcome, size, self.tries, RRandom(self.random_state))
        self.mixture_ = _climb(rows, outcome, *start, self.iterations)

    def _probabilities(self, X: Floats) -> Floats:
        odds = self.mixture_.log_odds((X - self.mean_) @ self.sphering_)
        return proportions(softmax(odds, axis=1) @ self._indicators(self.mixture_.owners))


def _climb(rows: Floats, outcome: Ints, memberships: Floats, owners: Ints, steps: int) -> Mixture:
    """EM steps on rows whose covariance is the identity."""
    mixture = _maximise(rows, memberships, owners)
    for _ in range(steps - 1):
        own = outcome[:, None] == mixture.owners
        memberships = softmax(np.where(own, mixture.log_odds(rows), -np.inf), axis=1)
        mixture = _maximise(rows, memberships, mixture.owners)
    return mixture


def _maximise(rows: Floats, memberships: Floats, owners: Ints) -> Mixture:
    """The total covariance is the identity, so the pooled one is that less the centroids' covariance."""
    held = memberships.any(axis=0)
    priors = memberships[:, held].mean(axis=0)
    centroids = proportions(memberships[:, held].T) @ rows
    _, roots, axes = np.linalg.svd(np.sqrt(priors)[:, None] * centroids, full_matrices=False)
    scalings = axes.T / np.sqrt(np.maximum(1 - roots**2, 100 * np.finfo(float).eps))
    return Mixture(scalings, centroids @ scalings, priors, owners[held])


def _log_odds(sphered: Floats, centroids: Floats, priors: Floats) -> Floats:
    odds: Floats = sphered @ centroids.T - (centroids**2).sum(axis=1) / 2 + np.log(priors)
    return odds
