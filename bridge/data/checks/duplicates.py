"""Rows that repeat another, exactly or nearly, in a table that does not say whose they are."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.data.checks.profile import Profile, Ranks
from bridge.data.findings import Question

# Rows are compared within blocks of similar rows, so that the time grows no faster than the table.
BLOCK_ROWS = 2500
# A patient may have up to this many rows. The neighbours beyond them show the table's structure.
_NEAREST = 20
_TRIED_ROWS = 400


def exact_duplicates(profile: Profile) -> tuple[Ints, Ints]:
    """Rows that equal an earlier one, and those earlier rows, unless chance can explain them."""
    codes = profile.hashes
    repeated = np.flatnonzero(
        [] if np.diff(np.sort(codes)).all() else pd.Series(codes).duplicated(keep=False)
    )
    copies, originals = linked(repeated, codes[repeated])
    if not len(copies):
        return copies, originals
    # The expected number of other rows equal to a duplicate, were the columns independent.
    sample = copies[np.argsort(profile.hashes[copies])[:: len(copies) // 1000 + 1]]
    expected = np.full(len(sample), float(len(codes)))
    for values in profile.columns.values():
        levels = pd.factorize(values, use_na_sentinel=False)[0]
        expected *= (np.bincount(levels)[levels[sample]] - 1) / len(codes)
    return (copies, originals) if np.median(expected) <= 0.01 else (copies[:0], originals[:0])


def near_duplicates(profile: Profile) -> tuple[Ints, Ints]:
    """Pairs of rows that are much closer than the table's structure explains, if it has many such."""
    none = np.arange(0), np.arange(0)
    if len(profile.sorted_samples) < 2 or len(profile.order) < 3 * _NEAREST:
        return none
    if not _has_near_duplicates(profile):
        return none
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    pairs = []
    for block in _blocks(profile, profile.order):
        closeness = _closeness(profile.ranks(block), len(block))
        neighbours, isolation = _isolation(closeness, len(profile.order))
        # Rows are joined down to the closeness of a typical row's nearest stranger. Average linkage keeps
        # one stray link from chaining patients together.
        strangers = neighbours[np.arange(len(block)), isolation.argmax(axis=1) + 1]
        level = np.median(closeness[np.arange(len(block)), strangers])
        tree = linkage(squareform(closeness.max() - closeness, checks=False), "average")
        clusters = fcluster(tree, closeness.max() - level, "distance")
        # The rows of one patient are right or wrong together, which spreads z by this factor.
        spread = (len(block) / clusters.max()) ** 0.5
        while (z := _still_alike(closeness, clusters, profile.outcome[block])) > 1:
            if clusters.max() <= max(60, len(block) / 15):
                if z < 3 * spread:
                    break
                raise Question(
                    "Many rows are far closer to others than the table's structure explains, as one "
                    "patient's visits would be, but the patients cannot be told apart. Such rows would "
                    "flatter every learner. Add the patients' ID and name it in --group or, if every row "
                    "is another patient, give --group none."
                )
            clusters = fcluster(tree, clusters.max() * 2 // 3, "maxclust")
        pairs.append(linked(block, clusters))
    first, second = np.hstack(pairs)
    return first, second


def linked(rows: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """Each of ``rows`` whose code an earlier one has, and the first with that code."""
    _, first, code = np.unique(codes, return_index=True, return_inverse=True)
    later = first[code] != np.arange(len(rows))
    return rows[later], rows[first[code][later]]


def _has_near_duplicates(profile: Profile) -> bool:
    """Whether many rows stand with a few others apart from the rest, or the nearest row tells the outcome
    far better than the next few do."""
    block = next(_blocks(profile, profile.order))
    neighbours, isolation = _isolation(
        _closeness(profile.ranks(block), min(_TRIED_ROWS, len(block))), len(profile.order)
    )
    tried, outcome = len(neighbours), profile.outcome[block]
    # In tables of independent rows this proportion is up to 0.03.
    if np.mean(isolation.max(axis=1) > 6) > 0.05 + 0.6 / tried**0.5:
        return True
    z, ratio = _advantage(outcome[neighbours], outcome[:tried], len(block))
    return z > 4 and ratio < 0.75


def _advantage(neighbours: Ints, outcome: Ints, n_rows: int) -> tuple[float, float]:
    """The z and the ratio of errors by which the nearest neighbour's class beats the vote of farther ones.

    Where the inputs really tell the outcome, the vote does at least as well.
    """
    # Beyond one patient's rows, but in a small table no farther than a real pattern may reach.
    start = int(np.clip(n_rows // 55, 3, 8))
    votes = np.stack(
        [(neighbours[:, start : 2 * start + 3] == code).sum(axis=1) for code in range(neighbours.max() + 1)]
    )
    nearest, vote = np.sum(neighbours[:, 0] != outcome), np.sum(votes.argmax(axis=0) != outcome)
    spread = np.sqrt(max(1, vote * (1 - vote / len(outcome))))
    return float((vote - nearest) / spread), float(nearest / max(1, vote))


def _still_alike(closeness: Floats, clusters: Ints, outcome: Ints) -> float:
    """That z for the neighbours in other clusters."""
    apart = np.where(clusters[:, None] == clusters, -1, closeness)
    return _advantage(outcome[np.argsort(-apart, axis=1)[:, :_NEAREST]], outcome, len(outcome))[0]


def _blocks(profile: Profile, rows: Ints, turn: int = 0) -> Iterator[Ints]:
    """Halve the rows at one column's median after another."""
    if len(rows) <= BLOCK_ROWS:
        yield rows
        return
    names = list(profile.sorted_samples)[:6]
    values = profile.columns[names[turn % len(names)]][rows]
    lower = np.zeros(len(rows), dtype=bool)
    lower[np.argpartition(values, len(rows) // 2)[: len(rows) // 2]] = True
    yield from _blocks(profile, rows[lower], turn + 1)
    yield from _blocks(profile, rows[~lower], turn + 1)


def _isolation(closeness: Floats, n_rows: int) -> tuple[Ints, Floats]:
    """The nearest rows to each, and how far the first 1, 2, ... stand from the next.

    Where rows are independent draws from any smooth distribution, the k-th step in closeness times k is
    exponential. Its mean, which correlated columns raise, is taken from the farther neighbours.
    """
    nearest = np.argpartition(-closeness, 2 * _NEAREST, axis=1)[:, : 2 * _NEAREST + 1]
    nearest = np.take_along_axis(
        nearest, np.argsort(-np.take_along_axis(closeness, nearest, 1), kind="stable"), 1
    )
    ordered = np.take_along_axis(closeness, nearest, 1)
    steps = -np.diff(ordered, axis=1) * np.arange(1, 2 * _NEAREST + 1)
    usual = np.maximum(
        steps[:, _NEAREST:].mean(axis=1, keepdims=True), max(1, np.median(steps[:, _NEAREST:].mean(axis=1)))
    )
    # Nor do rows count as close if one would expect as close a row among so many.
    return nearest[:, : _NEAREST + 1], np.where(
        ordered[:, :_NEAREST] > np.log(n_rows), steps[:, :_NEAREST] / usual, 0
    )


def _closeness(ranks: Ranks, tried: int) -> Floats:
    """Shape (tried, rows): the sum over columns of -log(the proportion of values between the two rows')."""
    total = np.zeros((tried, len(ranks.below)), dtype=np.float32)
    # A missing value could be anywhere.
    below, up_to = np.nan_to_num(ranks.below.T, nan=0), np.nan_to_num(ranks.up_to.T, nan=1)
    for low, high, nominal in zip(below, up_to, ranks.nominal, strict=True):
        between = np.maximum(high[:tried, None], high) - np.minimum(low[:tried, None], low)
        if nominal:
            between[low[:tried, None] != low] = 1
        total -= np.log(between, out=between)
    total[np.arange(tried), np.arange(tried)] = -1
    return total
