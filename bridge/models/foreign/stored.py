"""A model that ``clinbridge fit`` wrote."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.data.cohort import DataOptions
from bridge.data.schema import Field
from bridge.engines.foreign.records import Answer
from bridge.models.fitting import FittedModel
from bridge.models.foreign.hosted import in_batches
from bridge.models.foreign.interface import ForeignModel, ForeignPrediction, Input
from bridge.models.predicting import apply_model


@dataclass(eq=False, kw_only=True)
class StoredModel(ForeignModel):
    model: FittedModel

    def predict(self, table: pd.DataFrame) -> ForeignPrediction:
        return in_batches(self, table[[each.name for each in self.inputs_of(table) or ()]], self._answer)

    def _answer(self, table: pd.DataFrame) -> Answer:
        # `predict` would stop to ask about rows that look unlike the training rows, and here that is wanted.
        accepted = DataOptions(keep=tuple(table.columns))
        prediction = apply_model(self.model, table.reset_index(drop=True), accepted, None).prediction
        probabilities = np.full((len(table), len(self.model.schema.classes)), np.nan)
        labels = np.full(len(table), -1)
        probabilities[prediction.rows], labels[prediction.rows] = prediction.probabilities, prediction.labels
        return Answer(None if self.model.learner.hard_labels else probabilities, labels)


def open_stored(model: FittedModel, name: str = "") -> StoredModel:
    classes, kind = model.schema.classes, f"clinbridge's {model.learner.label}"
    return StoredModel(
        title=f"{name} ({kind})" if name else kind,
        classes=tuple(classes),
        positive=classes[-1] if len(classes) == 2 else None,
        inputs=tuple({column.source: _input(column) for column in model.schema.columns}.values()),
        versions=model.versions,
        notes=list(model.notes),
        model=model,
    )


def _input(column: Field) -> Input:
    if column.levels is not None:
        return Input(column.source, column.levels, "category")
    return Input(
        column.source, kind="number" if column.notation == "plain" and not column.unit else "unknown"
    )
