"""An R script as an algorithm: fitted on a split's training rows, once for each seed."""

from dataclasses import dataclass, field, replace

import numpy as np

from bridge.arrays import Ints
from bridge.engines.records import Prediction
from bridge.errors import InputError
from bridge.experiment.run import Result
from bridge.models.foreign.opening import fit_script
from bridge.resampling.splits import Split, derive_seed
from bridge.studies.crosscheck.fitted.classes import Answers, align
from bridge.studies.crosscheck.fitted.trained import KnownClasses
from bridge.studies.crosscheck.pairs import Pair
from bridge.studies.crosscheck.raw_tables import UserTable
from bridge.studies.crosscheck.storing import Additions


@dataclass(eq=False)
class ScriptFits:
    """The fits of a pair's script on one table. They are made when first asked for."""

    pair: Pair
    table: UserTable
    additions: Additions
    seed: int
    timeout: float
    _results: list[Result] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.table.entry.is_typed:
            raise InputError(
                f"{self.pair.names[0]} needs the outcome as a column. Give a file or a data frame."
            )

    def with_its_limits(self) -> Pair:
        """The pair, with a script that answers no incomplete row marked as taking none."""
        incomplete = np.flatnonzero(self.table.dataset.inputs.isna().any(axis="columns"))
        every = np.arange(len(self.table.dataset.rows))
        if not len(incomplete) or self._answers(every, incomplete, self.seed).answered.all():
            return self.pair
        original = self.pair.original
        return replace(
            self.pair, original=replace(original, accepts=replace(original.accepts, missing=False))
        )

    def results(self, split: Split, count: int) -> list[Result]:
        """One for each of the first ``count`` seeds. After one answer twice, it is not run again."""
        made = self._results
        while len(made) < count:
            if len(made) >= 2 and _alike(*made[:2]):
                made.append(made[0])
                continue
            answers = self._answers(split.train, split.test, derive_seed(self.seed, len(made)))
            if unanswered := int((~answers.answered).sum()):
                own = f"the learner gave no known class for {unanswered} of {len(split.test)} rows"
                made.append(Result("failed", answers.error or own))
            else:
                made.append(Result("ok", test=Prediction(split.test, answers.scores, answers.labels)))
        return made[:count]

    def _answers(self, train: Ints, test: Ints, seed: int) -> Answers:
        """Under the dataset's classes, in its order."""
        table, dataset = self.table, self.table.dataset
        training = table.whole.iloc[dataset.rows[train]]
        source = self.pair.given[0].source
        with fit_script(source, training, target=table.target, seed=seed, timeout=self.timeout) as model:
            outcome = KnownClasses(title=table.name, classes=dataset.classes, positive=dataset.classes[-1])
            answers = align(outcome, model, table.positive).port.answers(
                table.inputs.iloc[dataset.rows[test]]
            )
            self.additions.describe(self.pair.original.id, self.pair.names[0], model, answers)
        return answers


def _alike(first: Result, second: Result) -> bool:
    if first.test is None or second.test is None:
        return first.test is second.test
    return np.array_equal(first.test.scores, second.test.scores)
