"""What crosses to and from the worker that holds a user's fitted model. It needs NumPy alone."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from bridge.arrays import Bools, Floats, Ints

Kind = Literal["number", "category", "logical", "text", "unknown"]


@dataclass(frozen=True)
class Input:
    """A column that a model needs.

    Attributes
    ----------
    name : str
    levels : tuple of str or None
        A category's levels, in the model's order, if they are known.
    kind : {"number", "category", "logical", "text", "unknown"}
        A category has a fixed set of levels, and text has not. An unknown kind is passed as it comes.
    """

    name: str
    levels: tuple[str, ...] | None = None
    kind: Kind = "unknown"


@dataclass(frozen=True)
class Description:
    """What a model says of itself once it is loaded. ``ForeignModel`` explains most fields.

    Attributes
    ----------
    design
        The columns of the numeric matrix that it was fitted on, where it stores neither formula nor levels.
        With no ``inputs``, it is to be given that matrix.
    codes_text
        Whether it numbers the values of a text column afresh for each table, having stored no levels.
    row_by_row
        False if a row's prediction depends on the other rows, so that a table must not be split.
    """

    kind: str
    classes: tuple[str, ...] | None = None
    positive: str | None = None
    inputs: tuple[Input, ...] | None = None
    design: tuple[str, ...] = ()
    coefficients: dict[str, float] | None = None
    has_own_labels: bool = True
    codes_text: bool = False
    row_by_row: bool = True
    versions: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or with ``labels`` each row's position among them. NaN is a missing value.

    The first ``n_levels`` labels are the levels that the model knows.
    """

    name: str
    values: Floats
    labels: tuple[str, ...] | None = None
    n_levels: int = 0
    logical: bool = False

    @property
    def unseen(self) -> Bools:
        return np.zeros(len(self.values), dtype=bool) if self.labels is None else self.values >= self.n_levels


@dataclass(frozen=True, eq=False)
class Answer:
    """Probabilities (rows, classes) with NaN, and class codes with -1, for no answer. None if it has none."""

    probabilities: Floats | None
    labels: Ints | None

    def without(self, rows: Bools) -> "Answer":
        """The same, but with no answer for these rows."""
        return Answer(
            None if self.probabilities is None else np.where(rows[:, None], np.nan, self.probabilities),
            None if self.labels is None else np.where(rows, -1, self.labels),
        )


def as_label(value: object) -> str:
    """A class or level as text. A whole number has no decimals, as in the file that it was read from."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)
