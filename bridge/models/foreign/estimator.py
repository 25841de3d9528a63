"""Fitted Python estimators: an object in this process, or a pickle in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from bridge.engines.foreign.python import EstimatorHost
from bridge.engines.foreign.records import Answer
from bridge.errors import FitError, InputError, explain
from bridge.models.foreign.hosted import Host, described, in_batches
from bridge.models.foreign.interface import ForeignModel, ForeignPrediction


@dataclass(eq=False, kw_only=True)
class EstimatorModel(ForeignModel):
    answer: Callable[[pd.DataFrame], Answer]
    not_inputs: Sequence[str]
    host: Host | None = None

    def predict(self, table: pd.DataFrame) -> ForeignPrediction:
        if (inputs := self.inputs_of(table)) is None:
            self.note("It stores no column names, so it is given the table's columns in their order.")
            table = table.drop(columns=list(self.not_inputs), errors="ignore")
        else:
            table = table[[each.name for each in inputs]]
        return in_batches(self, table, self.answer)

    def close(self) -> None:
        if self.host:
            self.host.close()


def open_pickle(path: Path, not_inputs: Sequence[str], timeout: float | None) -> EstimatorModel:
    host = Host("python", ("load", path.absolute()), str(path), timeout)
    answer = partial(host.call, "predict")
    return EstimatorModel(
        **described(path.name, host.description), answer=answer, not_inputs=not_inputs, host=host
    )


def open_estimator(estimator: Any, not_inputs: Sequence[str]) -> EstimatorModel:
    holder = EstimatorHost()
    try:
        description = holder.hold(estimator)
    except FitError as error:
        raise InputError(f"Cannot use the estimator: {error}.") from error

    def answer(table: pd.DataFrame) -> Answer:
        try:
            return holder.predict(table)
        except Exception as error:  # The user's code may raise anything.
            raise FitError(explain(error)) from error

    return EstimatorModel(**described("", description), answer=answer, not_inputs=not_inputs)
