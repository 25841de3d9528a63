"""Open a pair's sides, compare them on each table, and gather what the run stores."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from bridge.errors import InputError
from bridge.experiment.messages import shareable
from bridge.experiment.options import RunOptions
from bridge.experiment.run import Fit, Outcomes, Result
from bridge.models.foreign.interface import ForeignModel
from bridge.models.foreign.opening import fit_script, open_model
from bridge.resampling.splits import Split, derive_seed
from bridge.studies.crosscheck.agreement import MIN_SEEDS, TOLERANCE
from bridge.studies.crosscheck.explain import Explanation, explain_fitted
from bridge.studies.crosscheck.fitted.classes import Alignment, Answers, align, with_columns_of_original
from bridge.studies.crosscheck.fitted.comparison import FittedComparison, compare_fitted
from bridge.studies.crosscheck.fitted.trained import train
from bridge.studies.crosscheck.fitted.verdicts import FittedOnTable
from bridge.studies.crosscheck.pairs import Pair, unused
from bridge.studies.crosscheck.raw_tables import UserTable
from bridge.studies.crosscheck.settings import CrosscheckSettings, FittedRecord, PairRecord
from bridge.studies.crosscheck.storing import Additions, empty_run, result_of

# Stands for the outcome of every row, which a comparison of fitted models does not use.
NO_OUTCOME = -1


@dataclass(frozen=True, eq=False)
class RowByRow:
    """Checks the pairs whose port is fitted. ``taken`` are the names of the run's other datasets."""

    additions: Additions
    settings: CrosscheckSettings
    options: RunOptions
    explain: bool
    taken: Sequence[str]

    def check(self, pair: Pair, tables: Sequence[UserTable]) -> PairRecord:
        record = pair.record(datasets=[table.name for table in tables])
        for table in tables:
            with ExitStack() as stack:
                original = stack.enter_context(self._original(pair, table, self.options.seed))
                port = stack.enter_context(open_model(pair.given[1].source, timeout=self.options.timeout))
                sides = with_columns_of_original(align(original, port, table.positive), table.inputs)
                record = self._on_table(pair, record, table, sides)
        return record

    def _original(self, pair: Pair, table: UserTable, seed: int) -> ForeignModel:
        side, timeout = pair.given[0], self.options.timeout
        if side.is_fitted:
            return open_model(side.source, timeout=timeout)
        if side.is_script:
            return fit_script(side.source, table.whole, target=table.target, seed=seed, timeout=timeout)
        if table.target is None and not table.entry.is_typed:
            raise InputError(
                f"{pair.names[0]} is an algorithm, and has to be fitted. Name the outcome with --target."
            )
        return train(pair.original, table.dataset, table.inputs, seed, timeout)

    def _on_table(self, pair: Pair, record: PairRecord, table: UserTable, sides: Alignment) -> PairRecord:
        compared = compare_fitted(sides, table.inputs, self.settings.tolerance)
        stored_as = unused(table.name, [*self.taken, *self.additions.checksums])
        fits = self._add(pair, table, stored_as, sides, compared)
        found = FittedRecord(stored_as, compared.real.compares_labels, compared.findings)
        notes = [*record.notes, *sides.notes, *_notes(pair, sides)]
        record = replace(record, fitted=record.fitted | {table.name: found}, notes=list(dict.fromkeys(notes)))
        run = self.additions.joined(empty_run(Path(), self.options.seed))
        case = FittedOnTable(run, self.settings, record, table.name, fits[:1], fits[1:])
        if not pair.given[0].is_fitted and case.verdict == "different" and case.real_faults:
            found = replace(found, spread=self._spread(pair, table, sides, compared.real.original))
            record = replace(record, fitted=record.fitted | {table.name: found})
            case = replace(case, pair=record)
        if not self.explain or record.explanation or case.verdict in self.settings.passing:
            return record
        return replace(record, explanation=_explained(case, sides, table.inputs, compared))

    def _add(
        self, pair: Pair, table: UserTable, name: str, sides: Alignment, compared: FittedComparison
    ) -> list[Fit]:
        additions, rows, real = self.additions, np.arange(len(table.whole)), compared.real
        outcome = np.full(len(rows), NO_OUTCOME)
        additions.datasets.append(Outcomes(name, sides.classes, table.inputs.shape[1], outcome, rows, None))
        additions.checksums[name] = table.checksum
        additions.describe(pair.original.id, pair.names[0], sides.original, real.original)
        additions.describe(pair.port.id, pair.names[1], sides.port, real.port)
        if port_of := pair.original.port_of:
            additions.learners[pair.original.id] = replace(
                additions.learners[pair.original.id], port_of=port_of
            )
        # To raise an error where the original has no answer either is to agree with it.
        failed = (real.original.crashed.all(), (real.port.crashed & real.original.answered).any())
        results = [
            Result("failed", shareable(answers.error), detail=answers.error)
            if fails
            else result_of(answers, time)
            for answers, fails, time in zip((real.original, real.port), failed, compared.seconds, strict=True)
        ]
        split = Split("all", 0, rows[:0], rows)
        fits = [Fit(name, split, side.id, result) for side, result in zip(pair.sides, results, strict=True)]
        additions.fits += fits
        place = {"dataset": table.name, "learner": pair.names[0], "port": pair.names[1]}
        additions.made_up += [place | row for row in compared.differing.to_dict("records")]
        return fits

    def _spread(self, pair: Pair, table: UserTable, sides: Alignment, first: Answers) -> float:
        """The largest mean difference between two fits of the original. It is 0 if the first two agree."""
        fits, spread = [first.scores], 0.0
        for number in range(1, MIN_SEEDS):
            with self._original(pair, table, derive_seed(self.options.seed, number)) as model:
                again = replace(sides.original, model=model)
                fits.append(again.answers(table.inputs, again.missing_patterns(table.inputs)).scores)
            means = (
                np.nan_to_num(np.abs(one - other)).max(axis=1).mean() for one, other in combinations(fits, 2)
            )
            if (spread := float(max(means))) <= TOLERANCE:
                return 0.0
        return spread


def _notes(pair: Pair, sides: Alignment) -> list[str]:
    notes = [f"{model.title}: {note}" for model in (sides.original, sides.port) for note in model.notes]
    if not pair.given[0].is_fitted:
        notes.append("The original was fitted on the whole table. The port was not refitted.")
    if not (sides.original.can_predict_new_rows and sides.port.can_predict_new_rows):
        notes.append("No made-up rows were tried, since a file of predictions cannot answer them.")
    return notes


def _explained(
    case: FittedOnTable, sides: Alignment, table: pd.DataFrame, compared: FittedComparison
) -> Explanation | None:
    if not compared.real.both.any() or case.verdict == "inconclusive":
        return None
    settings = case.settings
    tolerance = settings.identical_within if settings.require == "identical" else case.allowed
    made_up = compared.counting if case.status == "ok" else None
    return explain_fitted(sides.original, sides.port, table, made_up=made_up, tolerance=tolerance)
