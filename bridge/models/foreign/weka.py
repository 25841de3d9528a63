"""Weka's model files, with the table's columns matched to the header that was saved with the classifier."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bridge.engines.foreign.records import Answer
from bridge.models.foreign.columns import as_column, note_blank_levels
from bridge.models.foreign.hosted import Host, HostedModel, described, in_batches
from bridge.models.foreign.interface import ForeignPrediction

MISSING = "?"


@dataclass(eq=False, kw_only=True)
class WekaModel(HostedModel):
    def predict(self, table: pd.DataFrame) -> ForeignPrediction:
        inputs = self.inputs_of(table) or ()
        note_blank_levels(self, inputs, table)

        def answer(rows: pd.DataFrame) -> Answer:
            columns = [as_column(rows[each.name], each, missing=MISSING) for each in inputs]
            found: Answer = self.host.call("predict", columns)
            return found

        return in_batches(self, table[[each.name for each in inputs]], answer)


def open_weka(path: Path, timeout: float | None) -> WekaModel:
    host = Host("weka", ("load", str(path.absolute())), str(path), timeout)
    return WekaModel(**described(path.name, host.description), host=host)
