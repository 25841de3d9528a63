"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pyreadstat

from bridge.data.files.layout import cell_text, from_frame
from bridge.data.files.table import Table, check_size, tidy


def read_labelled(path: Path, encoding: str | None) -> Table:
    """The table, with codes as they are stored and their labels beside them."""
    suffix = path.suffix.lower()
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
    frame, about = readers[suffix](str(path), **settings, **coded)

    missing = {}
    for name, ranges in about.missing_ranges.items():
        column = frame[name]
        codes = {bounds["lo"] for bounds in ranges if bounds["lo"] == bounds["hi"]}
        for bounds in ranges:
            codes.update(column[column.between(bounds["lo"], bounds["hi"])].unique())
        missing[name] = sorted(map(cell_text, codes))

    labels = about.variable_value_labels
    if suffix == ".sas7bdat" and (catalogue := _catalogue(path)):
        formats = pyreadstat.read_sas7bcat(str(catalogue), **settings)[1].value_labels
        labels = {name: formats[used] for name, used in about.variable_to_label.items() if used in formats}
    as_text = {
        name: {cell_text(code): tidy(label) for code, label in labelled.items()}
        for name, labelled in labels.items()
    }
    return replace(from_frame(path.name, frame), labels=as_text, missing=missing)


def _catalogue(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((file for file in beside if file.is_file()), None)
