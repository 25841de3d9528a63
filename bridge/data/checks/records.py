"""Join the rows over which one record is spread, as REDCap exports its forms and events."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from bridge.arrays import Bools, Ints
from bridge.data.checks.kinds import Kind, kind_of
from bridge.data.columns.column import Column, parse_in_parallel
from bridge.data.findings import Findings, option
from bridge.prose import listed


def join_records(
    columns: Mapping[str, Column], rows: Ints, group: str | None, unused: Collection[str], findings: Findings
) -> tuple[dict[str, Column], str | None]:
    """Move values to the ``rows`` that have an outcome from their record's other rows, and name the ID used.

    Only a column whose values lie mostly on those other rows is moved.
    """
    joined, table = dict(columns), next(iter(columns.values())).table
    scored = np.bincount(rows, minlength=len(table)) > 0
    if scored.all():
        return joined, None
    parse_in_parallel(list(columns.values()))
    filled = {name: _filled(column) for name, column in columns.items() if name not in unused}
    elsewhere = [
        name
        for name, cells in filled.items()
        if cells[scored].mean() < cells[~scored].mean() or cells[scored].mean() < 0.5
    ]
    elsewhere = [name for name in elsewhere if filled[name][~scored].any() and not name.startswith("redcap_")]
    if not elsewhere or not (key := group or _record_id(columns, scored)):
        return joined, None
    records = columns[key].codes
    moved: list[str] = []
    ambiguous: list[str] = []
    for name in elsewhere:
        here, there = (np.unique(records[filled[name] & part & (records >= 0)]) for part in (scored, ~scored))
        if np.isin(np.setdiff1d(there, here), records[scored]).sum() <= len(here):
            continue
        joined[name], several = filled_from_record(columns[name], records, scored)
        (ambiguous if several and kind_of(columns[name]).is_input else moved).append(name)
    if moved:
        findings.notes.append(
            f"Took {listed(moved, 30)} from other rows with the same {key!r} than the outcome's."
        )
    if ambiguous:
        findings.questions.append(
            f"The values of {listed(ambiguous, 30)} lie on other rows than the outcome, and some {key!r} "
            "has several. Export one row for each record, with the value that you mean (the first, say), "
            f"or give {' '.join(option('--drop', name) for name in ambiguous)}."
        )
    return joined, key if moved else None


def filled_from_record(column: Column, records: Ints, wanted: Bools) -> tuple[Column, bool]:
    """The column with each empty cell taken from its record, and whether a ``wanted`` one had a choice."""
    given = np.flatnonzero((column.codes >= 0) & (records >= 0))
    by_record = pd.DataFrame({"row": given, "cell": column.codes[given]}).groupby(records[given])
    source = by_record["row"].first().reindex(records, fill_value=-1).to_numpy()
    choices = by_record["cell"].nunique().reindex(records, fill_value=0).to_numpy()
    empty = column.codes < 0
    rows = np.where(empty & (source >= 0), source, np.arange(len(records)))
    return replace(column, raw=column.raw.take(pa.array(rows))), bool((choices[empty & wanted] > 1).any())


def _filled(column: Column) -> Bools:
    return column.codes >= 0 if column.plain is None else ~np.isnan(column.plain)


def _record_id(columns: Mapping[str, Column], scored: Bools) -> str | None:
    """An ID that rows with an outcome share with rows that have none. REDCap puts it first."""
    if any(name.startswith("redcap_") for name in columns):
        return next(iter(columns))
    rows = np.flatnonzero(scored)
    for name, column in columns.items():
        if kind_of(column.take(rows)) in (Kind.PATIENT_ID, Kind.ID):
            codes = column.codes
            if np.isin(codes[~scored], codes[scored & (codes >= 0)]).mean() > 0.5:
                return name
    return None
