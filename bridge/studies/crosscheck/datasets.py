"""The datasets of a cross-check, and the rows that both sides get."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bridge.data.dataset import Dataset
from bridge.data.public.catalogue import PUBLIC, load_public
from bridge.engines import toolchain
from bridge.engines.preparation import usable_rows
from bridge.errors import InputError
from bridge.learners.encoding import encode
from bridge.learners.learner import ProtocolName
from bridge.resampling.schemes import make_splits
from bridge.resampling.splits import Split, dataset_folds, derive_seed
from bridge.studies.crosscheck.pairs import Pair
from bridge.studies.crosscheck.probes import PROBES, load_probe
from bridge.studies.crosscheck.verdicts import NOT_APPLICABLE
from bridge.studies.tables import brings_splits

MIN_ROWS = 10


@dataclass(frozen=True, eq=False)
class Holdout:
    """A pair's rows of a dataset, with words on its missing values, or a status and why it is skipped."""

    split: Split
    missing: str
    skipped: tuple[str, str] | None


def named_datasets(names: Iterable[str], protocol: ProtocolName) -> list[Dataset]:
    """Public datasets and probes. ``probes`` stands for all of those."""
    lower = [name.lower() for name in names]
    expanded = dict.fromkeys(one for name in lower for one in (PROBES if name == "probes" else [name]))
    return [_named(name, protocol) for name in expanded]


def holdout(dataset: Dataset, pair: Pair, protocol: ProtocolName, seed: int) -> Holdout:
    """Of the rows that both sides can take, half to train on and half to test, or the table's own split."""
    inputs, specs = encode(dataset.inputs, protocol), [side.spec(protocol) for side in pair.sides]
    rows = np.intersect1d(usable_rows(inputs, specs[0]), usable_rows(inputs, specs[1]))
    lost, missing = len(dataset.outcome) - len(rows), ""
    if lost:
        strict = [side.id for side, spec in zip(pair.sides, specs, strict=True) if spec.missing == "drop"]
        missing = f"both lose {lost} incomplete rows, which {' and '.join(strict)} cannot take"
    elif np.isnan(inputs.values).any():
        missing = "both get the same imputation" if specs[0].missing == "impute" else "passed on as they are"
        missing = missing if specs[0].missing == specs[1].missing else "each side imputes on its own"
    if brings_splits(dataset):
        test = np.intersect1d(rows, make_splits(dataset, [], seed)[0].test)
    elif len(rows):
        test = rows[dataset_folds(dataset, 2, derive_seed(seed, dataset.seed_name), rows)[0]]
    else:
        test = rows
    split = Split("holdout-complete" if lost else "holdout", 0, np.setdiff1d(rows, test), test)
    return Holdout(split, missing, _why_skipped(dataset, pair, split, lost))


def _why_skipped(dataset: Dataset, pair: Pair, split: Split, lost: int) -> tuple[str, str] | None:
    if len(dataset.classes) > 2 and not pair.original.accepts.multiclass:
        return NOT_APPLICABLE, f"{pair.original.id} takes two classes only"
    if any(len(rows) < MIN_ROWS or np.ptp(dataset.outcome[rows]) == 0 for rows in (split.train, split.test)):
        way_out = f"; {lost} incomplete rows were lost, which --protocol sound would impute" if lost else ""
        return "too few rows", f"training and test each need {MIN_ROWS} rows and two classes{way_out}"
    return None


def _named(name: str, protocol: ProtocolName) -> Dataset:
    if name in PROBES:
        return load_probe(name)
    if name not in PUBLIC:
        raise InputError(
            f"There is no dataset {name!r}. Choose from {', '.join([*PUBLIC, 'probes', *PROBES])}."
        )
    return load_public(name, protocol=protocol, r_library=toolchain.ensure().r_library)
