"""What every fitted model offers, whichever program made it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from bridge.engines.foreign.records import Answer, Input
from bridge.errors import InputError
from bridge.prose import listed

__all__ = ["INTERCEPT", "UNNAMED_CLASSES", "ForeignModel", "ForeignPrediction", "Input"]

# What stands for the other class and the positive one, if a model does not know their names.
UNNAMED_CLASSES = ("0", "1")
INTERCEPT = "(Intercept)"


@dataclass(frozen=True, eq=False)
class ForeignPrediction:
    """A model's answers, under the table's own index. A row with no answer holds missing values.

    Attributes
    ----------
    probabilities : DataFrame or None
        A column for each of the model's classes, or ``"0"`` and ``"1"`` if it does not know their names.
        None if it gives labels only.
    labels : Series of str
        The model's own labels. Where it has no rule of its own, the first class of highest probability.
    """

    probabilities: pd.DataFrame | None
    labels: pd.Series

    @property
    def answered(self) -> pd.Series:
        """Whether each row has an answer."""
        return self.labels.notna()

    @classmethod
    def of(cls, answer: Answer, classes: Sequence[str] | None, index: pd.Index) -> Self:
        names = pd.Index(list(classes or UNNAMED_CLASSES), dtype="str")
        scores, codes = answer.probabilities, answer.labels
        if scores is not None:
            whole = np.isfinite(scores).all(axis=1)
            codes = np.where(whole, scores.argmax(axis=1) if codes is None else codes, -1)
            scores = np.where(codes[:, None] >= 0, scores, np.nan)
        assert codes is not None
        labels = pd.Series(names.array.take(codes, allow_fill=True), index)
        return cls(None if scores is None else pd.DataFrame(scores, index, names), labels)


@dataclass(eq=False, kw_only=True)
class ForeignModel(ABC):
    """A fitted model. As a context manager it ends its worker process, if it has one, on leaving.

    Attributes
    ----------
    title : str
        Its file and kind, such as ``risk.rds (R glm)``.
    classes : tuple of str or None
        Its own labels, in its own order. None if it does not know them, as a glm of a 0/1 response.
    positive : str or None
        The class that it treats as the event, or None if it names none.
    inputs : tuple of Input or None
        The columns that it needs under its own names, if it knows them. See ``inputs_of``.
    coefficients : Series or None
        For a linear model of two classes, each term's effect on the log odds of the second class.
        The intercept is ``(Intercept)``.
    has_own_labels : bool
        False if its labels are only ours, from its probabilities, as for a glm.
    can_predict_new_rows : bool
        False for a file of predictions, which answers only for the whole table that it was made from.
    versions : mapping of str to str
        The packages that it runs on here.
    notes : list of str
        Sentences for the user on all that was chosen or assumed. The first table can add to them.
        They may name columns, and quote no cell.
    """

    title: str
    classes: tuple[str, ...] | None = None
    positive: str | None = None
    inputs: tuple[Input, ...] | None = None
    coefficients: pd.Series | None = None
    has_own_labels: bool = True
    can_predict_new_rows: bool = True
    versions: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @abstractmethod
    def predict(self, table: pd.DataFrame) -> ForeignPrediction:
        """Predict each row of the user's raw table. Columns that the model does not need are ignored.

        Give the whole table first: levels that a model did not store are taken from the first one it sees.

        Raises
        ------
        InputError
            If the table lacks a column, or has text where the model needs numbers.
        FitError
            If the model crashes.
        """

    def inputs_of(self, table: pd.DataFrame) -> tuple[Input, ...] | None:
        """The columns that it reads, under the table's names, or None if it does not say."""
        if self.inputs is not None:
            self.require_columns([each.name for each in self.inputs if each.name not in table])
        return self.inputs

    def require_columns(self, absent: Sequence[str], advice: str = "Rename or add them.") -> None:
        if absent:
            raise InputError(f"{self.title} needs columns that the table lacks: {listed(absent)}. {advice}")

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def close(self) -> None:  # noqa: B027 (Most kinds hold nothing.)
        """End its worker. A later prediction starts another."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
