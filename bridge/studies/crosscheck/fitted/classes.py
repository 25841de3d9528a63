"""Match two models' classes, and ask each for its answers under the common names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bridge.arrays import Bools, Floats, Ints
from bridge.data.columns.levels import level_key, truth
from bridge.engines.foreign.records import Answer
from bridge.errors import FitError, FitTimeout, InputError
from bridge.models.foreign.interface import UNNAMED_CLASSES, ForeignModel, ForeignPrediction, Input
from bridge.prose import listed

# Rows that a model refuses are tried again in at most this many parts at each step.
MOST_PARTS = 64
TRIAL_ROWS = 200


@dataclass(frozen=True, eq=False)
class Answers:
    """One side's answers for a table.

    Attributes
    ----------
    scores : ndarray of shape (rows, classes)
        Its probabilities, or 1 for its label if it has none. NaN in a row with no answer.
    labels : ndarray of shape (rows,)
        Class codes, with -1 for no answer.
    crashed : ndarray of shape (rows,)
        The rows that have no answer because the model raised ``error``.
    """

    scores: Floats
    labels: Ints
    crashed: Bools
    has_probabilities: bool = True
    error: str = ""

    @property
    def answered(self) -> Bools:
        return self.labels >= 0


@dataclass(eq=False, kw_only=True)
class AlignedModel(ForeignModel):
    """A model whose classes go by the pair's names. ``codes`` has the place there of each of its own.

    ``columns`` are the only ones that it is given, if it cannot pick its own.
    """

    model: ForeignModel
    codes: dict[str, int]
    columns: list[str] | None = None

    def inputs_of(self, table: pd.DataFrame) -> tuple[Input, ...] | None:
        return tuple(map(Input, self.columns)) if self.columns else self.model.inputs_of(table)

    def predict(self, table: pd.DataFrame) -> ForeignPrediction:
        answers = self.answers(table, self.missing_patterns(table))
        if answers.crashed.all():
            raise FitError(answers.error)
        scores = answers.scores if answers.has_probabilities else None
        return ForeignPrediction.of(Answer(scores, answers.labels), self.classes, table.index)

    def missing_patterns(self, table: pd.DataFrame) -> list[Ints]:
        """Groupings for ``answers``: by whether any input is missing, and then by which are."""
        inputs = self.inputs_of(table)
        missing = (table if inputs is None else table[[each.name for each in inputs]]).isna()
        missing = missing.loc[:, missing.any()]
        if missing.empty:
            return []
        patterns = pd.factorize(pd.util.hash_pandas_object(missing, index=False))[0]
        return [missing.any(axis="columns").to_numpy().astype(int), patterns]

    def answers(self, table: pd.DataFrame, groupings: Sequence[Ints] = (), made_up: bool = False) -> Answers:
        """Predict the table. After a crash, rows are tried apart by each of ``groupings`` in turn.

        So a model that raises an error for one missing value still answers the other rows. Only in rows
        that are ``made_up`` is a value that it cannot take no fault of the user's.
        """
        table = table[self.columns] if self.columns else table
        assert self.classes is not None
        scores, labels = np.full((len(table), len(self.classes)), np.nan), np.full(len(table), -1)
        crashed, errors, has_probabilities = np.zeros(len(table), dtype=bool), [], True
        pending: list[tuple[Ints, int]] = [(np.arange(len(table)), 0)]
        while pending:
            rows, depth = pending.pop()
            try:
                prediction = self.model.predict(table if len(rows) == len(table) else table.iloc[rows])
            except (FitError, InputError) as error:
                if isinstance(error, InputError) and not made_up:
                    raise
                retried = self.can_predict_new_rows and not isinstance(error, FitTimeout)
                if retried and (parts := _parts(rows, groupings, depth)):
                    pending += parts
                else:
                    crashed[rows] = True
                    errors.append(str(error))
                continue
            has_probabilities = prediction.probabilities is not None
            scores[rows], labels[rows] = self._coded(prediction)
        return Answers(scores, labels, crashed, has_probabilities, errors[-1] if errors else "")

    def _coded(self, prediction: ForeignPrediction) -> tuple[Floats, Ints]:
        assert self.classes is not None
        own = pd.Index(list(self.codes)).get_indexer(pd.Index(prediction.labels))
        labels = np.array([*self.codes.values(), -1])[own]
        scores = np.eye(len(self.classes))[labels]
        if prediction.probabilities is not None:
            scores[:] = 0
            scores[:, list(self.codes.values())] = prediction.probabilities[list(self.codes)].to_numpy()
        scores[labels < 0] = np.nan
        return scores, labels


def _parts(rows: Ints, groupings: Sequence[Ints], depth: int) -> list[tuple[Ints, int]]:
    """The rows divided by the first grouping from ``depth`` on that divides them."""
    for at in range(depth, len(groupings)):
        codes, distinct = pd.factorize(groupings[at][rows])
        if len(distinct) > 1:
            # Any surplus of groups stays together.
            last = min(len(distinct), MOST_PARTS) - 1
            return [(rows[np.minimum(codes, last) == code], at + 1) for code in range(last + 1)]
    return []


@dataclass(frozen=True, eq=False)
class Alignment:
    """Both sides under ``classes``. ``notes`` say how those were matched, unless it was by label."""

    original: AlignedModel
    port: AlignedModel
    classes: tuple[str, ...]
    notes: list[str]


def align(original: ForeignModel, port: ForeignModel, positive: str | None = None) -> Alignment:
    """Match classes by label. Two classes under other labels are matched by which one is positive.

    Raises
    ------
    InputError
        If the classes cannot be matched, or neither side has the class ``positive``.
    """
    first, second = original.classes or UNNAMED_CLASSES, port.classes or UNNAMED_CLASSES
    if positive is not None and _place(positive, (*first, *second, original.positive or "")) is None:
        raise InputError(f"Neither side has a class {positive!r}. Give --positive one of {listed(first)}.")
    notes = []
    longer = max(first, second, key=len)
    if original.classes and port.classes and all(_place(c, longer) is not None for c in (*first, *second)):
        classes = longer
        if len(classes) == 2 and _positive_place(original, positive) == 0:
            classes = classes[::-1]
        codes = [{name: _place(name, classes) or 0 for name in own} for own in (first, second)]
    elif len(first) == len(second) == 2:
        # A file with the one column p_yes names a class, although it does not know the other.
        named = [side.positive for side in (original, port) if side.classes is None and side.positive]
        events = [_required_place(side, *named, positive) for side in (original, port)]
        codes = [
            {own[1 - event]: 0, own[event]: 1} for own, event in zip((first, second), events, strict=True)
        ]
        classes = tuple(codes[0] if original.classes else codes[1])
        if original.classes or port.classes:
            words = [_event_words(side, event) for side, event in zip((original, port), events, strict=True)]
            notes += [f"The original's {words[0]} is taken to be the port's {words[1]}."]
    else:
        raise InputError(
            f"The classes of {original.title} are {listed(first)}, and those of {port.title} are "
            f"{listed(second)}. Fit the port on the original's labels, so that they can be matched."
        )
    return Alignment(_aligned(original, classes, codes[0]), _aligned(port, classes, codes[1]), classes, notes)


def with_columns_of_original(sides: Alignment, table: pd.DataFrame) -> Alignment:
    """Give a port that stores no column names the original's columns, if it takes those and not the table."""
    if sides.port.inputs_of(table) is not None or not sides.port.can_predict_new_rows:
        return sides
    wanted = {each.name for each in sides.original.inputs_of(table) or ()}
    narrowed = replace(sides.port, columns=[name for name in table.columns if name in wanted])
    trial = table.iloc[:TRIAL_ROWS]
    if not wanted or sides.port.answers(trial, sides.port.missing_patterns(trial)).answered.any():
        return sides
    if not narrowed.answers(trial, narrowed.missing_patterns(trial)).answered.any():
        return sides
    return replace(
        sides,
        port=narrowed,
        notes=[*sides.notes, f"The port was given only {listed(narrowed.columns or ())}."],
    )


def _aligned(model: ForeignModel, classes: tuple[str, ...], codes: dict[str, int]) -> AlignedModel:
    # Coefficients are those of the model's own second class.
    reversed_ = codes[(model.classes or UNNAMED_CLASSES)[-1]] == 0
    return AlignedModel(
        title=model.title,
        classes=classes,
        positive=classes[1] if len(classes) == 2 else None,
        inputs=model.inputs,
        coefficients=-model.coefficients
        if reversed_ and model.coefficients is not None
        else model.coefficients,
        has_own_labels=model.has_own_labels,
        can_predict_new_rows=model.can_predict_new_rows,
        versions=model.versions,
        notes=model.notes,
        model=model,
        codes=codes,
    )


def _place(label: str | None, classes: Sequence[str]) -> int | None:
    """The class of that name, or else the one of another spelling, as TRUE is of True."""
    if label in classes:
        return classes.index(label)
    keys = [level_key(name) for name in classes]
    return keys.index(level_key(label)) if label is not None and level_key(label) in keys else None


def _positive_place(model: ForeignModel, *named: str | None) -> int | None:
    """Of two classes: the one that is named, the one that says yes, or the model's own positive class."""
    if model.classes is None:
        return 1
    answers = [truth("0" if name == "-1" else name) for name in model.classes]
    says_yes = model.classes[answers.index(True)] if set(answers) == {True, False} else None
    places = (_place(name, model.classes) for name in (*named, says_yes, model.positive))
    return next((place for place in places if place is not None), None)


def _required_place(model: ForeignModel, *named: str | None) -> int:
    if (place := _positive_place(model, *named)) is None:
        raise InputError(
            f"{model.title} has the classes {listed(model.classes or ())}, and the other side has other "
            "labels. Give --positive the one that the other side calls positive, or 1."
        )
    return place


def _event_words(model: ForeignModel, place: int) -> str:
    return f"class {model.classes[place]!r}" if model.classes else "positive class"
