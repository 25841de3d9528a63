"""Sums of binary trees: forests, and boosting by any library that splits at thresholds or by levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bridge.arrays import Bools, Floats, Ints

# Pairs of a row and a tree that are walked at a time: few enough to stay in the processor's cache.
PAIRS = 2**15
# Levels walked between two looks at which pairs have reached a leaf.
STRIDE = 3


@dataclass(frozen=True, eq=False)
class Nodes:
    """Trees as libraries give them: arrays with an entry for each node, in any order.

    ``left`` and ``right`` are the children's positions. ``left`` is not positive at a leaf, where
    ``value`` (nodes, outputs) counts. A row goes right if its value in ``column`` is above ``threshold``.
    """

    left: Ints
    right: Ints
    column: Ints
    threshold: Floats
    value: Floats


@dataclass(frozen=True, eq=False)
class TreeSum:
    """The sum over trees of the leaf that a row reaches. The rows have no missing values.

    Nodes are listed level by level, the roots of all trees first. The children of the k-th split are
    therefore at ``count + 2k`` and the place after it, and need not be stored.

    Attributes
    ----------
    count : int
        The number of trees.
    columns : ndarray of shape (nodes,)
        The column of each split, and -1 at a leaf.
    thresholds : ndarray of shape (splits,)
        A row goes right if it is above this, when rounded to this array's precision.
    leaves : ndarray of shape (leaves, outputs)
    """

    count: int
    columns: Ints
    thresholds: Floats
    leaves: Floats

    @classmethod
    def of(cls, trees: Sequence[Nodes], precision: type[np.floating] = np.float64) -> "TreeSum":
        """Join trees whose roots are their first nodes, and that compare rows in this ``precision``."""
        sizes = np.array([len(tree.left) for tree in trees])
        roots = sizes.cumsum() - sizes
        children = np.vstack([np.column_stack([tree.left, tree.right]) for tree in trees]).astype(int)
        splits = children[:, 0] > 0
        children += np.repeat(roots, sizes)[:, None]
        levels = [roots]
        while len(level := children[levels[-1][splits[levels[-1]]]].ravel()):
            levels.append(level)
        order = np.concatenate(levels)
        splits = splits[order]
        columns = np.where(splits, np.concatenate([tree.column for tree in trees]).astype(int)[order], -1)
        exact = np.concatenate([tree.threshold for tree in trees])[order[splits]]
        # Rounded down, a threshold divides the numbers of this precision just as the exact one does.
        rounded = exact.astype(precision)
        rounded = np.where(rounded > exact, np.nextafter(rounded, precision(-np.inf)), rounded)
        leaves = np.concatenate([tree.value for tree in trees])[order[~splits]]
        return cls(len(trees), columns.astype(np.min_scalar_type(-2 - columns.max())), rounded, leaves)

    def __call__(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            values = np.ascontiguousarray(X.T, dtype=self.thresholds.dtype).ravel()
        totals = np.zeros((len(X), self.leaves.shape[1]))
        step = max(1, PAIRS // len(X))
        for start in range(0, self.count, step):
            roots = np.arange(start, min(start + step, self.count))
            leaves = self._reached(values, len(X), roots).reshape(len(roots), len(X))
            totals += self.leaves.take(leaves, axis=0).sum(axis=0)
        return totals

    def _reached(self, values: Floats, n_rows: int, roots: Ints) -> Ints:
        """The leaf of each pair of a tree and a row. ``values`` has one column after another."""
        column, threshold, left, leaf = self._tables
        node, row = np.repeat(roots, n_rows), np.tile(np.arange(n_rows), len(roots))
        reached, pair = np.empty(len(node), dtype=int), np.arange(len(node))
        while len(node):
            for _ in range(STRIDE):
                place = column.take(node)
                place *= n_rows
                place += row
                goes_right = values.take(place) > threshold.take(node)
                node = left.take(node)
                node += goes_right
            found = leaf.take(node)
            moving = found < 0
            if np.count_nonzero(moving) <= 0.7 * len(node):
                reached[pair] = found
                kept = np.flatnonzero(moving)
                node, row, pair = node.take(kept), row.take(kept), pair.take(kept)
        return reached

    @cached_property
    def _tables(self) -> tuple[Ints, Floats, Ints, Ints]:
        """Each node's column, threshold, left child and place among the leaves. A leaf leads to itself."""
        splits = self.columns >= 0
        threshold = np.full(len(splits), np.inf, dtype=self.thresholds.dtype)
        threshold[splits] = self.thresholds
        left = np.where(splits, self.count + 2 * (splits.cumsum() - 1), np.arange(len(splits)))
        leaf = np.where(splits, -1, (~splits).cumsum() - 1)
        return np.maximum(self.columns, 0).astype(int), threshold, left, leaf


@dataclass(frozen=True, eq=False)
class SplitColumns:
    """Columns on which splits of missing values and of levels are thresholds like any other.

    First come the inputs with missing values below every number, then with them above, and then a 0/1
    column for each set of levels.

    Attributes
    ----------
    sources : ndarray of shape (sets,)
        The input whose level codes each set divides, in ascending order.
    goes_right : ndarray of shape (levels + 1, sets)
        The last row is for a missing value.
    """

    sources: Ints
    goes_right: Bools

    def __call__(self, X: Floats) -> Floats:
        missing, width = np.isnan(X.T), X.shape[1]
        columns = np.empty((2 * width + len(self.sources), len(X)))
        columns[:width] = np.where(missing, -np.inf, X.T)
        columns[width : 2 * width] = np.where(missing, np.inf, X.T)
        for source in np.unique(self.sources):
            sets = np.flatnonzero(self.sources == source)
            codes = np.where(missing[source], -1, X[:, source]).astype(int)
            columns[2 * width + sets] = self.goes_right[:, sets].T.take(codes, axis=1)
        return columns.T
