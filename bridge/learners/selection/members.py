"""The learners of a selector's pool, behind one way of asking them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, indexable

from bridge.arrays import Floats, Ints
from bridge.engines.estimators import fit_estimator, seeded
from bridge.errors import FitError, InputError
from bridge.learners.catalogue.lookup import resolve
from bridge.learners.classifier import Classifier
from bridge.learners.learner import label_of
from bridge.learners.options import split_list

# Models that predict a row in about the time it takes to measure its distance to this many others.
_QUICK_MODELS = ("tree", "linear_model", "naive_bayes", "discriminant_analysis", "neural_network")
_QUICK_COST = 250
# What else a search costs for each row, in the same unit.
_SEARCH_COST = 1_000


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a table, in order. It is held both as the user gave it and with our column types."""

    given: Any
    typed: pd.DataFrame
    positions: Ints

    @classmethod
    def of(cls, given: Any, typed: pd.DataFrame) -> "Rows":
        return cls(indexable(given)[0], typed, np.arange(len(typed)))

    def take(self, rows: Any) -> "Rows":
        return Rows(self.given, self.typed, self.positions[rows])

    def table(self, as_given: bool = False) -> Any:
        whole = self.given if as_given else self.typed
        return whole if len(self.positions) == len(self.typed) else _safe_indexing(whole, self.positions)


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted learner. ``codes`` gives the position of each of its classes among the selector's."""

    name: str
    estimator: Any
    codes: Ints
    n_classes: int

    def labels(self, rows: Rows) -> Ints:
        own: Ints = pd.Index(self.estimator.classes_).get_indexer(self.estimator.predict(self._see(rows)))
        return self.codes[own]

    def answer(self, rows: Rows) -> tuple[Ints, Floats]:
        """Its own labels and its probabilities, which are 0 and 1 if it gives labels only."""
        probabilities = np.zeros((len(rows.positions), self.n_classes))
        if isinstance(model := _thawed(self.estimator), Classifier):
            prediction = model.answer(self._see(rows))
            probabilities[:, self.codes] = prediction.probabilities
            return self.codes[prediction.labels], probabilities
        labels = self.labels(rows)
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.codes] = self.estimator.predict_proba(self._see(rows))
        else:
            probabilities[np.arange(len(labels)), labels] = 1
        return labels, probabilities

    def _see(self, rows: Rows) -> Any:
        return rows.table(as_given=not isinstance(self.estimator, Classifier))


def pool_entries(pool: Any) -> Sequence[Any]:
    """A pool as a list. It may be written as comma-separated text."""
    entries = split_list(pool) if isinstance(pool, str) else pool
    if not isinstance(entries, Sequence) or len(entries) < 2:
        raise InputError("pool must list learners to select from, at least two, such as ['LDA', 'J48'].")
    return entries


def unfitted_pool(pool: Any, seed: int) -> dict[str, Any]:
    """An estimator for each entry, by a name of its own."""
    named = [_unfitted(entry, seed) for entry in pool_entries(pool)]
    uses = Counter(name for name, _ in named)
    return {name if uses[name] == 1 else f"{name} #{at}": each for at, (name, each) in enumerate(named, 1)}


def fit_member(name: str, estimator: Any, rows: Rows, y: Any, groups: Any, classes: Any) -> Member:
    """Train ``estimator`` unless it is frozen. ``classes`` are the selector's."""
    try:
        if not isinstance(estimator, FrozenEstimator):
            fit_estimator(estimator, rows.table(as_given=not isinstance(estimator, Classifier)), y, groups)
    except FitError as error:
        raise FitError(f"{name}, in the pool, failed: {error}") from error
    codes = pd.Index(classes).get_indexer(estimator.classes_)
    if (codes < 0).any():
        raise InputError(f"{name} was fitted with classes that y does not hold. Give it the same labels.")
    return Member(name, estimator, codes, len(classes))


def answers(members: Sequence[Member], rows: Rows) -> tuple[Ints, Floats]:
    """Labels (rows, learners) and probabilities (rows, learners, classes)."""
    labels, probabilities = zip(*(member.answer(rows) for member in members), strict=True)
    return np.stack(labels, axis=1), np.stack(probabilities, axis=1)


def quicker_to_ask_all(members: Sequence[Member], n_validation: int) -> bool:
    """Whether asking every learner costs less than the region searches that their agreement would save."""
    frozen = [each.estimator.estimator for each in members if isinstance(each.estimator, FrozenEstimator)]
    modules = tuple(f"sklearn.{name}" for name in _QUICK_MODELS)
    quick = sum(type(model).__module__.startswith(modules) for model in frozen)
    return quick == len(members) and quick * _QUICK_COST <= n_validation + _SEARCH_COST


def _thawed(estimator: Any) -> Any:
    return estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator


def _unfitted(entry: Any, seed: int) -> tuple[str, Any]:
    if isinstance(entry, FrozenEstimator):
        inner = entry.estimator
        if isinstance(inner, Classifier):
            return inner.learner_.label, entry
        return label_of(type(inner).__name__, resolve(inner).port_of), entry
    learner = resolve(entry)
    if isinstance(entry, Pipeline):
        return label_of(type(entry[-1]).__name__, learner.port_of), seeded(clone(entry), seed)
    if isinstance(entry, Classifier):
        return learner.label, seeded(clone(entry), seed)
    return learner.label, Classifier(learner, protocol=learner.protocol or "sound", random_state=seed)
