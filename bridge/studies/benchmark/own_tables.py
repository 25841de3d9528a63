"""The user's own tables among the study's datasets."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainValidator, ValidationInfo

from bridge.data.check import Check
from bridge.data.dataset import Dataset
from bridge.data.public.catalogue import PUBLIC
from bridge.errors import InputError
from bridge.learners.options import split_list
from bridge.studies.keys import as_items, as_path
from bridge.studies.tables import ReadingKeys, StudyTable, load_tables


def _entry(value: Any, info: ValidationInfo) -> str | StudyTable:
    if not isinstance(value, str):
        return StudyTable.model_validate(value, context=info.context)
    if ":" not in value:
        return value
    # A file's name and a column's may both hold a colon.
    cuts = [
        (as_path(value[:at], info), value[at + 1 :]) for at in range(1, len(value) - 1) if value[at] == ":"
    ]
    if not cuts:
        raise InputError(f"{value!r} lacks a file or an outcome column. Write FILE:TARGET.")
    existing = (cut for cut in cuts if os.path.isfile(cut[0]))  # noqa: PTH113 (pathlib may raise)
    file, target = next(existing, cuts[-1])
    return StudyTable.model_validate({"file": file, "target": target})


def _entries(value: Any) -> tuple[Any, ...]:
    return tuple(split_list(value)) if isinstance(value, str) else as_items(value)


# Each is a public dataset's id, or a StudyTable from FILE:TARGET or from the keys of a table.
Datasets = Annotated[
    tuple[Annotated[str | StudyTable, PlainValidator(_entry)], ...], BeforeValidator(_entries)
]


def load_own(tables: Sequence[StudyTable], shared: ReadingKeys) -> list[tuple[Dataset, Check | None]]:
    """As ``load_tables``. None takes a public dataset's name, which would make it count as the paper's."""
    if given := [option for table in tables if (option := table.split_option(shared))]:
        raise InputError(f"All datasets are split by --schemes here, so a table cannot have {given[0]}.")
    loaded = load_tables(tables, shared)
    names = [dataset.name for dataset, _ in loaded]

    def distinct(dataset: Dataset, table: StudyTable) -> Dataset:
        taken = dataset.name.lower() in PUBLIC or names.count(dataset.name) > 1
        return (
            replace(dataset, name=f"{dataset.name}-{table.options(shared).target or 'own'}")
            if taken
            else dataset
        )

    return [(distinct(dataset, table), check) for (dataset, check), table in zip(loaded, tables, strict=True)]
