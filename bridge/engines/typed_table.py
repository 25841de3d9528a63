"""The table as the user would give it to scikit-learn: their columns, categories and class labels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.engines.preparation import typical_value
from bridge.engines.records import Label, Matrix, Spec, as_written

_ESCAPES = str.maketrans("[]<", "\uff3b\uff3d\uff1c")


class Field(TypedDict):
    """How one input becomes a column of the frame. Models store it as JSON.

    ``levels`` are a category's names, and ``codes`` the numbers that stand for them in a ``Matrix``.
    ``typical`` is the training median or mode, which replaces missing values if ``imputed``.
    If ``escaped``, the characters that XGBoost refuses in a name are replaced by their full-width forms.
    """

    name: str
    form: Literal["number", "category", "text", "indicators"]
    levels: list[Label]
    codes: list[float]
    typical: float
    imputed: bool
    escaped: NotRequired[bool]


class Layout(TypedDict):
    """What a fitted estimator was given. With no ``fields`` it got an array; with no ``labels``, codes."""

    fields: NotRequired[list[Field]]
    labels: NotRequired[list[Label]]


def anonymous_frame(inputs: Matrix) -> pd.DataFrame:
    """The inputs as a frame whose columns and levels are numbered."""

    def column(values: Floats, levels: int) -> Any:
        if not levels:
            return values
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), numbered_levels(levels))

    pairs = zip(inputs.values.T, inputs.levels, strict=True)
    return pd.DataFrame({f"x{position}": column(*pair) for position, pair in enumerate(pairs)})


def typed_fields(spec: Spec, inputs: Matrix, text: bool) -> list[Field]:
    """The columns as they are. With ``text``, categories have pandas' text type."""
    fields: list[Field] = []
    for position, name in enumerate(spec.columns):
        n_levels = inputs.levels[position]
        coded: Mapping[str, float] = (
            dict(spec.categories[position])
            if spec.categories
            else {level: code for code, level in enumerate(numbered_levels(n_levels))}
        )
        fields.append(
            Field(
                name=name,
                form=("text" if text else "category") if coded else "number",
                levels=list(as_written(list(coded))),
                codes=[float(code) for code in coded.values()],
                typical=typical_value(inputs.values[:, position], categorical=bool(coded)),
                imputed=False,
            )
        )
    return fields


def concessions(fields: list[Field], inputs: Matrix, impute: bool, widen: bool) -> Iterator[list[Field]]:
    """The typed table, and then what to offer an estimator that refuses it, the least changed first.

    No column moves. With ``widen`` a category may become several indicators, and with ``impute`` missing
    values may be filled in.
    """

    def coded(field: Field, n_levels: int) -> Field:
        if not n_levels:  # A number, or a category that the paper protocol made one.
            return {**field, "form": "number"}
        return {**field, "form": "indicators"} if widen or n_levels <= 2 else field

    def filled(offer: list[Field]) -> list[Field]:
        return [{**field, "imputed": True} for field in offer]

    numeric = [coded(*pair) for pair in zip(fields, inputs.levels, strict=True)]
    offers = [fields] if numeric == fields else [fields, numeric]
    if impute and np.isnan(inputs.values).any():
        # An estimator that picks its columns may rely on their types, so those change last.
        order = [*offers, *map(filled, offers)] if widen else [o for f in offers for o in (f, filled(f))]
        yield from order
    else:
        yield from offers


def typed_frame(values: Floats, fields: Sequence[Field]) -> Any:
    """The frame. A category's first indicator has its name and place, and any others follow the inputs."""
    columns, further = [], []
    for cells, field in zip(values.T, fields, strict=True):
        if field["imputed"]:
            cells = np.where(np.isnan(cells), field["typical"], cells)
        first, *others = (
            column.rename(str(column.name).translate(_ESCAPES)) if field.get("escaped") else column
            for column in _columns(cells, field)
        )
        columns.append(first)
        further += others
    frame = pd.concat([*columns, *further], axis="columns")
    came_as_array = all(field["name"] == str(position) for position, field in enumerate(fields))
    if came_as_array and all(field["form"] == "number" for field in fields):
        return frame.to_numpy()
    return frame


def _columns(cells: Floats, field: Field) -> list["pd.Series[Any]"]:
    name, levels = field["name"], field["levels"]
    if field["form"] == "number":
        return [pd.Series(cells, name=name)]
    positions = _positions(cells, field["codes"])
    if field["form"] == "indicators":
        marked = [1] if len(levels) == 2 else range(len(levels))
        names = [name, *(f"{name}={levels[at]}" for at in marked[1:])]
        return [
            pd.Series(np.where(positions < 0, np.nan, positions == at), name=title)
            for title, at in zip(names, marked, strict=True)
        ]
    categories: pd.Index[Any] = pd.Index(levels)
    column = pd.Series(pd.Categorical.from_codes(positions, categories), name=name)
    return [column.astype("str") if field["form"] == "text" else column]


def _positions(cells: Floats, codes: Sequence[float]) -> Ints:
    """Each cell's place among the codes, or -1 if it is missing. A probe row may lie between two codes."""
    order = np.argsort(codes, kind="stable")
    nearest = np.searchsorted(np.asarray(codes)[order], cells).clip(max=len(codes) - 1)
    return np.where(np.isnan(cells), -1, order[nearest])


def numbered_levels(n_levels: int) -> "pd.Index[str]":
    return pd.Index([f"level{code:05}" for code in range(n_levels)], dtype=str)
