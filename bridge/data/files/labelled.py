"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

import codecs
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from bridge.data.files.in_memory import frame_grid
from bridge.data.files.layout import cell_text
from bridge.data.files.rows import from_grid
from bridge.data.files.table import Table, check_size, tidy

# Each program's formats, with the unit that their numbers count and the date that they count from.
# A time of day has no such date.
_STATA = (
    ("%-?t[cC].*", "ms", "1960"),
    ("%-?t?d.*", "D", "1960"),
    ("%-?tw.*", "stata weeks", "1960"),
    ("%-?tm.*", "M", "1960"),
    ("%-?tq.*", "3M", "1960"),
    ("%-?th.*", "6M", "1960"),
    ("%-?ty.*", "Y", "0000"),
)
_SPSS = ((r"(?:[AEJS]?DATE|DATETIME|YMDHMS|[MQW][OK]?YR)[\d.]*", "s", "1582-10-14"), (r"TIME[\d.]*", "s", ""))
_SAS = (
    (
        r"(?:DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|(?:[BE]|IS)8601D[NTXZ]|NLDATM[A-Z]*|EURDFDT)[\d.]*",
        "s",
        "1960",
    ),
    (r"(?:TIME|TIMEAMPM|TOD|HHMM|(?:[BE]|IS)8601[TL][MXZ]|NLTIM[A-Z]*)[\d.]*", "s", ""),
    (
        r"(?:DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|YEAR|YYMON|WEEK[UVW]|WEEKDAY"
        r"|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(?:WEEK|WORD)DAT[EX]|(?:[BE]|IS)8601DA"
        r"|NLDATE[A-Z]*|EURDF[A-Z]+)[\d.]*",
        "D",
        "1960",
    ),
)
_DATE_FORMATS = {
    ".dta": _STATA,
    ".sav": _SPSS,
    ".zsav": _SPSS,
    ".por": _SPSS,
    ".sas7bdat": _SAS,
    ".xpt": _SAS,
}
_CUSTOMARY_CODES = (
    *range(-9, 10),
    *(sign * (10**digits - less) for sign in (1, -1) for digits in range(2, 7) for less in range(1, 6)),
)


def read_labelled(path: Path, encoding: str | None, wanted: Collection[str], *, predicting: bool) -> Table:
    """The table, with codes as they are stored and their labels beside them."""
    suffix = path.suffix.lower()
    if encoding:
        # The reader knows iconv's names, which Python's own spelling of a name usually is.
        encoding = codecs.lookup(encoding).name.replace("_", "-").replace("mac-roman", "macintosh")
    settings: dict[str, Any] = {"encoding": encoding} if encoding and suffix != ".por" else {}
    readers: dict[str, Any] = {
        ".sav": pyreadstat.read_sav,
        ".zsav": pyreadstat.read_sav,
        ".por": pyreadstat.read_por,
        ".dta": pyreadstat.read_dta,
        ".sas7bdat": pyreadstat.read_sas7bdat,
        ".xpt": pyreadstat.read_xport,
    }
    _, about = readers[suffix](str(path), metadataonly=True, **settings)
    check_size(path.name, about.number_rows or 0, about.number_columns)
    # SPSS's codes are read as they are, so that a model can know them again in a CSV export.
    coded = {"user_missing": True} if suffix in (".sav", ".zsav") else {}
    frame, about = readers[suffix](str(path), disable_datetime_conversion=True, **settings, **coded)

    missing = {}
    for name, ranges in about.missing_ranges.items():
        column = frame[name]
        codes = {bounds["lo"] for bounds in ranges if bounds["lo"] == bounds["hi"]}
        for bounds in ranges:
            codes.update(column[column.between(bounds["lo"], bounds["hi"])].unique())
            if not isinstance(bounds["lo"], str):
                labelled = about.variable_value_labels.get(name, ())
                codes.update(_codes_within(bounds["lo"], bounds["hi"], labelled))
        missing[name] = sorted(map(cell_text, codes))

    dates = set()
    for at, name in enumerate(frame.columns):
        declared = about.original_variable_types.get(name) or ""
        for pattern, unit, origin in _DATE_FORMATS[suffix]:
            if re.fullmatch(pattern, declared, re.IGNORECASE) and frame[name].dtype.kind in "iufO":
                counts = pd.to_numeric(frame[name], errors="coerce").astype(float)
                counts = counts.mask(counts.isin(list(map(float, missing.pop(name, ())))))
                frame[name] = _as_dates(counts, unit, origin)
                dates.add(at)
                break

    labels = about.variable_value_labels
    if suffix == ".sas7bdat" and (catalogue := _catalogue(path)):
        formats = pyreadstat.read_sas7bcat(str(catalogue), **settings)[1].value_labels
        labels = {name: formats[used] for name, used in about.variable_to_label.items() if used in formats}
    as_text = {
        name: {cell_text(code): tidy(label) for code, label in labelled.items()}
        for name, labelled in labels.items()
    }
    table = from_grid(replace(frame_grid(path.name, frame), dates=dates), wanted, predicting=predicting)
    return replace(table, labels=as_text, missing=missing, encoding=encoding)


def _codes_within(low: float, high: float, labelled: Iterable[float]) -> list[float]:
    """The codes of a missing range that a later file may hold: all whole numbers, if there are few."""
    few = range(int(low), int(high) + 1) if high - low <= 1000 else _CUSTOMARY_CODES
    return [code for code in (*few, *labelled) if low <= code <= high]


def _as_dates(counts: pd.Series, unit: str, origin: str) -> pd.Series:
    if not origin:
        return pd.to_timedelta(counts, unit="s")
    if unit == "stata weeks":
        # Each year has 52 of them.
        days = pd.to_timedelta(counts % 52 * 7, unit="D").dt.as_unit("s")
        return _as_dates(counts // 52, "Y", origin) + days
    dates = np.datetime64(origin) + counts.to_numpy().astype(f"timedelta64[{unit}]")
    return pd.Series(dates.astype("datetime64[s]"))


def _catalogue(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((file for file in beside if file.is_file()), None)
