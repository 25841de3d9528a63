"""Stratified folds for users' tables, which a small change to the table changes only a little."""

import numpy as np
import pandas as pd

from bridge.arrays import Ints

# Next to the classes' balance, that of the folds' sizes only breaks ties.
SIZE_WEIGHT = 1e-6


def in_order_of_appearance(codes: Ints) -> Ints:
    """The same partition of the rows, numbered from 0 by first row, so that names play no part.

    >>> in_order_of_appearance(np.array([7, 2, 7, 5])).tolist()
    [0, 1, 0, 2]
    """
    renumbered: Ints = pd.factorize(codes)[0]
    return renumbered


def stable_folds(outcome: Ints, groups: Ints | None, n_folds: int, seed: int) -> list[Ints]:
    """Cut the rows into folds with like class proportions, keeping each group whole.

    The rows of each class are shuffled and dealt like cards, whatever the groups. Each group then goes to
    the fold of its first row, and rows or groups are moved only as far as balance needs. So groups of one
    row change nothing, and joining a few rows moves about as many.
    """
    generator, outcome = np.random.default_rng(seed), in_order_of_appearance(outcome)
    shuffled = generator.permutation(len(outcome))
    place = np.argsort(shuffled[np.argsort(outcome[shuffled], kind="stable")])
    fold_of: Ints = place % n_folds
    if groups is not None:
        groups = in_order_of_appearance(groups)
        first_rows = np.unique(groups, return_index=True)[1]
        counts = np.zeros((len(first_rows), outcome.max() + 1), dtype=int)
        np.add.at(counts, (groups, outcome), 1)
        fold_of = _balanced(fold_of[first_rows], counts, np.argsort(place[first_rows]), n_folds)[groups]
    return [np.flatnonzero(fold_of == fold) for fold in generator.permutation(n_folds)]


def _balanced(start: Ints, counts: Ints, order: Ints, n_folds: int) -> Ints:
    """Each group's fold, once no move lowers the sum of the folds' squared proportions of each class.

    ``counts`` has shape (groups, classes). Groups with equal counts are of one kind, so the best move is
    sought among the few kinds. Of a kind, the group that is last in ``order`` moves first.
    """
    counts = np.column_stack([counts, counts.sum(axis=1)])
    scale = 1 / np.square(counts.sum(axis=0), dtype=float)
    scale[-1] *= SIZE_WEIGHT
    kinds, kind_of = np.unique(counts, axis=0, return_inverse=True)
    members: dict[tuple[int, int], list[int]] = {}
    for group, kind, fold in zip(order.tolist(), kind_of[order].tolist(), start[order].tolist(), strict=True):
        members.setdefault((kind, fold), []).append(group)
    present = np.zeros((len(kinds), n_folds), dtype=int)
    np.add.at(present, (kind_of, start), 1)
    held, scaled = present.T @ kinds, kinds * scale
    own_load, fold_of = (scaled * kinds).sum(axis=1, keepdims=True), start.copy()
    while True:
        # No matrix product: its rounding, and so the choice between equal moves, differs between machines.
        load = (scaled[:, None] * held).sum(axis=2)
        gain = load - load.min(axis=1, keepdims=True) - own_load
        gain[(present == 0) | (gain < 1e-9 * own_load)] = 0
        if not gain.any():
            return fold_of
        kind, source = divmod(int(gain.argmax()), n_folds)
        target = int(load[kind].argmin())
        group = members[kind, source].pop()
        members.setdefault((kind, target), []).append(group)
        fold_of[group] = target
        present[kind, [source, target]] += [-1, 1]
        held[source] -= kinds[kind]
        held[target] += kinds[kind]
