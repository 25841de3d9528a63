"""Decide which rows must stay together, and read the user's own folds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.arrays import Ints
from bridge.data.checks.kinds import Kind
from bridge.data.columns.column import Column
from bridge.data.columns.levels import find_levels
from bridge.data.files.table import Table
from bridge.data.options import DataOptions
from bridge.errors import InputError
from bridge.prose import counted

_PATIENTS = re.compile("patient|subj|participant|person|mrn", re.IGNORECASE)


@dataclass(frozen=True)
class Grouping:
    """A code for each row, or None; the column that it came from; and what the check says of it."""

    codes: Ints | None = None
    column: str | None = None
    notes: tuple[str, ...] = ()


def named_group(table: Table, options: DataOptions) -> str | None:
    """The column that ``--group`` names. ``none`` names no column, unless the file has one so called."""
    if options.group is None or (options.group.lower() == "none" and not table.find(options.group)):
        return None
    return table.require(options.group, "--group")


def find_groups(columns: Mapping[str, Column], kinds: Mapping[str, Kind], options: DataOptions) -> Grouping:
    """The groups that the user names, or else those of an ID that repeats, even one in ``--drop``."""
    table = next(iter(columns.values())).table
    if name := named_group(table, options):
        _refuse_first_rows_only(columns[name])
        return _grouped_by(columns[name], "")
    if options.group is not None:
        return Grouping()
    # Where a column plainly tells the patients apart, other IDs and names say nothing more of them.
    plainly = any(kind is Kind.PATIENT_ID and _PATIENTS.search(name) for name, kind in kinds.items())
    for name in (name for name, kind in kinds.items() if kind is Kind.PATIENT_ID):
        _refuse_first_rows_only(columns[name])
    for kind in (Kind.PATIENT_ID,) if plainly else (Kind.PATIENT_ID, Kind.ID, Kind.PERSONAL):
        ids = [columns[name] for name in kinds if kinds[name] is kind and _repeats(columns[name], kind)]
        if ids:
            coarsest = min(ids, key=lambda column: (not _PATIENTS.search(column.name), len(column.distinct)))
            return _grouped_by(coarsest, " Use --group to choose another column, or --group none.")
    return Grouping()


def _refuse_first_rows_only(column: Column) -> None:
    """Spreadsheets often name a patient once, and leave the cell empty for the visits below."""
    blank = column.codes < 0
    if blank.mean() > 0.1 and not blank[0] and column.counts.max() == 1:
        raise InputError(
            f"{column.table.source}: {column.name!r} is empty in {counted(blank.sum(), 'row')} and never "
            "repeats. If those rows belong to the patient above, fill the ID in, so that a patient's rows "
            "stay in one fold. If every row is another patient, give --group none."
        )


def _repeats(column: Column, kind: Kind) -> bool:
    if kind is Kind.PERSONAL and not re.fullmatch(r"(?i)(patient|full)?.?name", column.name):
        return False
    # An ID that is shared by dozens of rows, and not called a patient's, is a doctor's or a ward's.
    if kind is not Kind.PATIENT_ID and column.counts.mean() > 30:
        return False
    return bool(column.counts.max() > 1 or column.distinct.str.lower().duplicated().any())


def _grouped_by(column: Column, advice: str) -> Grouping:
    codes = column.by_row(pd.factorize(column.distinct.str.lower())[0], -1)
    notes = []
    if (blank := codes < 0).any():
        codes[blank] = codes.max() + 1 + np.arange(blank.sum())
        notes.append(
            f"{column.name!r} is empty in {counted(blank.sum(), 'row')}; each is a group of its own."
        )
    groups = counted(codes.max() + 1, "group")
    notes.insert(0, f"Rows with the same {column.name!r} ({groups}) are never split across folds.{advice}")
    return Grouping(codes, column.name, tuple(notes))


def with_duplicates(grouping: Grouping, inputs: pd.DataFrame, outcome: Ints, join: bool) -> Grouping:
    """Count rows that repeat another and, if ``join`` and chance cannot explain them, group them."""
    # Most tables show in a few columns that no row repeats.
    suspects = np.arange(len(inputs))
    for width in (4, inputs.shape[1]):
        hashes = pd.util.hash_pandas_object(inputs.iloc[suspects, :width], index=False).to_numpy()
        hashes = hashes + outcome[suspects].astype(np.uint64)
        repeated = pd.Series(hashes).duplicated(keep=False).to_numpy()
        suspects, hashes = suspects[repeated], hashes[repeated]
    if not len(suspects):
        return grouping
    _, first, twins = np.unique(hashes, return_index=True, return_inverse=True)
    copies = counted(len(suspects) - len(first), "duplicate row")
    note = f"Found {copies}, equal to an earlier row in every input and the outcome."
    if not join or _twins_by_chance(inputs, suspects) > 0.01:
        return Grouping(grouping.codes, grouping.column, (*grouping.notes, f"{note} Duplicates are kept."))

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    codes = np.arange(len(inputs)) if grouping.codes is None else grouping.codes
    links = (codes[suspects], codes[suspects[first][twins]])
    graph = coo_array((np.ones(len(suspects)), links), shape=(codes.max() + 1,) * 2)
    joined = connected_components(graph, directed=False)[1][codes].astype(int)
    note += " Duplicates are kept, in one fold with their twins unless you give --group none."
    return Grouping(joined, grouping.column, (*grouping.notes, note))


def _twins_by_chance(inputs: pd.DataFrame, suspects: Ints) -> float:
    """The expected number of other rows equal to a typical duplicate, were the columns independent."""
    sample = suspects[:: max(1, len(suspects) // 1000)]
    chance = np.full(len(sample), float(len(inputs)))
    for _, column in inputs.items():
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        chance *= (np.bincount(codes)[codes[sample]] - 1) / len(inputs)
    return float(np.median(chance))


def read_folds(column: Column, grouping: Grouping) -> Ints:
    """Each row's fold, numbered from 0 in the order of the folds' names."""
    if (blank := column.codes < 0).any():
        raise InputError(
            f"{column} gives no fold at {column.table.place_name} {column.places[blank][0]}. "
            "Give every row a fold, or leave out --folds-from."
        )
    folds: Ints = column.by_row(find_levels(column)[1], -1)
    if grouping.codes is not None and pd.Series(folds).groupby(grouping.codes).nunique().max() > 1:
        raise InputError(
            f"{column} puts rows with the same {grouping.column!r} in different folds, which would flatter "
            "every learner. Mend the folds, leave out --folds-from or, if the rows are unrelated, give "
            "--group none."
        )
    return folds
