"""The selection study's folds, and the two halves of each that validate one another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bridge.arrays import Ints
from bridge.data.dataset import Dataset
from bridge.engines.client import weka_folds
from bridge.learners.learner import ProtocolName
from bridge.resampling.schemes import make_splits
from bridge.resampling.splits import Split, dataset_folds, derive_seed
from bridge.studies.selection.design import FOLDS


@dataclass(frozen=True, eq=False)
class HalvedSplit:
    """``half`` holds the positions, among the split's test rows, of one of their halves."""

    split: Split
    half: Ints


def halved_splits(dataset: Dataset, protocol: ProtocolName, repeats: int, seed: int) -> list[HalvedSplit]:
    """A repeat is the same whatever the number of repeats, so its fits are reused."""
    cut = _as_weka_does if protocol == "paper" else _keeping_groups
    return [each for repeat in range(repeats) for each in cut(dataset, repeat, seed)]


def _as_weka_does(dataset: Dataset, repeat: int, seed: int) -> Iterator[HalvedSplit]:
    """Weka's own cross-validation at both levels. As in its Experimenter, repeats count the seed up."""
    for fold, (train, test) in enumerate(weka_folds(dataset.outcome, FOLDS, seed + repeat)):
        _, half = weka_folds(dataset.outcome[test], 2, seed + repeat)[0]
        yield HalvedSplit(Split("10cv", repeat * FOLDS + fold, train, test), half)


def _keeping_groups(dataset: Dataset, repeat: int, seed: int) -> Iterator[HalvedSplit]:
    for fold in make_splits(dataset, ["10cv"], derive_seed(seed, "repeat", repeat) if repeat else seed):
        split = replace(fold, number=repeat * FOLDS + fold.number)
        halves_seed = derive_seed(seed, dataset.seed_name, "halves", split.number)
        yield HalvedSplit(split, dataset_folds(dataset, 2, halves_seed, split.test)[0])
