"""Step three: choose a learner for each row.

Every method is a list of rules. Each rule keeps the candidates that score highest on it, and the first
in the pool wins if several outlast them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bridge.arrays import Bools, Ints
from bridge.errors import InputError
from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.selection.competence import Competence, CompetenceScores

PRECISION = "LCA-precision"
POOL_ORDER = "pool order"
# A rule's name, and scores that broadcast to (rows, learners).
Rule = tuple[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Choice:
    """``remaining[s]`` (pool, rows) marks the candidates that outlast ``rules[s]``."""

    rules: list[str]
    remaining: list[Bools]

    @property
    def tied(self) -> Bools:
        """Shape (rows, pool): the learners that no rule tells apart."""
        return self.remaining[-1].T

    @property
    def learner(self) -> Ints:
        """Shape (rows,): the chosen learner's place in the pool."""
        return np.asarray(self.remaining[-1].argmax(axis=0))

    @property
    def deciding_rule(self) -> NDArray[np.str_]:
        """Shape (rows,): the first rule that left one candidate."""
        undecided = sum(candidates.sum(axis=0) > 1 for candidates in self.remaining)
        return np.asarray(np.array([*self.rules, POOL_ORDER])[undecided])


def as_method(name: str) -> str:
    """Check a method's name, in any case."""
    known = {method.lower(): method for method in (*METHODS, PRECISION)}
    if str(name).lower() not in known:
        raise InputError(f"There is no selection method {name!r}. Choose from {', '.join(known.values())}.")
    return known[name.lower()]


def needs_predictions(method: str) -> bool:
    """Whether the choice depends on every learner's label for the new row."""
    return method.startswith("LCA")


def needs_training(method: str) -> bool:
    """Whether the choice depends on the learners' answers for their own training rows."""
    return method.startswith(("A1", "A3"))


def choose(method: str, competence: Competence, pool: Sequence[int]) -> Choice:
    """Apply a method to the learners at the positions ``pool``."""
    return _narrow(_rules(method, competence, pool), pool, len(competence.regions.sizes))


def cases(competence: Competence, pool: Sequence[int]) -> Ints:
    """Shape (rows,): 1 if removal leaves no learner of the pool, 2 if one, 3 if several."""
    return np.asarray(1 + np.minimum(competence.survives[:, pool].sum(axis=1), 2))


def best_single(validation: CompetenceScores, pool: Sequence[int]) -> int:
    """The place in the pool of the learner with the highest accuracy, then the least error."""
    rules = [("accuracy", validation.accuracy), ("MAE", -validation.error)]
    return int(_narrow(rules, pool, 1).learner[0])


def _rules(method: str, competence: Competence, pool: Sequence[int]) -> list[Rule]:
    if method == "OLA":
        return [("local accuracy", competence.local_accuracy)]
    if method == "LCA":
        return [("local class accuracy", competence.class_accuracy)]
    if method == PRECISION:
        return [("local class precision", competence.class_precision)]

    def criterion(rows: str, scores: CompetenceScores) -> Rule:
        if method.endswith("CA"):
            return f"{rows} accuracy", scores.accuracy
        return f"{rows} recall", scores.recall[competence.majority_class]

    validation, training = competence.record.validation, competence.record.training
    # If removal leaves no learner, all tie on it and so all stay candidates.
    common = [("removal", competence.survives), criterion("validation", validation)]
    second = [("validation MAE", -validation.error)]
    if method.startswith("A2"):
        return common + second
    assert training is not None
    first = [criterion("training", training), ("training MAE", -training.error)]
    if method.startswith("A1"):
        return common + first
    none_left = cases(competence, pool)[:, None] == 1
    return common + _only(first, none_left) + _only(second, ~none_left)


def _only(rules: list[Rule], rows: Bools) -> list[Rule]:
    return [(name, np.where(rows, scores, 0)) for name, scores in rules]


def _narrow(rules: Sequence[Rule], pool: Sequence[int], n_rows: int) -> Choice:
    remaining = [np.ones((len(pool), n_rows), dtype=bool)]
    for _, scores in rules:
        contending = np.where(remaining[-1], np.atleast_2d(scores).T[list(pool)], -np.inf)
        remaining.append(contending == contending.max(axis=0))
    return Choice([name for name, _ in rules], remaining[1:])
