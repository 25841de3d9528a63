"""Decide which rows must stay together."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from bridge.arrays import Floats, Ints
from bridge.data.checks.duplicates import exact_duplicates, linked, near_duplicates
from bridge.data.checks.kinds import Kind, WholeNumbers, evenly_spread
from bridge.data.checks.names import Hint
from bridge.data.checks.profile import RANKED_ROWS, Profile
from bridge.data.checks.repeats import ALIKE, LEAST_VALUES, Likeness, likeness
from bridge.data.columns.column import Column
from bridge.data.findings import Findings
from bridge.prose import counted

# More rows than this to a value are a doctor's or a ward's, unless they are much alike.
MOST_VISITS = 30
_ENDING = r"[-_./ ][A-Za-z0-9]{1,8}$"


@dataclass(frozen=True)
class Grouping:
    """Each row's group, numbered by first appearance, or None if no group has two rows; and its column."""

    codes: Ints | None = None
    column: str | None = None

    @classmethod
    def of(cls, codes: Ints, column: str | None) -> "Grouping":
        numbered = pd.factorize(codes)[0]
        return cls(numbered if numbered.max() + 1 < len(codes) else None, column)


class _Stems(Column):
    """A column of IDs without their endings."""


def patient_column(
    columns: Mapping[str, Column], kinds: Mapping[str, Kind], profile: Profile, findings: Findings
) -> Column | None:
    """The column among ``kinds`` that ties patients' rows together, if there is one."""
    stems = {name: stem for name, kind in kinds.items() if kind.is_id and (stem := _stems(columns[name]))}
    columns, kinds = {**columns, **stems}, {**kinds, **dict.fromkeys(stems, Kind.MANY)}
    visits = {name: _rows_per_value(columns[name], kind) for name, kind in kinds.items()}
    repeating = [name for name in kinds if visits[name] > 1]
    # Many patients share a date. It is theirs alone, as a birth date is, only if there is no ID.
    if any(kinds[name].is_id for name in repeating):
        repeating = [name for name in repeating if kinds[name] is not Kind.DATE]
    patients = [name for name, kind in kinds.items() if kind is Kind.PATIENT_ID]
    findings.questions += [question for name in patients if (question := _filled_once(columns[name]))]
    # A unique "id" or "record" may count visits. A unique "patient" says that no patient returns.
    told_apart = any(Hint.PERSON.in_name(name) for name in patients)
    evidence = {
        name: Likeness() if name in patients else likeness(name, _codes(columns[name], ordered=True), profile)
        for name in repeating
    }
    named = [name for name in repeating if name in patients]
    few = [name for name in repeating if visits[name] <= MOST_VISITS]
    alike = [name for name in repeating if evidence[name].ratio < ALIKE]
    # Of nested IDs the widest is the patient's: a stay's lies within it.
    for candidates in (
        named + [name for name in alike if name in few and not kinds[name].is_input],
        alike,
        [
            name
            for name in few
            if evidence[name].constant and kinds[name] is not Kind.CATEGORIES and not told_apart
        ],
        [name for name in few if kinds[name] is Kind.ID and not told_apart],
    ):
        if candidates:
            return columns[max(candidates, key=lambda name: (visits[name], name))]
    return None


def grouped_by(column: Column, findings: Findings, consequence: str) -> Grouping:
    """The groups of a column. ``consequence`` ends the note on them."""
    codes = pd.factorize(_codes(column))[0]
    if question := _filled_once(column):
        findings.questions.append(question)
    blank = codes < 0
    codes = np.where(blank, codes.max() + np.cumsum(blank), codes)
    same = (
        f"the same {column.name!r} but for its ending"
        if isinstance(column, _Stems)
        else f"the same {column.name!r}"
    )
    findings.notes.append(f"Rows with {same} ({counted(codes.max() + 1, 'group')}) {consequence}")
    if blank.any():
        findings.notes.append(
            f"{column.name!r} is empty in {counted(blank.sum(), 'row')}; each is a group of its own."
        )
    return (
        Grouping.of(codes, column.name)
        if blank.any() or codes.max() + 1 == len(codes)
        else Grouping(codes, column.name)
    )


def with_duplicates(grouping: Grouping, profile: Profile, findings: Findings, join: bool) -> Grouping:
    """Note the duplicate rows that chance cannot explain and, if ``join``, group them and near ones."""
    copies, originals = exact_duplicates(profile)
    links = []
    if len(copies):
        note = f"Found {counted(len(copies), 'duplicate row')}, equal to an earlier row in every input."
        kept = (
            "They stay in one fold with their twins, unless you give --group none."
            if join
            else "They are kept."
        )
        findings.notes.append(f"{note} {kept}")
        links.append((copies, originals))
    if join and grouping.column is None and len((pairs := _same_patient(profile))[0]):
        findings.notes.append(
            f"{counted(len(np.union1d(*pairs)), 'row')} are far closer to others than the table's structure "
            "explains, as one patient's visits would be. They were clustered, and each cluster stays in "
            "one fold. Clusters only approximate patients, so the scores can still be too high. Name the "
            "patients' ID with --group, or give --group none."
        )
        links.append(pairs)
    if not (join and links):
        return grouping

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    codes = np.arange(len(profile.outcome)) if grouping.codes is None else grouping.codes
    first, second = codes[np.hstack(links)]
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(codes.max() + 1,) * 2)
    return Grouping.of(connected_components(graph, directed=False)[1][codes], grouping.column)


def _same_patient(profile: Profile) -> tuple[Ints, Ints]:
    """Pairs that share an input which ties rows together, such as an age in days, or else are very close."""
    ratios, sampled = {}, min(1, RANKED_ROWS / len(profile.order))
    for name, known in profile.sorted_samples.items():
        repeats = len(known) / (np.count_nonzero(np.diff(known)) + 1) - 1
        # Repeats show in a sample in proportion to its size.
        visits = 1 + repeats * (2 / sampled - 1)
        # Where hardly any value repeats, those that do are a few duplicate rows.
        complete = len(known) > 0.8 * sampled * len(profile.order)
        if complete and name not in profile.nominal and 1.25 < visits < MOST_VISITS:
            ratios[name] = likeness(name, profile.columns[name], profile).ratio
    if not (alike := [name for name in ratios if ratios[name] < ALIKE]):
        return near_duplicates(profile)
    codes = pd.factorize(profile.columns[min(alike, key=lambda name: (ratios[name], name))])[0]
    sizes = np.bincount(codes + 1)[codes + 1]
    rows = np.flatnonzero((codes >= 0) & (sizes <= 2 * MOST_VISITS))
    return linked(rows, codes[rows])


def _codes(column: Column, ordered: bool = False) -> Floats:
    """A number for each row, ``ordered`` as the values are if asked, or NaN. Case makes no difference."""
    # Beyond this, a float no longer tells whole numbers apart.
    if (
        column.plain is not None
        and np.abs(column.ordered[:: max(1, len(column.ordered) - 1)]).max(initial=0) < 2**53
    ):
        return column.plain
    positions, cells = column.caseless
    codes: Floats = column.by_row(cells.argsort().argsort()[positions] if ordered else positions, np.nan)
    return codes


def _stems(column: Column) -> Column | None:
    """IDs such as P012_V3 or 012-OD, which never repeat, without their few endings."""
    if column.plain is not None or column.stores_numbers or column.counts.max() > 1:
        return None
    endings = column.sample.distinct.str.extract(f".({_ENDING})")[0]
    if endings.isna().any() or endings.nunique() > MOST_VISITS:
        return None
    stems = pc.replace_substring_regex(column.raw, _ENDING, "")
    return _Stems(column.table, column.name, stems, column.places)


def _rows_per_value(column: Column, kind: Kind) -> float:
    """The mean for a column that could be an ID, and 0 for any other."""
    if kind in (Kind.EMPTY, Kind.BOOKKEEPING):
        return 0
    whole = WholeNumbers.of(column)
    if kind is Kind.NUMBERS and not (whole and _like_labels(whole)):
        return 0
    if whole and whole.distinct[-1] < 2**53:
        values, rows = len(whole.distinct), whole.counts.sum()
    else:
        values, rows = len(column.caseless[1]), column.counts.sum()
    return 0 if kind.is_input and values < max(LEAST_VALUES, rows / 2000) else float(rows / values)


def _like_labels(whole: WholeNumbers) -> bool:
    """Numbered from 1 or from 101, or drawn from a wide range. A patient's height is neither."""
    low, count = whole.distinct[0], len(whole.distinct)
    if low < 0 or count < LEAST_VALUES:
        return False
    if whole.consecutive:
        return bool(low <= 1 or low % 100 <= 1 or low >= 1000 or count > 150)
    return whole.long or bool(evenly_spread(whole.distinct) and (low <= 10 or np.ptp(whole.distinct) > 500))


def _filled_once(column: Column) -> str | None:
    """Spreadsheets often name a patient once, and leave the cell empty for the visits below."""
    blank = ~column.filled
    if blank.mean() <= 0.1 or column.counts.max(initial=0) != 1:
        return None
    return (
        f"{column} is empty in {counted(blank.sum(), 'row')} and never repeats. If those rows belong to the "
        "patient above, fill the ID in, so that a patient's rows stay in one fold. If every row is another "
        "patient, give --group none."
    )
