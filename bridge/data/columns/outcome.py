"""Turn the outcome column into classes."""

from collections.abc import Iterator

import numpy as np

from bridge.arrays import Ints
from bridge.data.columns.column import Column
from bridge.data.columns.levels import find_levels, match_levels, truth
from bridge.data.files.layout import cell_text
from bridge.data.files.table import tidy
from bridge.data.findings import Findings, option
from bridge.data.schema import Field
from bridge.errors import InputError
from bridge.prose import listed

MAX_CLASSES = 30


def rows_with_outcome(column: Column) -> Ints:
    """The rows whose outcome is neither missing nor said to be unknown."""
    rows = np.flatnonzero(column.by_row(~column.unknown, False))
    if not len(rows):
        raise InputError(f"{column} is empty. Give --target the column that holds the outcome.")
    return rows


def find_classes(column: Column, positive: str | None, kept: bool, findings: Findings) -> tuple[Field, Ints]:
    """The classes, the positive one second, and each row's class. Every row must have an outcome."""
    levels, positions = (
        find_levels(column) if len(column.distinct) <= 10 * MAX_CLASSES else ((), np.arange(0))
    )
    if not 0 < len(levels) <= MAX_CLASSES:
        raise InputError(
            f"{column} has {len(column.distinct):,} different values, and the limit is {MAX_CLASSES} "
            "classes. Give --target a column of classes, such as yes and no."
        )
    if len(levels) == 1:
        raise InputError(
            f"{column} has only the class {levels[0]!r}, and at least two are needed. "
            "If an empty cell means no, fill it in."
        )
    aliases = {cell: levels[at] for cell, at in zip(column.distinct, positions, strict=True)}
    findings.questions += _doubtful_classes(column, levels, positions, asked=kept or positive is not None)
    chosen = None if positive is None else _named(column, aliases, positive)
    if chosen is None and len(levels) == 2 and (chosen := _inferred(levels, aliases)) is None:
        findings.questions.append(
            f"{column} has the classes {listed(levels)}. Name the one to detect, such as the disease: "
            f"{option('--positive', levels[0])} or {option('--positive', levels[1])}."
        )
    classes, renamed = levels, {level: level for level in levels}
    if chosen is not None:
        others = [level for level in levels if level != chosen]
        classes = (others[0] if len(others) == 1 else f"not {chosen}", chosen)
        renamed = {level: classes[level == chosen] for level in levels}
    spellings = renamed | {cell: renamed[level] for cell, level in aliases.items()}
    other_names = {old: new for old, new in sorted(spellings.items()) if old != new}
    of_level = np.array([classes.index(renamed[level]) for level in levels])
    return Field(column.name, classes, column.missing, other_names), column.by_row(of_level[positions], -1)


def _doubtful_classes(column: Column, levels: tuple[str, ...], positions: Ints, asked: bool) -> Iterator[str]:
    def leave_out(cells: np.ndarray) -> str:
        return option("--missing", f"{column.name}={column.distinct[cells].iloc[0][:60]}")

    answers = [None if level.isdigit() else truth(level) for level in levels]
    others = np.array([answer is None for answer in answers])[positions]
    if (lone := np.bincount(positions, column.counts)[positions] < 2).any():
        yield (
            f"{column} has a class with a single row, which cannot be both learnt and tested: "
            f"{column.cite(lone)}. Correct it, or leave the row out with {leave_out(lone)}."
        )
    elif not asked and len(levels) == 3 and set(answers) == {True, False, None}:
        yield (
            f"{column} says yes or no, but also has {column.cite(others)}. If that means that the outcome "
            f"is not known, give {leave_out(others)}. If it is a third class, give "
            f"{option('--keep', column.name)}."
        )


def _named(column: Column, aliases: dict[str, str], positive: object) -> str:
    levels = list(dict.fromkeys(aliases.values()))
    (at,) = match_levels([tidy(cell_text(positive))], levels, aliases)
    if at < 0:
        raise InputError(
            f"{column} has no class {positive!r}. Give --positive one of {listed(sorted(levels))}."
        )
    return str(levels[at])


def _inferred(levels: tuple[str, ...], aliases: dict[str, str]) -> str | None:
    """Labels are asked before the codes behind them."""
    for spellings in ({level: level for level in levels}, aliases):
        answers = {(truth("0" if cell == "-1" else cell), level) for cell, level in spellings.items()}
        if len(answers) == 2 and {answer for answer, _ in answers} == {False, True}:
            return dict(answers)[True]
    return None
