"""mlr learners through rpy2. This runs under the toolchain's Python; r/adapter.R is its other half."""

from collections.abc import Mapping
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from rpy2 import rinterface
from rpy2.rinterface_lib import embedded

from bridge.arrays import Floats, Ints
from bridge.engines.records import Accepts, Matrix, Spec, TrainingData
from bridge.errors import FitError


class RAdapter:
    def __init__(self, sources: list[str], library: str) -> None:
        embedded.set_initoptions(("clinbridge", "--vanilla", "--no-echo"))
        rinterface.initr()
        rinterface.baseenv[".libPaths"](library)
        rinterface.baseenv["library"]("mlr")
        for source in sources:
            rinterface.baseenv["source"](source)
        self._guarded = rinterface.globalenv["guarded"]
        self._learners: dict[str, Any] = {}

    def describe(self, spec: Spec) -> Accepts:
        has = set(self._call("learner_properties", self._learner(spec)))
        return Accepts("missings" in has, "factors" in has, "multiclass" in has, "prob" in has)

    def fit(self, spec: Spec, table: TrainingData, seed: int) -> Any:
        if isinstance(spec.options, Mapping):
            seed = spec.options.get("seed", seed)
        inputs, outcome = _columns(table.inputs), _integers(table.outcome)
        return self._call("fit_model", self._learner(spec), *inputs, outcome, table.n_classes, seed)

    def predict(self, model: Any, inputs: Matrix) -> tuple[Floats | None, Ints | None]:
        answer = self._call("predict_model", model, *_columns(inputs))
        if answer.typeof == rinterface.RTYPES.INTSXP:
            return None, np.array(answer.memoryview())
        return np.array(answer.memoryview()).reshape(len(inputs.values), -1), None

    def dump(self, model: Any) -> bytes:
        with NamedTemporaryFile() as file:
            self._call("dump_model", model, file.name)
            return file.read()

    def load(self, native: bytes) -> Any:
        with NamedTemporaryFile() as file:
            file.write(native)
            file.flush()
            return self._call("load_model", file.name)

    def discard(self, model: Any) -> None:
        pass

    def _learner(self, spec: Spec) -> Any:
        key = repr((spec.implementation, spec.options))
        if key not in self._learners:
            assert isinstance(spec.options, Mapping)
            given = {name: _value(value) for name, value in spec.options.items() if name != "seed"}
            options = rinterface.baseenv["list"](**given)
            self._learners[key] = self._call("build_learner", spec.implementation, options)
        return self._learners[key]

    def _call(self, function: str, *arguments: Any) -> Any:
        result = self._guarded(rinterface.globalenv[function], *arguments)
        if "clinbridge_failure" in result.rclass:
            message = str(result[0])
            raise MemoryError() if "cannot allocate" in message else FitError(message)
        return result


def _columns(inputs: Matrix) -> tuple[Any, Any]:
    values = np.ascontiguousarray(inputs.values.T, dtype=float).ravel()
    return rinterface.FloatSexpVector.from_memoryview(values.data), _integers(np.array(inputs.levels))


def _integers(values: Ints) -> Any:
    return rinterface.IntSexpVector.from_memoryview(values.astype(np.int32).data)


def _value(value: Any) -> Any:
    """An option as R data. It is never parsed, so text stays text."""
    if value is None:
        return rinterface.NULL
    if isinstance(value, Mapping):
        return rinterface.baseenv["list"](**{name: _value(item) for name, item in value.items()})
    items = np.atleast_1d(value)
    if items.dtype.kind == "b":
        return rinterface.BoolSexpVector(items.tolist())
    if items.dtype.kind in "iuf":
        return rinterface.FloatSexpVector(items.astype(float).tolist())
    return rinterface.StrSexpVector(items.astype(str).tolist())
