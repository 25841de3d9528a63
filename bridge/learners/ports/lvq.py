"""Learning vector quantisation (Kohonen 1990) at the defaults of R's class package, to start a mixture."""

import numpy as np
from scipy.spatial.distance import cdist

from bridge.arrays import Bools, Floats, Ints
from bridge.learners.ports.base import blocks
from bridge.learners.ports.r_random import RRandom

NEIGHBOURS = 5


def subclass_memberships(
    X: Floats, outcome: Ints, size: int, tries: int, random: RRandom
) -> tuple[Floats, Ints]:
    """The rows' 0/1 memberships (rows, subclasses), and each subclass's class.

    Of ``tries`` codebooks, the one with the fewest training errors is kept, and each row joins the
    nearest vector of its own class.
    """

    def errors(book: tuple[Floats, Ints]) -> int:
        return int((book[1][cdist(X, book[0], "sqeuclidean").argmin(axis=1)] != outcome).sum())

    votes = _neighbour_votes(X, outcome)
    codebook, labels = min((_codebook(X, outcome, votes, size, random) for _ in range(tries)), key=errors)
    nearest = np.where(outcome[:, None] == labels, cdist(X, codebook, "sqeuclidean"), np.inf).argmin(axis=1)
    used, subclass = np.unique(nearest, return_inverse=True)
    return np.eye(len(used))[subclass], labels[used]


def _codebook(X: Floats, outcome: Ints, votes: Floats, size: int, random: RRandom) -> tuple[Floats, Ints]:
    """Trained vectors and their classes. A class that was given none gets its mean."""
    chosen = _first_codebook(outcome, _winners(votes, random) == outcome, size, random)
    codebook, labels = X[chosen], outcome[chosen]
    if len(chosen) > 1:
        _olvq1(X, outcome, codebook, labels, random)
        _lvq3(X, outcome, codebook, labels, random)
    absent = np.setdiff1d(outcome, labels)
    means = [X[outcome == code].mean(axis=0) for code in absent]
    return np.vstack([codebook, *means]), np.append(labels, absent)


def _neighbour_votes(X: Floats, outcome: Ints) -> Floats:
    """The classes of each row's nearest other rows. Those as near as the last, to 1e-4, vote too."""
    members, votes = np.eye(outcome.max() + 1)[outcome], []
    last = min(NEIGHBOURS, len(X) - 1) - 1
    for part in blocks(len(X), len(X)):
        distances = cdist(X[part], X, "sqeuclidean")
        np.fill_diagonal(distances[:, part], np.inf)
        reach = np.partition(distances, last, axis=1)[:, [last]] * (1 + 1e-4)
        votes.append((distances <= reach) @ members)
    return np.concatenate(votes)


def _winners(votes: Floats, random: RRandom) -> Ints:
    """Each row's class of most votes. Ties are settled by a draw as they arise, as R's stream requires."""
    winners = np.zeros(len(votes), dtype=int)
    for row, counts in enumerate(votes.tolist()):
        most, tied = 0.0, 1
        for code, count in enumerate(counts):
            if count > most:
                winners[row], most, tied = code, count, 1
            elif count == most:
                tied += 1
                if tied * random.uniform() < 1:
                    winners[row] = code
    return winners


def _first_codebook(outcome: Ints, typical: Bools, size: int, random: RRandom) -> Ints:
    """Rows that their neighbours classify rightly, in proportion to the classes."""
    chosen = []
    for code, count in enumerate(np.bincount(outcome)):
        rows = np.flatnonzero(typical & (outcome == code))
        wanted = min(len(rows), round(size * (count / len(outcome))))
        chosen.append(rows[random.without_replacement(len(rows), wanted)] if len(rows) > 1 else rows)
    return np.concatenate(chosen)


def _olvq1(X: Floats, outcome: Ints, codebook: Floats, labels: Ints, random: RRandom) -> None:
    """Move the nearest vector towards a row of its class or away from another, each at its own rate."""
    rates = np.full(len(codebook), 0.3)
    for row in random.with_replacement(len(X), 40 * len(codebook)):
        differences = X[row] - codebook
        nearest = (differences**2).sum(axis=1).argmin()
        step = rates[nearest] if labels[nearest] == outcome[row] else -rates[nearest]
        codebook[nearest] += step * differences[nearest]
        rates[nearest] = min(0.3, rates[nearest] / (1 + step))


def _lvq3(X: Floats, outcome: Ints, codebook: Floats, labels: Ints, random: RRandom) -> None:
    """Move the two nearest vectors if the row lies near their border, or if both have its class."""
    steps, window = 100 * len(codebook), 0.3
    for step, row in enumerate(random.with_replacement(len(X), steps)):
        differences = X[row] - codebook
        distances = (differences**2).sum(axis=1)
        two = distances.argsort(kind="stable")[:2]
        right = labels[two] == outcome[row]
        rate = 0.03 * (steps - step) / steps
        if right.all():
            codebook[two] += 0.1 * rate * differences[two]
        elif right.any() and distances[two[0]] > distances[two[1]] * (1 - window) / (1 + window):
            codebook[two] += np.where(right, rate, -rate)[:, None] * differences[two]
