"""Tell measurements and categories from IDs, dates and free text, by a column's name and cells."""

import re
from enum import Enum

import numpy as np

from bridge.arrays import Floats
from bridge.data.columns.column import Column

MAX_LEVELS = 100


class Kind(Enum):
    """What a column holds, in the words of the check."""

    NUMBERS = "numbers"
    CATEGORIES = "categories"
    PATIENT_ID = "a patient ID"
    ID = "an ID"
    PERSONAL = "names or contact details"
    DATE = "dates or times"
    TEXT = "free text"
    MANY = "too many categories"
    UNNAMED = "has no name"
    EMPTY = "empty"


_PERSON = "patient|pat|pt|subject|subj|participant|person|individual|record|study|case|paciente"
_SERIAL = "id|identifier|no|nr|num|number|nummer|code|key|ref"
_PATIENT_ID = re.compile(
    rf"(?:.* )?(?:{_PERSON}|patienten|nhs|chart) ?(?:{_SERIAL})|id (?:of |de |del )?(?:{_PERSON})"
    r"|(?:.* )?(?:mrn|ssn|usubjid)|id|id (?:no|nr|number|code)|identifier|pid|eid|seqn"
    r"|patient|subject|participant|person|paciente|(?:hospital|screening|randomi[sz]ation) (?:no|nr|number)"
    rf"|(?:.* )?(?:{_PERSON}|patienten) ?(?:id|identifier) .*|pseudonym|pseudo ?id|medical record|rid"
)
_ID = re.compile(
    r"(?:.* )?(?:id|uid|uuid|guid|identifier|accession|barcode)|id .*|unnamed 0|no|nr|index|row|obs"
    r"|(?:row|sample|specimen|serial|s|sl|sr|encounter|accession)(?: code)? ?(?:id|no|nr|number|names?)"
)
_PERSONAL = re.compile(
    r"(?:(?:first|last|given|family|sur|fore|full|patient|nach|vor|familien) ?)?name|initials"
    r"|(?:pr[eé])?nom|apellidos?|cognome|achternaam|sobrenome"
    r"|(?:.* )?(?:phone|telephone|e ?mail|address)(?: no| number)?"
)
_REMARKS = re.compile(r"\b(?:notes?|comments?|remarks?|free text)\b")
_DATE_NAME = re.compile(r"\b(?:date|dob|dod|datetime|timestamp|datum|fecha|birthdate)\b")
_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|m[aä]r(?:ch|z)?|apr(?:il)?|ma[yi]|jun[ei]?|jul[yi]?|aug(?:ust)?"
    r"|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)?"
_DATE = (
    rf"(?i)(?:[a-z]{{3,9}},? )?(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d\d(?:\d\d)?"
    rf"|{_DAY}[-/ ]?{_MONTH}(?:,?[-/ ]?\d{{2,4}})?|{_MONTH}[-/ ](?:{_DAY},? )?\d{{2,4}}"
    rf"|(?:19|20)\d\d-(?:0\d|1[0-2])|\d\d?/(?:19|20)\d\d)(?:,?[ T:]{_TIME}.*)?"
    r"|\d\d:[0-5]\d|\d?\d:[0-5]\d(?::\d\d.*| ?[ap]m)"
)


def kind_of(column: Column) -> Kind:
    """What the column holds. Titres such as 1:40 are categories, and 09:40 is a time."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", column.name).lower()))
    words = f"{words} no".strip() if column.name.endswith("#") else words
    values = column.plain
    if np.isnan(values).all() if values is not None else not len(column.distinct):
        return Kind.EMPTY
    if column.name in column.table.unnamed:
        first = column.name == next(iter(column.table.columns))
        return Kind.ID if first and column.counts.max() == 1 else Kind.UNNAMED
    if values is not None:
        values = values[~np.isnan(values)]
        whole = np.array_equal(values[:200], values[:200].round()) and np.array_equal(values, values.round())
        if _DATE_NAME.search(words) and values.min() > 5000:
            return Kind.DATE
        kind = (_by_name(column, words) or _by_integers(column, values)) if whole else None
        return kind or _numbers_or_codes(column)
    if column.counts[column.distinct.str.fullmatch(_DATE).to_numpy()].sum() > column.counts.sum() / 2:
        return Kind.DATE
    return _by_name(column, words) or (
        _numbers_or_codes(column) if column.is_numeric else _by_text(column, words)
    )


def _numbers_or_codes(column: Column) -> Kind:
    if column.name in column.table.categorical or (
        column.labels and column.distinct.isin(column.labels).all()
    ):
        return Kind.CATEGORIES if len(column.distinct) <= MAX_LEVELS else Kind.MANY
    return Kind.NUMBERS


def _by_name(column: Column, words: str) -> Kind | None:
    """A name is not enough: a yes/no column called ID or PID is a diagnosis, and NO is also a gas."""
    patterns = {Kind.PATIENT_ID: _PATIENT_ID, Kind.ID: _ID, Kind.PERSONAL: _PERSONAL}
    kind = next((kind for kind, pattern in patterns.items() if pattern.fullmatch(words)), None)
    if kind is None:
        return None
    distinct, cells = len(column.distinct), column.counts.sum()
    if distinct > max(2, 0.9 * cells):
        return kind
    if kind is Kind.PATIENT_ID or kind is Kind.PERSONAL:
        return kind if distinct >= 5 else None
    if not re.search(r"id\b|identifier|sample|specimen|encounter|accession|barcode", words):
        return None
    # Something like site_id: its numbers are names.
    return Kind.ID if distinct > min(20, cells / 2) else Kind.CATEGORIES


def _by_integers(column: Column, values: Floats) -> Kind | None:
    low, high = values.min(), values.max()
    if len(values) < 20 or low < 0:
        return None
    if low >= 19000101 and high <= 21001231:
        months, days = np.divmod(values % 10000, 100)
        if ((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all():
            return Kind.DATE
    if len(values) == len(column.places):
        steps = np.diff(values)
        rising = len(values) >= 50 and steps.min() > 0
        # 1, 1, 2, 3, 3, 3: patients numbered in order, with a row for each visit.
        numbered = low <= 1 and high > max(30, len(values) / 30) and steps.min() >= 0 and steps.max() == 1
        if rising or numbered or (high - low + 1 == len(values) == len(np.unique(values))):
            return Kind.ID
    if low >= 10_000 and _named_by_number(values):
        return Kind.ID
    # Counts this large are rounded, and differ in length.
    long = low >= 10**6 and high < 10 * low and (values % 10 != 0).mean() > 0.6
    padded = not column.stores_numbers and any(
        re.fullmatch(r"0\d{3,}", cell or "") for cell in column.raw[:200].to_pylist()
    )
    return Kind.ID if (long or padded) and len(column.distinct) > min(20, len(values) / 2) else None


def _named_by_number(values: Floats) -> bool:
    """Serial numbers fill their range; drawn ones repeat, over visits, far more than chance allows."""
    distinct, span = np.unique(values), values.max() - values.min() + 1
    if len(distinct) <= 20 or (distinct % 10 != 0).mean() < 0.6:
        return False
    serial = span <= 2 * len(distinct) and span < values.min() / 2 and len(distinct) > len(values) / 30
    repeats, by_chance = len(values) - len(distinct), len(values) ** 2 / (2 * span)
    return bool(serial or repeats > max(len(values) / 5, 10 * by_chance))


def _by_text(column: Column, words: str) -> Kind:
    cells = column.distinct
    sample = cells[:1000]
    spaces = sample.str.count(" ").mean()
    varied = len(cells) > column.counts.sum() / 2
    if _REMARKS.search(words):
        return Kind.TEXT
    if varied and (spaces >= 3 or len(cells) >= 15):
        return Kind.TEXT if spaces >= 0.5 else Kind.ID
    # P001, P002 and so on, repeated over visits. Codes such as ICD's differ in their letters.
    serial = sample.str.fullmatch(r"\D+\d+").all() and sample.str.rstrip("0123456789").nunique() == 1
    if len(cells) > 20 and (serial or sample.str.fullmatch(r"[0-9a-fA-F-]{12,}").all()):
        return Kind.ID
    # With so few rows to each, no learner gains from them, and they may well be people's names.
    if len(cells) > MAX_LEVELS or len(cells) > max(30, column.counts.sum() / 5):
        return Kind.TEXT if spaces >= 3 else Kind.MANY
    return Kind.CATEGORIES
