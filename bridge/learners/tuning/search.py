"""Choose among a tuned learner's candidates by their AUC on inner splits of the training rows.

Each inner fit is an ordinary fit on fewer rows of the same table. It is therefore prepared, seeded and
told of the classes just as the untuned learner is, and the search itself needs no process of its own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bridge.arrays import Ints
from bridge.data.written import Written
from bridge.engines import client
from bridge.engines.records import Prediction, Spec, TrainingData
from bridge.errors import FitError, FitTimeout, ToolchainError, explain
from bridge.learners.learner import Learner, ProtocolName
from bridge.learners.tuning.grid import settings_of
from bridge.learners.tuning.record import Trial, Tuning
from bridge.resampling.splits import Split, derive_seed, spare_last_of_class, splits_of
from bridge.resampling.stable_folds import stable_folds

INNER_FOLDS = 5
# AUCs this close differ only by rounding, and the earlier candidate wins.
TIE = 1e-12
# Raise it when a change here can change a choice, so that stored fits are made again.
REVISION = 1

# Fits a spec on the first rows, and predicts the second.
Evaluate = Callable[[Spec, Ints, Ints], Prediction]


@dataclass(frozen=True)
class Search:
    """The candidates for one table: the tuned values and the spec of each."""

    values: tuple[dict[str, str], ...]
    specs: tuple[Spec, ...]

    def run(self, table: TrainingData, rows: Ints, seed: int, evaluate: Evaluate) -> Tuning:
        """Try each candidate within ``rows``. ``FitError`` says that none can be chosen."""
        fixed = self.specs[0].seed
        splits = inner_splits(table, rows, seed if fixed is None else fixed)
        trials = []
        for values, spec in zip(self.values, self.specs, strict=True):
            try:
                answers = (evaluate(spec, split.train, split.test) for split in splits)
                trials.append(Trial(values, _mean_auc(table, answers)))
            except (FitTimeout, ToolchainError):
                raise
            except Exception as error:  # A Python learner may run in this process, and raise anything.
                trials.append(Trial(values, None, explain(error)))
        scores = {at: trial.auc for at, trial in enumerate(trials) if trial.auc is not None}
        if not scores:
            raise FitError(f"every candidate failed; with {trials[0].name}: {trials[0].error}")
        best = next(at for at, auc in scores.items() if auc >= max(scores.values()) - TIE)
        return Tuning(tuple(trials), best, len(splits))


def spec_or_search(
    learner: Learner,
    protocol: ProtocolName,
    classes: Iterable[Any],
    inputs: pd.DataFrame,
    written: Written | None = None,
) -> Spec | Search:
    """``Learner.spec_for``, or for a tuned learner that of each distinct candidate."""
    if not learner.tuned:
        return learner.spec_for(protocol, classes, inputs, written)
    values, specs = [], []
    for member, setting in zip(learner.members, settings_of(learner.options, inputs.shape[1]), strict=True):
        if setting.values not in values:
            candidate = replace(
                member, id=learner.id, options=setting.options, protocol=learner.protocol, seed=learner.seed
            )
            values.append(setting.values)
            specs.append(candidate.spec_for(protocol, classes, inputs, written))
    return Search(tuple(values), tuple(specs))


def specs_of(recipe: Spec | Search) -> tuple[Spec, ...]:
    return recipe.specs if isinstance(recipe, Search) else (recipe,)


def choose(recipe: Spec | Search, table: TrainingData, seed: int) -> tuple[Spec, Tuning | None]:
    """The spec to fit on all of ``table``, and the search that chose it if there was one."""
    if isinstance(recipe, Spec):
        return recipe, None

    def evaluate(spec: Spec, train: Ints, test: Ints) -> Prediction:
        answer = client.fit(spec, table.take(train), seed).predict(table.inputs.take(test))
        return replace(answer, rows=test[answer.rows])

    tuning = recipe.run(table, np.arange(len(table.outcome)), seed, evaluate)
    return recipe.specs[tuning.best], tuning


def inner_splits(table: TrainingData, rows: Ints, seed: int) -> list[Split]:
    """Stratified folds of ``rows`` that keep groups whole, as positions in the table.

    Every class stays among the rows that are fitted. A fold with one class has no AUC, and is left out.
    """
    outcome, groups = table.outcome[rows], None if table.groups is None else table.groups[rows]
    folds = stable_folds(outcome, groups, INNER_FOLDS, derive_seed(seed, "tuning"))
    tests = [spare_last_of_class(fold, outcome, groups) for fold in folds]
    splits = splits_of("inner", [test for test in tests if len(np.unique(outcome[test])) > 1], len(rows))
    if not splits:
        units = "rows" if groups is None else "groups"
        raise FitError(f"too few training {units} hold each class to tune on inner splits")
    return [replace(split, train=rows[split.train], test=rows[split.test]) for split in splits]


def _mean_auc(table: TrainingData, answers: Iterable[Prediction]) -> float:
    """The AUC of scores.csv: the second class's, or of more classes the mean of each against the rest."""
    from sklearn.metrics import roc_auc_score

    by_split = []
    for answer in answers:
        outcome = table.outcome[answer.rows]
        weights = None if table.weights is None else table.weights[answer.rows]
        if len(present := np.unique(outcome)) > 1:  # The paper protocol may have dropped a class's rows.
            areas = [
                roc_auc_score(outcome == code, answer.scores[:, code], sample_weight=weights)
                for code in (present if table.n_classes > 2 else [1])
            ]
            by_split.append(np.mean(areas))
    if not by_split:
        raise FitError("the complete rows of no inner split hold two classes")
    return float(np.mean(by_split))
