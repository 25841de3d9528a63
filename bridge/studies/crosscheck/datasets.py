"""The datasets of a cross-check, and the rows that both sides get."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bridge.data.dataset import Dataset
from bridge.data.frames import type_columns
from bridge.data.options import DataOptions
from bridge.data.public.catalogue import PACKAGED, PUBLIC, load_public
from bridge.engines import toolchain
from bridge.engines.preparation import usable_rows
from bridge.errors import InputError
from bridge.learners.encoding import encode
from bridge.learners.learner import ProtocolName
from bridge.learners.options import split_list
from bridge.resampling.splits import Split, derive_seed, make_splits, stratified_folds
from bridge.studies.crosscheck.pairs import Pair
from bridge.studies.crosscheck.probes import PROBES, load_probe
from bridge.studies.crosscheck.verdicts import NOT_APPLICABLE

MIN_ROWS = 10


@dataclass(frozen=True, eq=False)
class Holdout:
    """A pair's rows of a dataset, with words on its missing values, or a status and why it is skipped."""

    split: Split
    missing: str
    skipped: tuple[str, str] | None


def load_datasets(
    data: Any, names: str | Iterable[str] | None, reading: DataOptions, protocol: ProtocolName
) -> tuple[list[Dataset], list[str]]:
    """The user's data and the named datasets, by default the packaged ones and the probes; and any notes."""
    is_pair = isinstance(data, tuple) and len(data) == 2 and np.ndim(data[1]) > 0
    sources = [] if data is None else [data] if is_pair or not isinstance(data, list | tuple) else data
    datasets, notes = [], []
    if reading != DataOptions() and all(isinstance(source, Dataset | tuple) for source in sources):
        raise InputError("--target and the other data options need a file or a data frame. Name one.")
    for source in sources:
        if isinstance(source, Dataset):
            datasets.append(source)
        elif isinstance(source, tuple):
            datasets.append(_from_arrays(*source))
        elif isinstance(source, str | Path | pd.DataFrame):
            from bridge.data.cohort import load_cohort

            cohort = load_cohort(source, reading)
            datasets.append(cohort.dataset)
            notes += [f"{cohort.dataset.name}: {note}" for note in cohort.check.notes]
        else:
            raise InputError("Give the data as files, a data frame with a target, or a tuple (X, y).")
    if names is None:
        names = () if data is not None else (*PACKAGED, "probes")
    listed = [name.lower() for name in (split_list(names) if isinstance(names, str) else names)]
    expanded = dict.fromkeys(one for name in listed for one in (PROBES if name == "probes" else [name]))
    datasets += [_named(name, protocol) for name in expanded]
    if not datasets:
        raise InputError("No dataset is named. Leave the data out to use the packaged datasets and probes.")
    return datasets, notes


def holdout(dataset: Dataset, pair: Pair, protocol: ProtocolName, seed: int) -> Holdout:
    """Half the rows to train on and half to test, of those that both sides can take."""
    inputs, specs = encode(dataset.inputs, protocol), [side.spec(protocol) for side in pair.sides]
    rows = np.intersect1d(usable_rows(inputs, specs[0]), usable_rows(inputs, specs[1]))
    lost, missing = len(dataset.outcome) - len(rows), ""
    if lost:
        strict = [side.id for side, spec in zip(pair.sides, specs, strict=True) if spec.missing == "drop"]
        missing = f"both lose {lost} incomplete rows, which {' and '.join(strict)} cannot take"
    elif np.isnan(inputs.values).any():
        missing = "both get the same imputation" if specs[0].missing == "impute" else "passed on as they are"
        missing = missing if specs[0].missing == specs[1].missing else "each side imputes on its own"
    if dataset.roles:
        test = np.intersect1d(rows, make_splits(dataset, [], seed)[0].test)
    elif len(rows):
        groups = None if dataset.groups is None else dataset.groups[rows]
        test = rows[stratified_folds(dataset.outcome[rows], groups, 2, derive_seed(seed, dataset.name))[0]]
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


def _from_arrays(X: Any, y: Any) -> Dataset:
    if np.ndim(X) != 2 or np.ndim(y) != 1 or len(X) != len(y):
        raise InputError(
            f"X needs a row for each value of y, but their shapes are {np.shape(X)} and {np.shape(y)}."
        )
    outcome, classes = pd.factorize(np.asarray(y), sort=True)
    if (outcome < 0).any():
        raise InputError("y has missing values. Leave out the rows that have no outcome.")
    if not 2 <= len(classes) <= len(outcome) / 2:
        raise InputError(
            f"y has {len(classes)} distinct values in {len(outcome)} rows. It must hold classes."
        )
    inputs = type_columns(pd.DataFrame(X))
    return Dataset("data", inputs, outcome, tuple(map(str, classes)), np.arange(len(outcome)))
