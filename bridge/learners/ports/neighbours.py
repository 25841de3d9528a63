"""Weka's IBk (Aha, Kibler and Albert 1991)."""

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.errors import InputError
from bridge.learners.ports.base import Port, blocks, proportions


class NearestNeighbours(Port):
    """A port of Weka's IBk with Euclidean distance. Rows as near as the k-th all vote.

    Parameters
    ----------
    k
        The number of neighbours.
    normalise
        Scale columns to [0, 1]. As in Weka, each row to be predicted widens the ranges for itself and
        for the rows after it in the same call, so an answer can depend on the rows before it.
    """

    takes_missing = True

    def __init__(self, k: int = 1, normalise: bool = True) -> None:
        self.k = k
        self.normalise = normalise

    def _fit(self, X: Floats, outcome: Ints) -> None:
        if self.k < 1:
            raise InputError(f"k must be at least 1, and is {self.k}.")
        self.rows_, self.members_ = X, self._indicators(outcome)

    def _probabilities(self, X: Floats) -> Floats:
        low = np.fmin(np.fmin.accumulate(X), np.nanmin(self.rows_, axis=0))
        high = np.fmax(np.fmax.accumulate(X), np.nanmax(self.rows_, axis=0))
        last, votes = min(self.k, len(self.rows_)) - 1, []
        for part in blocks(len(X), 8 * len(self.rows_)):
            distances = self._squared_distances(X[part], low[part], high[part])
            reach = np.partition(distances, last, axis=1)[:, [last]]
            votes.append((distances <= reach) @ self.members_)
        return proportions(np.concatenate(votes) + 1 / len(self.rows_))

    def _squared_distances(self, X: Floats, low: Floats, high: Floats) -> Floats:
        """Summed column by column, as Weka sums them: rounding decides which rows tie."""
        total = np.zeros((len(X), len(self.rows_)))
        for column, stored in enumerate(self.rows_.T):
            asked, least, most = X[:, [column]], low[:, [column]], high[:, [column]]
            if self.normalise:
                asked, stored = (asked - least) / (most - least), (stored - least) / (most - least)
                least, most = np.zeros_like(least), np.ones_like(most)
            differences = asked - stored
            if (missing := np.isnan(differences)).any():
                # A missing value lies as far from the other as the range allows.
                known = np.fmax(asked, stored)
                farthest = np.where(np.isnan(known), most - least, np.maximum(most - known, known - least))
                differences = np.where(missing, farthest, differences)
            total += differences**2
        return total
