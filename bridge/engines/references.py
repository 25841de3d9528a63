"""Translate options that refer to the user's classes and inputs into the codes that a runtime gets.

A runtime sees classes by code, with the positive one second, and a table whose constant inputs are gone
and whose categories may be indicators. Options are written for the user's own table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bridge.engines.records import Spec
from bridge.errors import FitError

# Our own option, which says in what order unnamed values list the classes.
CLASS_ORDER = "class_order"


@dataclass(frozen=True)
class References:
    """The user's names for what one fit sees.

    Attributes
    ----------
    classes : tuple of str
        The class names, by code.
    inputs : tuple of str
        The user's inputs, before any was dropped or expanded.
    sources : tuple of int
        For each column that the runtime gets, its position in ``inputs``.
    levels : tuple of int
        For each of those columns, its number of levels, or 0 if it is numeric.
    order : tuple of int or None
        The class codes in the order that the user declared, if any.
    """

    classes: tuple[str, ...]
    inputs: tuple[str, ...]
    sources: tuple[int, ...]
    levels: tuple[int, ...]
    order: tuple[int, ...] | None = None

    @classmethod
    def of(cls, spec: Spec, order: Any = None, levels: tuple[int, ...] = ()) -> "References":
        """``order`` is the value of ``class_order``. Before a fit, each input stands for itself."""
        inputs = spec.inputs or spec.columns
        sources = spec.sources or tuple(range(len(inputs)))
        codes = None
        if order is not None:
            codes = tuple(_find(CLASS_ORDER, label, spec.classes, "classes") for label in as_list(order))
            if sorted(codes) != list(range(len(spec.classes))):
                raise FitError(f"{CLASS_ORDER} must name each class once: {', '.join(spec.classes)}")
        return cls(spec.classes, inputs, sources, levels or (0,) * len(sources), codes)

    def class_code(self, option: str, label: object) -> int:
        return _find(option, label, self.classes, "classes")

    def unnamed_order(self, option: str, way_out: str = "") -> tuple[int, ...]:
        """The class codes in the order in which unnamed values list them.

        R, H2O and scikit-learn sort the labels, while reports put the positive class second. The order
        is taken as meant only where all of these agree.
        """
        if self.order is not None:
            return self.order
        if not self.classes:
            raise FitError(f"{option} refers to classes, whose names do not reach this learner")
        if not _plainly_sorted(self.classes):
            named = ", ".join(f'"{name}": ...' for name in self.classes)
            way_out = way_out or f"Write {option}={{{named}}}, or add {CLASS_ORDER}={list(self.classes)}"
            raise FitError(f"{option} does not say in which order it lists the classes. {way_out}")
        return tuple(range(len(self.classes)))

    def per_class(self, option: str, value: Any, default: float | None = None) -> list[Any]:
        """One value for each class, by code. A class that is not named gets ``default``, if there is one."""
        if isinstance(value, Mapping):
            by_code = _by_position(option, value, self.classes, "classes")
        else:
            values = as_list(value)
            if len(values) != len(self.classes):
                raise FitError(f"{option} needs one value for each class: {', '.join(self.classes)}")
            uniform = all(each == values[0] for each in values)
            by_code = dict(
                zip(range(len(values)) if uniform else self.unnamed_order(option), values, strict=True)
            )
        if default is None and (
            lacking := [name for at, name in enumerate(self.classes) if at not in by_code]
        ):
            raise FitError(f"{option} has no value for the class {lacking[0]!r}")
        return [by_code.get(code, default) for code in range(len(self.classes))]

    def loss_matrix(self, option: str, value: Any) -> list[list[Any]]:
        """Losses by true class (rows) and predicted class. An error that is not named costs 1."""
        size = len(self.classes)
        if isinstance(value, Mapping):
            losses = 1 - np.eye(size)
            for true, row in _by_position(option, value, self.classes, "classes").items():
                if not isinstance(row, Mapping):
                    raise FitError(f"write {option} as {{true class: {{predicted class: loss}}}}")
                for predicted, loss in _by_position(option, row, self.classes, "classes").items():
                    losses[true, predicted] = loss
            return list(losses.tolist())
        given = np.array(value, dtype=object)
        if given.shape not in ((size, size), (size * size,)):
            raise FitError(f"{option} needs a row and a column for each class: {', '.join(self.classes)}")
        at = np.argsort(self.unnamed_order(option))
        # R fills a matrix from a flat vector column by column.
        return list(given.reshape(size, size, order="F")[np.ix_(at, at)].tolist())

    def columns(self, option: str, names: Any) -> list[int]:
        """The positions of the runtime's columns that stand for the inputs of these names."""
        if not all(isinstance(name, str) for name in as_list(names)):
            raise FitError(f"{option} takes the names of inputs, as text")
        wanted = [_find(option, name, self.inputs, "inputs") for name in as_list(names)]
        return [at for each in wanted for at, source in enumerate(self.sources) if source == each]

    def per_column(self, option: str, value: Any, default: Any = None, ordered: bool = False) -> list[Any]:
        """One value for each of the runtime's columns, from one for each input or from named ones.

        With ``ordered``, any value but ``default`` gives a direction, which a category does not have.
        """
        if isinstance(value, Mapping):
            by_input = _by_position(option, value, self.inputs, "inputs")
        else:
            by_input = dict(enumerate(as_list(value)))
            if len(by_input) != len(self.inputs):
                raise FitError(
                    f"{option} needs one value for each of the {len(self.inputs)} inputs "
                    f'({_some(self.inputs)}), and has {len(by_input)}. Or name them: {{"input": value}}'
                )
        values = [by_input.get(source, default) for source in self.sources]
        for source, levels, each in zip(self.sources, self.levels, values, strict=True):
            if each is None:
                raise FitError(f"{option} has no value for the input {self.inputs[source]!r}")
            if ordered and each != default and (levels or self.sources.count(source) > 1):
                raise FitError(
                    f"{option} gives a direction to {self.inputs[source]!r}, whose categories have no order. "
                    "Code it as numbers, or leave it unconstrained"
                )
        return values


def as_list(value: Any) -> list[Any]:
    """The items of a sequence, or a single value as one item."""
    if isinstance(value, np.ndarray):
        return list(np.atleast_1d(value).tolist())
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _by_position(option: str, values: Mapping[Any, Any], names: Sequence[str], kind: str) -> dict[int, Any]:
    found = {_find(option, label, names, kind): value for label, value in values.items()}
    if len(found) < len(values):
        raise FitError(f"{option} names one of the {kind} twice")
    return found


def _find(option: str, label: object, names: Sequence[str], kind: str) -> int:
    """The exact name, or else the only one that differs by case or by how a number is written."""
    if str(label) in names:
        return names.index(str(label))
    near = [at for at, name in enumerate(names) if _plain(name) == _plain(label)]
    if len(near) == 1:
        return near[0]
    known = f"the {kind} in training are {_some(names)}" if names else "no names reach this learner"
    raise FitError(f"{option} names {label!r}, but {known}")


def _plain(label: object) -> str:
    text = str(label).casefold().removesuffix(".0")
    return {"false": "0", "true": "1"}.get(text, text)


def _plainly_sorted(names: Sequence[str]) -> bool:
    """Whether numbers rise, or text is in order both by code point and as a locale would sort it."""
    try:
        numbers = [float(name) for name in names]
    except ValueError:
        letters = ["".join(filter(str.isalnum, name.casefold())) for name in names]
        return list(names) == sorted(names) and letters == sorted(set(letters))
    return numbers == sorted(numbers)


def _some(names: Sequence[str], most: int = 12) -> str:
    return ", ".join([*names[:most], "..."] if len(names) > most else names)
