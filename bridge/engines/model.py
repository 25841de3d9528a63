"""A fitted learner with its preprocessing, inside an engine's process."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.engines.adapters import Adapter
from bridge.engines.preparation import (
    ColumnTransform,
    complete_rows,
    learn_columns,
    prepare,
    prepared_names,
    prepared_sources,
    usable_rows,
)
from bridge.engines.records import Matrix, Prediction, SavedModel, Spec, TrainingData
from bridge.errors import FitError

# Rows per call to a runtime, which bounds the memory that prediction takes.
BATCH = 20_000


@dataclass(frozen=True, eq=False)
class Model:
    """``columns`` is None if the learner prepares its own inputs; ``present`` lists the classes it saw."""

    adapter: Adapter
    native: Any
    columns: list[ColumnTransform] | None
    present: list[int]
    n_classes: int
    drops_rows: bool

    @classmethod
    def fit(cls, adapter: Adapter, spec: Spec, table: TrainingData, seed: int) -> "Model":
        if spec.missing == "drop":
            table = table.take(usable_rows(table.inputs, spec))
        present, outcome = np.unique(table.outcome, return_inverse=True)
        if len(present) < 2:
            rows = "complete training rows" if spec.missing == "drop" else "training rows"
            raise FitError(f"the {rows} hold {'one class' if len(present) else 'no class'} only")
        if len(present) > 2 and not spec.accepts.multiclass:
            raise FitError(f"this learner takes two classes, and there are {len(present)}")
        spec = replace(
            spec,
            classes=tuple(spec.classes[code] for code in present) if spec.classes else (),
            labels=tuple(spec.labels[code] for code in present) if spec.labels else (),
        )
        columns = None if spec.prepares_inputs else learn_columns(table.inputs, spec)
        if columns == []:
            raise FitError("every input is constant in the training rows")
        inputs = table.inputs if columns is None else prepare(table.inputs, columns)
        if spec.columns and columns:
            names = prepared_names(spec.columns, columns)
            spec = replace(spec, inputs=spec.columns, sources=prepared_sources(columns), columns=names)
        prepared = replace(table, inputs=inputs, outcome=outcome, n_classes=len(present))
        native = adapter.fit(spec, prepared, seed if spec.seed is None else spec.seed)
        return cls(adapter, native, columns, present.tolist(), table.n_classes, spec.missing == "drop")

    def predict(self, inputs: Matrix, rows: Ints) -> Prediction:
        """Answer for ``rows`` of ``inputs``, less any that the protocol takes away from this learner."""
        batches = [self._predict(inputs, rows[start : start + BATCH]) for start in range(0, len(rows), BATCH)]
        return Prediction(
            np.concatenate([batch.rows for batch in batches]),
            np.concatenate([batch.scores for batch in batches]),
            np.concatenate([batch.labels for batch in batches]),
        )

    def _predict(self, inputs: Matrix, rows: Ints) -> Prediction:
        inputs = inputs.take(rows)
        if self.columns is not None:
            inputs = prepare(inputs, self.columns)
        if self.drops_rows:
            kept = complete_rows(inputs.values)
            inputs, rows = inputs.take(kept), rows[kept]
        widened = np.zeros((len(rows), self.n_classes))
        if not len(rows):
            return Prediction(rows, widened, rows)
        scores, labels = validated(*self.adapter.predict(self.native, inputs), len(rows), len(self.present))
        widened[:, self.present] = scores
        return Prediction(rows, widened, np.array(self.present)[labels])

    def save(self) -> SavedModel:
        wrapping = {
            "columns": None if self.columns is None else [asdict(column) for column in self.columns],
            "present": self.present,
            "n_classes": self.n_classes,
            "drops_rows": self.drops_rows,
        }
        return SavedModel(json.dumps(wrapping), self.adapter.dump(self.native))

    @classmethod
    def load(cls, adapter: Adapter, saved: SavedModel) -> "Model":
        wrapping = json.loads(saved.wrapping)
        if wrapping["columns"] is not None:
            wrapping["columns"] = [ColumnTransform(**column) for column in wrapping["columns"]]
        return cls(adapter, adapter.load(saved.native), **wrapping)

    def discard(self) -> None:
        self.adapter.discard(self.native)


def validated(scores: Floats | None, labels: Ints | None, n_rows: int, n_classes: int) -> tuple[Floats, Ints]:
    """Check a runtime's answer, and derive the half that it did not give."""
    if scores is not None:
        if scores.shape != (n_rows, n_classes):
            raise FitError(f"the learner gave scores of shape {scores.shape}, not {(n_rows, n_classes)}")
        if undefined := int((~np.isfinite(scores)).any(axis=1).sum()):
            raise FitError(f"the learner gave NaN or infinite scores for {undefined} of {n_rows} rows")
        if labels is None:
            labels = scores.argmax(axis=1)
    if labels is None or labels.shape != (n_rows,):
        raise FitError(f"the learner did not give one label for each of {n_rows} rows")
    if unknown := int((~np.isin(labels, np.arange(n_classes))).sum()):
        raise FitError(f"the learner gave no known class for {unknown} of {n_rows} rows")
    labels = labels.astype(int)
    return np.eye(n_classes)[labels] if scores is None else scores, labels
