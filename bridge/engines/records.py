"""What crosses between the main process and an engine. Nothing here needs more than NumPy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.data.written import Written
from bridge.digests import digest

Engine = Literal["r", "weka", "h2o", "python"]
ENGINES: tuple[Engine, ...] = get_args(Engine)
# Weka takes a command line; the others take named values.
Options = Mapping[str, Any] | str
Label = str | int | float | bool


def as_written(names: Sequence[str]) -> tuple[Label, ...]:
    """Classes or levels as pandas would read them: whole numbers or booleans if all are, else text."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names):
        return tuple(map(int, names))
    if set(names) <= {"False", "True"}:
        return tuple(name == "True" for name in names)
    return tuple(names)


@dataclass(frozen=True)
class Accepts:
    """What a learner can take and give."""

    missing: bool = False
    categories: bool = False
    multiclass: bool = True
    probabilities: bool = True
    # A column with more levels than this becomes indicators even if the learner takes categories.
    max_levels: int | None = None
    # Only a runtime's own description says so; the catalogue's rows do not.
    weights: bool = False


@dataclass(frozen=True)
class Spec:
    """All that an engine knows of a learner.

    Attributes
    ----------
    missing
        What becomes of missing inputs: the learner gets them, loses those rows, or gets them imputed.
    scaled
        Standardise numeric inputs on the training rows.
    flags_as_levels
        A numeric input that is 0 or 1 in every training row counts as a category.
    prepares_inputs
        A Python estimator that gets the table unprepared, as a data frame.
    pickled
        An unfitted estimator, used in place of ``implementation``.
    seed
        Takes the place of the seed that each fit is given.
    classes, columns
        The user's names, if the options may refer to them. An adapter gets those of the classes and
        columns that it is given.
    inputs, sources
        For an adapter: the user's columns before any was dropped or expanded, and the position among them
        of each prepared column.
    categories
        For an estimator that gets the typed table: each input's levels, with the code of each.
    labels
        The class labels that a Python estimator is fitted on, if it does not get codes.
    written
        For a user's estimator: how the user had the columns of its typed table, and the groups' IDs.
    """

    engine: Engine
    implementation: str
    options: Options = field(default_factory=dict)
    accepts: Accepts = Accepts()
    missing: Literal["keep", "drop", "impute"] = "impute"
    scaled: bool = False
    flags_as_levels: bool = False
    prepares_inputs: bool = False
    pickled: bytes | None = None
    seed: int | None = None
    classes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    sources: tuple[int, ...] = ()
    categories: tuple[tuple[tuple[str, float], ...], ...] = ()
    labels: tuple[Label, ...] = ()
    written: Written = field(default_factory=Written)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Inputs with no names: ``values`` (rows, columns), and each column's number of levels, 0 if numeric."""

    values: Floats
    levels: tuple[int, ...]

    def take(self, rows: Ints) -> "Matrix":
        return Matrix(self.values[rows], self.levels)


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Inputs with their class codes, and their group codes and case weights if there are any."""

    inputs: Matrix
    outcome: Ints
    n_classes: int
    groups: Ints | None = None
    weights: Floats | None = None

    def take(self, rows: Ints) -> "TrainingData":
        groups = None if self.groups is None else self.groups[rows]
        weights = None if self.weights is None else self.weights[rows]
        return TrainingData(self.inputs.take(rows), self.outcome[rows], self.n_classes, groups, weights)


@dataclass(frozen=True, eq=False)
class Prediction:
    """A learner's answer for some rows.

    Attributes
    ----------
    rows
        Shape (n,): positions in the dataset. Under the ``paper`` protocol some may be left out.
    scores
        Shape (n, classes): the learner's own scores, which need not sum to 1.
    labels
        Shape (n,): the learner's own classes, not always those of the highest score.
    """

    rows: Ints
    scores: Floats
    labels: Ints

    @property
    def probabilities(self) -> Floats:
        """The scores scaled to sum to 1; equal where all are 0. Sums that are 1 are left alone."""
        totals = self.scores.sum(axis=1, keepdims=True)
        totals[np.isclose(totals, 1, rtol=0, atol=1e-9)] = 1
        scaled = np.full(self.scores.shape, 1 / self.scores.shape[1])
        np.divide(self.scores, totals, out=scaled, where=totals > 0)
        return scaled


@dataclass(frozen=True)
class SavedModel:
    """A fitted model outside its engine: ``wrapping`` is JSON, ``native`` the runtime's own serialisation.

    If ``reloaded``, workers answer from these bytes, and not from the fit that one may still hold.
    """

    wrapping: str
    native: bytes
    reloaded: bool = False

    @cached_property
    def token(self) -> str:
        """Its name in a worker, which must not hold one H2O model twice: they would share their trees."""
        return digest(self.wrapping, self.native, str(self.reloaded))


class NotLoaded(Exception):
    """The worker does not hold this table or model, and it must be sent."""
