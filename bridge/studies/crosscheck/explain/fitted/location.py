"""Where a difference lives, for when no change was found that removes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from bridge.arrays import Bools, Floats
from bridge.prose import counted, listed, listing
from bridge.studies.crosscheck.explain.explanation import Explanation
from bridge.studies.crosscheck.explain.fitted.sides import (
    MIN_EVIDENCE,
    ROLES,
    Sides,
    from_logits,
    logits,
    numbers,
    rounded,
    with_column,
    with_columns,
)
from bridge.studies.crosscheck.explain.fitted.terms import explained_by_column

MAX_SUSPECTS = 12
# Fewer rows lie in a narrow range of every column, and their bounds would be their values.
MIN_ROWS_OF_RANGE = 5
# A region in which more rows agree lacks a condition. Some do agree, where probabilities are near 0 or 1.
MIN_DIFFERING_INSIDE = 0.8
_ONLY_WHERE = "That shows where the difference lives, and not what either side does there."


@dataclass(frozen=True, eq=False)
class _Condition:
    """Something that holds in all rows that differ."""

    column: str
    kind: str
    words: str
    holds: Bools


def suspects(sides: Sides) -> list[str]:
    """The columns on which the difference depends most, the likeliest first."""
    if len(sides.runnable) < 2:
        scores = explained_by_column(sides)
    else:
        part = sides.sample.some_differing(60)
        donors = sides.sample.table.sample(len(part.table), replace=True, random_state=0, ignore_index=True)
        tables = [with_column(part.table, column, donors[column]) for column in sides.columns]
        original, port = (logits(part[role].answers(tables)) for role in ROLES)
        change = np.nan_to_num(port - original, nan=1) - np.nan_to_num(part.logit_difference, nan=1)
        scores = dict(zip(sides.columns, np.abs(change).mean(axis=(1, 2)), strict=True))
    return sorted(scores, key=lambda column: -scores[column])[:MAX_SUSPECTS]


def locate(sides: Sides, columns: Sequence[str]) -> Explanation | None:
    """The rows or the columns to which the difference is confined."""
    region = region_of(sides)
    if region and region.verified:
        return region
    return _held_columns(sides, columns) or region or _associated_column(sides)


def _can_verify(sides: Sides) -> bool:
    return len(sides.runnable) == 2 and sides.evidence >= MIN_EVIDENCE


def region_of(sides: Sides) -> Explanation | None:
    """Up to four conditions that hold in every row that differs, and in few others."""
    inside, agreeing = np.ones(len(sides.table), dtype=bool), ~sides.differing
    conditions = list(_conditions(sides))
    chosen: list[_Condition] = []
    while conditions and len(chosen) < 4:
        best = min(conditions, key=lambda each: (inside & each.holds & agreeing).sum())
        if (inside & best.holds & agreeing).sum() >= 0.6 * (inside & agreeing).sum():
            break
        chosen.append(best)
        inside &= best.holds
    if not chosen:
        return None
    sentences = [
        f"In every row that differs, {listing([each.words for each in chosen])}. "
        f"Of the {counted(inside.sum(), 'such row')}, {int(sides.differing.sum()):,} differ."
    ]
    verified = (
        _can_verify(sides)
        and sides.differing[inside].mean() >= MIN_DIFFERING_INSIDE
        and all(_agree_outside(sides, each, chosen) for each in chosen)
    )
    if verified:
        sentences.append(f"Run again with other values there, the two agree. {_ONLY_WHERE}")
    else:
        sentences.append("This describes the rows. It could not be verified as the cause.")
    causes = dict.fromkeys(f"{each.column} ({each.kind})" for each in chosen)
    return Explanation("; ".join(causes), bool(verified), sentences)


def _conditions(sides: Sides) -> Iterator[_Condition]:
    for column in sides.columns:
        cells = sides.table[column]
        differing = cells[sides.differing]
        if differing.isna().all():
            yield _Condition(column, "missing values", f"{column!r} is missing", cells.isna().to_numpy())
        elif differing.isna().any():
            continue
        elif column in sides.levels:
            levels = sorted(differing.unique(), key=str)
            kind = f"level {levels[0]}" if len(levels) == 1 else "levels"
            words = f"{column!r} is {'' if len(levels) == 1 else 'one of '}{listed(levels)}"
            yield _Condition(column, kind, words, cells.isin(levels).to_numpy())
        elif len(differing) >= MIN_ROWS_OF_RANGE:
            yield from _bounds(column, numbers(sides.table, column), differing.min(), differing.max())
    incomplete = sides.table[sides.columns].isna()
    if incomplete[sides.differing].any(axis=1).all():
        names = [name for name in sides.columns if incomplete[name][sides.differing].any()]
        words, holds = f"one of {listed(names)} is missing", incomplete[names].any(axis=1).to_numpy()
        yield _Condition(", ".join(names), "missing values", words, holds)


def _bounds(column: str, values: Floats, low: float, high: float) -> Iterator[_Condition]:
    yield _Condition(column, "range", f"{column!r} is at least about {rounded(low, 2)}", values >= low)
    yield _Condition(column, "range", f"{column!r} is at most about {rounded(high, 2)}", values <= high)


def _agree_outside(sides: Sides, condition: _Condition, chosen: Sequence[_Condition]) -> bool:
    """Whether the rows that differ agree once they have the values of rows that meet the other conditions."""
    others = [each.holds for each in chosen if each is not condition]
    contrast = np.logical_and.reduce([~condition.holds, *others])
    if not contrast.any():
        return False
    part = sides.take(np.flatnonzero(sides.differing))
    donors = sides.table[contrast].sample(len(part.table), replace=True, random_state=0, ignore_index=True)
    if condition.column in donors:
        table = with_column(part.table, condition.column, donors[condition.column])
    else:  # The condition is on the missing values of several columns.
        table = part.table.fillna(donors)
    original, port = (part[role].answers([table])[0] for role in ROLES)
    return bool(np.isfinite(original).any() and part.close(original, port).all())


def _held_columns(sides: Sides, columns: Sequence[str]) -> Explanation | None:
    """The fewest columns that, held at any of several values, leave a constant difference in log odds."""
    if not _can_verify(sides):
        return None
    part = sides.sample.mixed(30)
    groups = [group for size in (1, 2, 3) for group in combinations(columns[: 8 - size], size)]
    for group in groups:
        complete = sides.sample.table[list(group)].dropna().drop_duplicates()
        if len(group) == len(sides.columns) or len(complete) < 2:
            continue
        held: list[Any] = complete.sample(min(6, len(complete)), random_state=0).to_dict("records")
        # Values at which no row differs could not refute it.
        telling: list[Any] = part.table.loc[part.differing, list(group)].dropna().head(3).to_dict("records")
        if telling and _constant_difference(part, [*held, *telling]) and _constant_difference(sides, telling):
            sentence = (
                f"The difference depends on {listed(group)} alone. Run again with the same value there in "
                f"all rows, the two differ by a constant in log odds. {_ONLY_WHERE}"
            )
            return Explanation(f"{', '.join(group)} (effect)", True, [sentence])
    return None


def _constant_difference(sides: Sides, held: Sequence[dict[str, Any]]) -> bool:
    tables = [with_columns(sides.table, each) for each in held]
    original, port = (sides[role].answers(tables) for role in ROLES)
    shifts = np.nanmedian(logits(port) - logits(original), axis=1, keepdims=True)
    # Where the held columns decide everything, any difference would be constant.
    varies = np.nanmax(original, axis=1) - np.nanmin(original, axis=1) > sides.tolerance
    return bool(varies.any() and sides.close(from_logits(logits(original) + shifts), port).all())


def _associated_column(sides: Sides) -> Explanation | None:
    explained = explained_by_column(sides)
    column = max(explained, key=explained.__getitem__, default=None)
    if column is None or explained[column] < 0.6 or len(sides.table) < 50:
        return None
    sentence = (
        f"{column!r} accounts for {100 * explained[column]:.0f} % of the variance of the difference in log "
        "odds. This is an association, and could not be verified as the cause."
    )
    return Explanation(f"{column} (effect)", False, [sentence])
