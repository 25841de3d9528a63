"""A user's table as it is, for the sides that take it whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from bridge.data.check import Check
from bridge.data.cohort import read_table
from bridge.data.dataset import Dataset
from bridge.data.files.readers import name_of
from bridge.data.files.table import name_key
from bridge.digests import digest
from bridge.errors import InputError
from bridge.prose import listed
from bridge.studies.tables import ReadingKeys, StudyTable, load_tables

# The cells that R and pandas both read as logical values.
_LOGICAL = {"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False}


@dataclass(frozen=True, eq=False)
class UserTable:
    """One of a study's tables. It is read raw, or as a cohort, only once a pair asks for that."""

    name: str
    entry: StudyTable
    shared: ReadingKeys

    @cached_property
    def cohort(self) -> tuple[Dataset, Check | None]:
        """With its roles and types decided, as an algorithm needs it."""
        shared = ReadingKeys() if self.entry.is_typed else self.shared
        return load_tables([self.entry.model_copy(update={"name": self.name})], shared)[0]

    @property
    def dataset(self) -> Dataset:
        return self.cohort[0]

    @property
    def positive(self) -> str | None:
        return self.entry.options(self.shared).positive

    @cached_property
    def whole(self) -> pd.DataFrame:
        """Every column that was not dropped, as numbers or text."""
        source, options = self.entry.file, self.entry.options(self.shared)
        if self.entry.is_typed:
            inputs = source.inputs if isinstance(source, Dataset) else pd.DataFrame(source[0])
            return pd.DataFrame(
                {name: _plain(cells) for name, cells in inputs.reset_index(drop=True).items()}
            )
        table = read_table(source, options, doubtful_as_text=True)
        table = table.drop(columns=[_column(table, name, "--drop") for name in options.drop])
        for name in table.columns:
            if table[name].dtype == "str" and table[name].isin(_LOGICAL).all():
                table[name] = table[name].map(_LOGICAL).astype(bool)
        return table

    @cached_property
    def target(self) -> str | None:
        name = None if self.entry.is_typed else self.entry.options(self.shared).target
        return None if name is None else _column(self.whole, name, "--target")

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """``whole`` without the outcome, if that is named."""
        return self.whole if self.target is None else self.whole.drop(columns=self.target)

    @property
    def notes(self) -> list[str]:
        """On how it was read, in whichever way it has been."""
        read = vars(self)
        check = read["cohort"][1] if "cohort" in read else None
        notes = check.notes if check else read["whole"].attrs.get("notes", ()) if "whole" in read else ()
        return [f"{self.name}: {note}" for note in notes]

    @cached_property
    def checksum(self) -> str:
        cells = pd.util.hash_pandas_object(self.whole, index=False).to_numpy()
        return digest(repr(list(self.whole.columns)), cells.tobytes())


def user_tables(entries: tuple[StudyTable, ...], shared: ReadingKeys) -> list[UserTable]:
    if all(entry.is_typed for entry in entries):
        load_tables([], shared)  # Refuses data options, which would have nothing to apply to.
    tables = [
        UserTable(entry.name or _name(entry.file, number if len(entries) > 1 else ""), entry, shared)
        for number, entry in enumerate(entries, start=1)
    ]
    names = [table.name for table in tables]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two datasets are both called {repeated[0]!r}. Rename one, or name it once.")
    return tables


def _name(source: Any, number: int | str) -> str:
    if isinstance(source, Dataset):
        return source.name
    return name_of(source) if hasattr(source, "__fspath__") else f"data{number}"


def _plain(cells: pd.Series) -> pd.Series:
    cells = cells.infer_objects()
    return cells.astype(float if pd.api.types.is_numeric_dtype(cells) else "str")


def _column(table: pd.DataFrame, name: str, option: str) -> str:
    alike = [name] if name in table else [each for each in table.columns if name_key(each) == name_key(name)]
    if len(alike) != 1:
        raise InputError(
            f"There is no column {name!r}, which {option} names. Choose from {listed(table, 30)}."
        )
    return alike[0]
