"""Step one: the validation rows near each new row."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from bridge.arrays import Bools, Floats, Ints
from bridge.engines.preparation import ColumnTransform, learn_columns
from bridge.engines.records import Matrix, Spec
from bridge.errors import InputError
from bridge.learners.selection.neighbours import Neighbours, without_noise

# The usual region size in the literature on dynamic selection.
DEFAULT_SIZE = 7


@dataclass(frozen=True, eq=False)
class Regions:
    """Row ``i``'s region is ``members[starts[i]:starts[i + 1]]``, and is never empty.

    ``members`` are positions among the validation rows.
    """

    starts: Ints
    members: Ints

    @classmethod
    def of(cls, inside: Bools, candidates: Ints | None = None) -> "Regions":
        """From a mask over each row's ``candidates``, which by default are all validation rows."""
        members = np.nonzero(inside)[1] if candidates is None else candidates[inside]
        return cls(np.append(0, inside.sum(axis=1).cumsum()), members)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def count(self, marks: NDArray[Any]) -> Floats:
        """Sum ``marks`` (validation rows, ...) over each region: shape (rows, ...)."""
        shape = (len(self.sizes), len(marks))
        inside = csr_array((np.ones(len(self.members)), self.members, self.starts), shape=shape)
        totals: Floats = inside @ marks.reshape(len(marks), -1)
        return totals.reshape(-1, *marks.shape[1:])


def adaptive_radius(least: Floats, greatest: Floats) -> Floats:
    """The selection study's Equation 1: (R − r)/2 if R > 3r, else r."""
    return np.where(greatest > 3 * least, (greatest - least) / 2, least)


def distance_columns(training: Matrix, scaled: bool = True) -> list[ColumnTransform]:
    """How inputs become coordinates: imputed, standardised and coded as for any numeric learner."""
    columns = learn_columns(training, Spec("python", "", scaled=scaled))
    if not columns:
        raise InputError("Every input is constant in the training rows, so no row is nearer than another.")
    return columns


class RegionFinder:
    """Regions among the ``validation`` points (rows, columns), by Euclidean distance.

    ``"knn"`` takes the ``k`` nearest. ``"adaptive"`` takes those within the adaptive radius, boundary
    included, and of those the ``k`` nearest unless ``k`` is None. Earlier rows win ties for the last place.
    """

    def __init__(self, validation: Floats, kind: str = "adaptive", k: int | None = DEFAULT_SIZE) -> None:
        check_region(kind, k)
        self.validation, self.kind, self.k = validation, kind, k
        self._neighbours = None if k is None else Neighbours(validation, k)

    @property
    def batch(self) -> int:
        """How many rows' regions can be held at once in modest memory."""
        largest = len(self.validation) if self._neighbours is None else self._neighbours.k
        return max(1, min(20_000, 2**21 // largest))

    def find(self, points: Floats) -> Regions:
        points = np.ascontiguousarray(points)
        if self._neighbours is None:
            distances = without_noise(cdist(points, self.validation))
            return Regions.of(_within_radius(distances, distances.max(axis=1)))
        nearest, distances = self._neighbours.nearest(points)
        if self.kind == "knn":
            return Regions.of(np.ones(nearest.shape, dtype=bool), nearest)
        return Regions.of(_within_radius(distances, self._neighbours.farthest(points)), nearest)


def check_region(kind: str, k: int | None) -> None:
    if kind not in ("adaptive", "knn"):
        raise InputError(f"There is no region {kind!r}. Choose adaptive or knn.")
    if not ((isinstance(k, Integral) and k >= 1) or (k is None and kind == "adaptive")):
        raise InputError(f"k must be a whole number from 1, or None for an adaptive region, not {k!r}.")


def _within_radius(distances: Floats, greatest: Floats) -> Bools:
    radius = adaptive_radius(distances.min(axis=1), greatest)
    # A row on the boundary must not be lost to the rounding of the distances.
    return distances <= radius[:, None] * (1 + 1e-9)
