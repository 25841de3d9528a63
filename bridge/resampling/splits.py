"""Stratified splits, made once and given to every learner."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from bridge.arrays import Ints
from bridge.data.dataset import Dataset
from bridge.digests import digest
from bridge.errors import InputError

SCHEMES = ("10cv", "10ho", "5x2cv")
# The scheme of a dataset that brings its own folds.
GIVEN = "folds"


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


def as_schemes(names: str | Iterable[str]) -> list[str]:
    """Check schemes given as a list or as comma-separated text."""
    listed = [name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names)]
    if not listed or (unknown := [name for name in listed if name not in SCHEMES]):
        named = f"There is no scheme {unknown[0]!r}." if listed else "No scheme is named."
        raise InputError(f"{named} Choose from {', '.join(SCHEMES)}.")
    return list(dict.fromkeys(listed))


def make_splits(dataset: Dataset, schemes: Iterable[str], seed: int) -> list[Split]:
    """Ten splits for each scheme, or the dataset's own folds if it has them."""
    if "folds" in dataset.roles:
        folds = dataset.roles["folds"].cat.codes.to_numpy()
        return splits_of(GIVEN, _given_folds(dataset, folds), len(dataset.outcome))
    return [
        split
        for scheme in schemes
        for split in splits_of(scheme, _test_sets(dataset, scheme, seed), len(dataset.outcome))
    ]


def splits_of(scheme: str, test_sets: Iterable[Ints], n_rows: int) -> list[Split]:
    """Each test set with all other rows for training."""
    return [
        Split(scheme, number, np.delete(np.arange(n_rows), test), np.sort(test))
        for number, test in enumerate(test_sets)
    ]


def stratified_folds(outcome: Ints, groups: Ints | None, n_folds: int, seed: int) -> list[Ints]:
    """Cut the rows into folds with like class shares, keeping each group whole.

    Groups are shuffled and dealt largest first, each to the fold that is furthest short of the
    group's classes. With single rows that is dealing each class in turn, like cards.
    """
    generator = np.random.default_rng(seed)
    if groups is None:
        order = generator.permutation(len(outcome))
        dealt = order[np.argsort(outcome[order], kind="stable")]
        return [np.sort(dealt[fold::n_folds]) for fold in generator.permutation(n_folds)]
    group_of = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((group_of.max() + 1, outcome.max() + 1))
    np.add.at(counts, (group_of, outcome), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    order = generator.permutation(len(counts))
    held, fold_of = np.zeros((n_folds, counts.shape[1])), np.empty(len(counts), dtype=int)
    for group in order[np.argsort(-shares[order].sum(axis=1), kind="stable")]:
        # The small second term gives a tie to the fold with the fewest rows.
        fold_of[group] = np.argmin(held @ shares[group] + 1e-12 * held.sum(axis=1))
        held[fold_of[group]] += shares[group]
    return [np.flatnonzero(fold_of[group_of] == fold) for fold in generator.permutation(n_folds)]


def _test_sets(dataset: Dataset, scheme: str, seed: int) -> Iterator[Ints]:
    repeats, n_folds, used = {"10cv": (1, 10, 10), "10ho": (10, 5, 1), "5x2cv": (5, 2, 2)}[scheme]
    _require_cases(dataset, scheme, n_folds)
    for repeat in range(repeats):
        repeat_seed = derive_seed(seed, dataset.name, scheme, "rows", repeat)
        yield from stratified_folds(dataset.outcome, dataset.groups, n_folds, repeat_seed)[:used]


def _require_cases(dataset: Dataset, scheme: str, n_folds: int) -> None:
    units = np.arange(len(dataset.outcome)) if dataset.groups is None else dataset.groups
    for code, name in enumerate(dataset.classes):
        cases = len(np.unique(units[dataset.outcome == code]))
        if cases < n_folds:
            noun = "row" if dataset.groups is None else "group"
            way_out = "Use --schemes 5x2cv, or merge" if cases >= 2 else "Merge"
            raise InputError(
                f"{dataset.name}: the class {name!r} has {cases} {noun}{'s' * (cases != 1)}, and {scheme} "
                f"needs {n_folds} so that every test set has one. {way_out} rare classes."
            )


def _given_folds(dataset: Dataset, folds: Ints) -> list[Ints]:
    numbers = np.unique(folds)
    if len(numbers) < 2:
        raise InputError(f"{dataset.name}: the --folds-from column has one value. It needs at least two.")
    if dataset.groups is not None:
        spread = len(np.unique(np.column_stack([dataset.groups, folds]), axis=0))
        if spread > len(np.unique(dataset.groups)):
            raise InputError(
                f"{dataset.name}: the --folds-from column puts rows of one group in different folds, which "
                "would flatter every learner. Mend the folds, or leave the option out."
            )
    return [np.flatnonzero(folds == number) for number in numbers]
