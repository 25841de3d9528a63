"""Rebuild the numeric matrix that an R model was fitted on, from the names that R gave its columns.

Only names with one reading are accepted: a column, a level's indicator (``smokerformer``), and products of
these (``age:sexM``).
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.arrays import Bools
from bridge.engines.foreign.records import Column, Input, as_label
from bridge.errors import InputError
from bridge.models.foreign.columns import holds_logicals, holds_numbers, positions_among
from bridge.models.foreign.interface import INTERCEPT

# Between a column's name and a level: model.matrix has nothing, dummyVars a dot, and others an underscore.
SEPARATORS = ("", ".", "_")
USE_SCRIPT = "Give an R script that prepares the inputs, and defines fit_model and predict_model."


@dataclass(frozen=True)
class Factor:
    """A column of the table or, with ``level``, the indicator of one of its levels."""

    column: str
    level: str | None = None


class Design:
    """How each of ``names`` is made from ``table``, whose columns R knows by the keys of ``aliases``.

    Attributes
    ----------
    inputs : tuple of Input
        The table's columns that it is made from. A category's first level is the one with no indicator.
    """

    def __init__(self, names: Sequence[str], table: pd.DataFrame, aliases: Mapping[str, str]) -> None:
        self._names = names
        self._products = [_product(name, table, aliases) for name in names]
        factors = list(dict.fromkeys(factor for product in self._products for factor in product))
        self.inputs = tuple(
            _input(table[column], [factor.level for factor in factors if factor.column == column])
            for column in dict.fromkeys(factor.column for factor in factors)
        )

    def matrix(self, columns: Iterable[Column]) -> tuple[list[Column], Bools]:
        """Its columns, from those of ``inputs``, and which rows have a level that it cannot code."""
        given = {each.name: column for each, column in zip(self.inputs, columns, strict=True)}
        unseen = np.any([column.unseen for column in given.values()], axis=0)
        made = []
        for name, product in zip(self._names, self._products, strict=True):
            values = np.ones(len(unseen))
            for factor in product:
                column = given[factor.column]
                if factor.level is None or column.labels is None:
                    values = values * column.values
                else:
                    is_level = column.values == column.labels.index(factor.level)
                    values = values * np.where(np.isnan(column.values), np.nan, is_level)
            made.append(Column(name, values))
        return made, unseen


def category_from_indicators(
    cells: pd.Series, name: str, design: Sequence[str], others: Iterable[str]
) -> Input:
    """The levels of a factor that R called ``name``, in the order of its indicators among ``design``."""
    longer = tuple(other for other in others if other != name and other.startswith(name))
    parts = (part.replace("`", "") for each in design for part in each.split(":"))
    own = [part.removeprefix(name) for part in parts if part.startswith(name) and not part.startswith(longer)]
    present = {_dotted(level): level for level in _levels(cells)} | {level: level for level in _levels(cells)}
    # Where dots have replaced the colons, a product starts with one of the levels.
    products = tuple(f"{level}." for level in present)
    levels = [present.get(part, part) for part in own if part in present or not part.startswith(products)]
    return _input(cells, list(dict.fromkeys(levels)))


def _dotted(level: str) -> str:
    """As it is written in a name that has been through ``data.frame``."""
    return re.sub(r"[^\w.]", ".", level)


def _product(name: str, table: pd.DataFrame, aliases: Mapping[str, str]) -> tuple[Factor, ...]:
    if name in (INTERCEPT, "X.Intercept."):
        return ()
    for parts in (name.split(":"), [name]) if ":" in name and name not in aliases else ([name],):
        readings = [_readings(part.replace("`", ""), table, aliases) for part in parts]
        if all(len(each) == 1 for each in readings):
            return tuple(each[0] for each in readings)
    raise InputError(
        f"The model was fitted on a matrix, and it is not clear how its column {name!r} is made from the "
        f"table. {USE_SCRIPT}"
    )


def _readings(name: str, table: pd.DataFrame, aliases: Mapping[str, str]) -> list[Factor]:
    if name in aliases:
        return [Factor(aliases[name])]
    found, absent = [], []
    for alias, column in aliases.items():
        for start in (alias, f"factor({alias})", f"as.factor({alias})"):
            if not name.startswith(start):
                continue
            levels = _levels(table[column])
            for rest in (name.removeprefix(start + separator) for separator in SEPARATORS):
                matching = [level for level in levels if rest in (level, _dotted(level))]
                found += [Factor(column, level) for level in matching]
            if not holds_numbers(table[column]):
                absent.append(Factor(column, name.removeprefix(start)))
    return list(dict.fromkeys(found or absent))


def _levels(cells: pd.Series) -> list[str]:
    if holds_logicals(cells):
        return ["FALSE", "TRUE"]
    return [as_label(value) for value in cells.dropna().unique()]


def _input(cells: pd.Series, indicators: Sequence[str | None]) -> Input:
    name, coded = str(cells.name), [level for level in indicators if level is not None]
    if indicators and not coded:
        return Input(name, kind="number")
    present = _levels(cells)
    positions = positions_among(present, coded)
    rest = [level for level, at in zip(present, positions, strict=True) if at < 0]
    if len(rest) > 1 and coded and not holds_numbers(cells):
        # R's reference level sorts first, so the others are levels that the model has not seen.
        rest = [level for level in rest if level.casefold() < min(map(str.casefold, coded))] or rest
    if len(rest) > 1 or len(coded) < len(indicators) or not coded or any(_is_contrast(x) for x in coded):
        raise InputError(
            f"The model does not store the levels of {name!r}, and the names of its columns do not tell "
            f"them. {USE_SCRIPT}"
        )
    return Input(name, (*rest, *coded), "category")


def _is_contrast(level: str) -> bool:
    """Whether it is how R names a polynomial contrast of an ordered factor."""
    return level in (".L", ".Q", ".C")
