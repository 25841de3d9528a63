"""One adapter per runtime. Each is imported only in the process that runs it."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Protocol

from bridge.arrays import Floats, Ints
from bridge.engines.records import Accepts, Engine, Matrix, Spec, TrainingData


class Adapter(Protocol):
    """What a runtime must do. A model is whatever ``fit`` returns."""

    def describe(self, spec: Spec) -> Accepts:
        """Check the learner's name and options, and say what it takes."""

    def fit(self, spec: Spec, table: TrainingData, seed: int) -> Any:
        """Train on prepared rows, among which every class occurs."""

    def predict(self, model: Any, inputs: Matrix) -> tuple[Floats | None, Ints | None]:
        """Scores (rows, classes) and labels (rows,). One may be None, and then follows from the other."""

    def dump(self, model: Any) -> bytes: ...

    def load(self, native: bytes) -> Any: ...

    def discard(self, model: Any) -> None:
        """Free what garbage collection would not."""


def start_adapter(engine: Engine, settings: Mapping[str, Any]) -> Adapter:
    """Start the runtime in this process."""
    name = {"r": "RAdapter", "weka": "WekaAdapter", "h2o": "H2oAdapter", "python": "PythonAdapter"}[engine]
    adapter: Adapter = getattr(import_module(f"{__name__}.{engine}"), name)(**settings)
    return adapter
