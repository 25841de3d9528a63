"""The user's own division of the rows: folds, or one test set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bridge.data.checks.grouping import Grouping
from bridge.data.columns.column import Column
from bridge.data.columns.levels import as_categories, find_levels, match_levels
from bridge.data.files.table import tidy
from bridge.data.findings import Findings, Question, option
from bridge.errors import InputError
from bridge.prose import counted, listed

_TRAINING = ("train", "training", "dev", "development", "derivation")
_TESTING = ("test", "testing", "holdout", "hold-out", "val", "valid", "validation")


def held_out_levels(levels: Sequence[str]) -> list[str]:
    """If the levels name the parts of a train/test split, those that are not for training."""
    parts = {level: level.lower().removesuffix(" set") for level in levels}
    testing = [level for level, part in parts.items() if part in _TESTING]
    training = [level for level, part in parts.items() if part in _TRAINING]
    return testing if training and len(testing) + len(training) == len(levels) else []


def unused_split(name: str, levels: Sequence[str]) -> str | None:
    """The question about an input that says which rows are for testing."""
    if not (testing := held_out_levels(levels)):
        return None
    return (
        f"The column {name!r} divides the rows into {listed(levels)}. To test on one part, give "
        f"{option('--holdout', f'{name}={testing[0]}')}. To use all rows alike, give "
        f"{option('--drop', name)}."
    )


def read_partition(
    role: str, column: Column, value: str | None, grouping: Grouping, findings: Findings
) -> dict[str, pd.Series]:
    """The role ``folds`` or ``holdout`` of a dataset. Folds that are called train and test are a hold-out."""
    if (blank := column.codes < 0).any():
        raise Question(
            f"{column} gives no {'fold' if role == 'folds' else 'part'} at {column.table.place_name} "
            f"{column.places[blank][0]}. Give every row one, or leave out the option."
        )
    levels, positions = find_levels(column)
    if role == "folds" and (testing := held_out_levels(levels)):
        if len(testing) > 1:
            raise Question(
                f"{column} has {listed(levels)}, which are not folds. Name the test set, as in "
                f"{option('--holdout', f'{column.name}={testing[0]}')}, in place of --folds-from."
            )
        role, value = "holdout", testing[0]
    if role == "holdout":
        aliases = {cell: levels[at] for cell, at in zip(column.distinct, positions, strict=True)}
        (test,) = match_levels([tidy("test" if value is None else value)], levels, aliases)
        if test < 0 or len(levels) < 2:
            raise InputError(
                f"{column} has {listed(levels)}. --holdout needs rows with the value {value or 'test'!r} to "
                "test on, and others to train on. Name the value, as in "
                f"{option('--holdout', f'{column.name}={levels[-1]}')}."
            )
        levels, positions = ("train", "test"), (positions == test).astype(int)
        tested = column.counts[positions == 1].sum()
        findings.notes.append(
            f"{column.name!r} gives one split: {counted(len(blank) - tested, 'row')} for training, and "
            f"{tested:,} for testing."
        )
    parts = as_categories(column, levels, positions)
    if (
        grouping.codes is not None
        and len(np.unique(grouping.codes * len(levels) + parts.codes)) > grouping.codes.max() + 1
    ):
        raise Question(
            f"{column} puts rows with the same {grouping.column!r} in different folds, which would flatter "
            "every learner. Mend the column, leave out its option or, if the rows are unrelated, give "
            "--group none."
        )
    return {role: pd.Series(parts, name=column.name)}
