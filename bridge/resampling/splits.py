"""Splits of rows into training and test sets, their seeds, and stratified folds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bridge.arrays import Ints
from bridge.data.dataset import Dataset
from bridge.digests import digest
from bridge.resampling.stable_folds import stable_folds


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of the training rows and the test rows, in the order that learners get them."""

    scheme: str
    number: int
    train: Ints
    test: Ints


def derive_seed(*parts: str | int) -> int:
    """A seed that R, Java and NumPy all take, and that depends on nothing but ``parts``."""
    return int(digest(*parts), 16) % (2**31 - 1)


def splits_of(scheme: str, test_sets: Iterable[Ints], n_rows: int) -> list[Split]:
    """Each test set with all other rows for training."""
    return [
        Split(scheme, number, np.delete(np.arange(n_rows), test), np.sort(test))
        for number, test in enumerate(test_sets)
    ]


def stratified_folds(outcome: Ints, groups: Ints | None, n_folds: int, seed: int) -> list[Ints]:
    """Cut the rows into folds with like class proportions, keeping each group whole.

    Groups are shuffled and dealt largest first, each to the fold that is furthest short of the
    group's classes. With single rows that is dealing each class in turn, like cards. The public
    datasets' splits and the learners' inner splits are made so, and must not change.
    """
    generator = np.random.default_rng(seed)
    if groups is None:
        order = generator.permutation(len(outcome))
        dealt = order[np.argsort(outcome[order], kind="stable")]
        return [np.sort(dealt[fold::n_folds]) for fold in generator.permutation(n_folds)]
    group_of = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((group_of.max() + 1, outcome.max() + 1))
    np.add.at(counts, (group_of, outcome), 1)
    proportions = counts / np.maximum(counts.sum(axis=0), 1)
    order = generator.permutation(len(counts))
    held, fold_of = np.zeros((n_folds, counts.shape[1])), np.empty(len(counts), dtype=int)
    for group in order[np.argsort(-proportions[order].sum(axis=1), kind="stable")]:
        # The small second term gives a tie to the fold with the fewest rows.
        fold_of[group] = np.argmin(held @ proportions[group] + 1e-12 * held.sum(axis=1))
        held[fold_of[group]] += proportions[group]
    return [np.flatnonzero(fold_of[group_of] == fold) for fold in generator.permutation(n_folds)]


def dataset_folds(dataset: Dataset, n_folds: int, seed: int, rows: Ints | None = None) -> list[Ints]:
    """Stratified folds of a dataset that keep groups whole. With ``rows``, as positions among those."""
    chosen = slice(None) if rows is None else rows
    groups = None if dataset.groups is None else dataset.groups[chosen]
    deal = stratified_folds if dataset.seed_name else stable_folds
    return deal(dataset.outcome[chosen], groups, n_folds, seed)


def spare_last_of_class(test: Ints, outcome: Ints, groups: Ints | None) -> Ints:
    """``test`` without the rows, and their groups, of any class that the other rows would lack.

    >>> spare_last_of_class(np.array([0, 3]), np.array([0, 0, 0, 1]), None).tolist()
    [0]
    """
    units = np.arange(len(outcome)) if groups is None else groups
    needed = units[~np.isin(outcome, np.delete(outcome, test))]
    return test[~np.isin(units[test], needed)]
