"""A model that lives in a worker process of its own."""

import os
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bridge.engines.foreign import start_host
from bridge.engines.foreign.records import Answer, Description
from bridge.engines.records import Engine
from bridge.engines.workers.launch import Runtime
from bridge.engines.workers.worker import Worker
from bridge.errors import FitError, FitTimeout, InputError
from bridge.models.foreign.interface import UNNAMED_CLASSES, ForeignModel, ForeignPrediction

# Some packages hold a number for each row and tree, so both sides of a batch are bounded.
BATCH_ROWS = 20_000
BATCH_CELLS = 2_000_000


class Host:
    """The worker of one model, which no other shares: loading can run any code, and change the runtime.

    ``request`` is the call that loads the model. It is made again if the process has ended.
    """

    def __init__(self, engine: Engine, request: tuple[Any, ...], name: str, timeout: float | None) -> None:
        self._runtime, self._request, self._timeout = Runtime.of(engine), request, timeout
        self._lock = threading.Lock()
        try:
            self.description: Description = self._start()
        except FitTimeout:
            raise
        except FitError as error:
            raise InputError(f"Cannot use {name}: {str(error).rstrip('.')}.") from error

    def call(self, method: str, *arguments: Any) -> Any:
        with self._lock:
            if self._owner != os.getpid() or not self._worker.alive:
                self.close()
                self._start()
            return self._worker.call(method, *arguments, timeout=self._timeout)

    def close(self) -> None:
        self._finalizer()

    def _start(self) -> Any:
        self._worker, self._owner = Worker(self._runtime), os.getpid()
        self._finalizer = weakref.finalize(self, _stop, self._worker, self._owner)
        try:
            self._worker.start_runtime(start_host)
            return self._worker.call(*self._request, timeout=self._timeout)
        except BaseException:
            self.close()
            raise


@dataclass(eq=False, kw_only=True)
class HostedModel(ForeignModel):
    host: Host

    def close(self) -> None:
        self.host.close()


def described(name: str, description: Description) -> dict[str, Any]:
    """The fields of a ``ForeignModel`` that follow from its description."""
    coefficients = description.coefficients
    return {
        "title": f"{name} ({description.kind})" if name else f"fitted {description.kind}",
        "classes": description.classes,
        "positive": description.positive,
        "inputs": description.inputs,
        "coefficients": None if coefficients is None else pd.Series(coefficients, dtype=float),
        "has_own_labels": description.has_own_labels,
        "versions": description.versions,
        "notes": list(description.notes),
    }


def in_batches(
    model: ForeignModel, table: pd.DataFrame, answer: Callable[[pd.DataFrame], Answer], split: bool = True
) -> ForeignPrediction:
    """Predict ``table`` a part at a time, so that memory does not grow with the model's needs per row."""
    size = max(1, min(BATCH_ROWS, BATCH_CELLS // max(1, table.shape[1])) if split else len(table))
    starts = range(0, len(table), size)
    try:
        parts = [answer(table.iloc[start : start + size]) for start in starts]
    except FitError as error:
        raise type(error)(f"{model.title} failed to predict: {error}") from error
    shape = (len(table), len(model.classes or UNNAMED_CLASSES))
    probabilities = np.full(shape, np.nan) if any(part.probabilities is not None for part in parts) else None
    labels = np.full(len(table), -1) if any(part.labels is not None for part in parts) else None
    for start, part in zip(starts, parts, strict=True):
        for whole, own in ((probabilities, part.probabilities), (labels, part.labels)):
            if whole is not None and own is not None:
                whole[start : start + size] = own
    if probabilities is None and labels is None:
        probabilities = np.full(shape, np.nan)
    return ForeignPrediction.of(Answer(probabilities, labels), model.classes, table.index)


def _stop(worker: Worker, owner: int) -> None:
    if owner == os.getpid():
        worker.close()
    else:
        worker.disown()
