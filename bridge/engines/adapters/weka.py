"""Weka classifiers through python-weka-wrapper3."""

import logging
from typing import Any

import jpype
import numpy as np
from weka.core import jvm

from bridge.arrays import Floats, Ints
from bridge.engines.command_line import CommandLine
from bridge.engines.records import Accepts, Matrix, Spec, TrainingData
from bridge.errors import FitError

# No option is likely to have this value, so it shows which flag sets the seed.
MARKER_SEED = 1_987_654_321


class WekaAdapter:
    """A model is the classifier and the header that it was trained with."""

    def __init__(self, classpath: list[str]) -> None:
        jvm.start(class_path=classpath, bundled=False, packages=False, logging_level=logging.ERROR)
        self._batch = jpype.JClass("clinbridge.engine.WekaBatch")
        self._classifiers = jpype.JClass("weka.classifiers.AbstractClassifier")
        self._serialization = jpype.JClass("weka.core.SerializationHelper")

    def describe(self, spec: Spec) -> Accepts:
        has = self._build(spec).getCapabilities().handles
        kind = jpype.JClass("weka.core.Capabilities$Capability")
        if not has(kind.BINARY_CLASS):
            raise FitError("it does not predict classes")
        return Accepts(has(kind.MISSING_VALUES), has(kind.NOMINAL_ATTRIBUTES), has(kind.NOMINAL_CLASS))

    def fit(self, spec: Spec, table: TrainingData, seed: int) -> tuple[Any, Any]:
        classifier = self._seeded(spec, seed)
        header = self._batch.header(_integers(np.array(table.inputs.levels)), table.n_classes)
        classifier.buildClassifier(self._batch.table(header, _rows(table.inputs), _integers(table.outcome)))
        return classifier, header

    def predict(self, model: tuple[Any, Any], inputs: Matrix) -> tuple[Floats | None, Ints | None]:
        classifier, header = model
        if _learns_while_predicting(classifier):
            classifier = self._classifiers.makeCopy(classifier)
        flat = self._batch.predict(classifier, self._batch.table(header, _rows(inputs), None))
        answer = np.array(flat).reshape(len(inputs.values), -1)
        return answer[:, :-1], np.nan_to_num(answer[:, -1], nan=-1).astype(int)

    def dump(self, model: tuple[Any, Any]) -> bytes:
        stream = jpype.JClass("java.io.ByteArrayOutputStream")()
        self._serialization.writeAll(stream, jpype.JArray(jpype.JObject)(model))
        return bytes(memoryview(stream.toByteArray()))

    def load(self, native: bytes) -> Any:
        return tuple(self._serialization.readAll(jpype.JClass("java.io.ByteArrayInputStream")(native)))

    def discard(self, model: Any) -> None:
        pass

    def folds(self, outcome: Ints, n_folds: int, seed: int) -> list[tuple[Ints, Ints]]:
        # Java's generator reads 48 bits of a seed, so this changes none that fits in a long.
        found = self._batch.folds(_integers(outcome), int(outcome.max()) + 1, n_folds, seed % 2**48)
        rows = [np.array(each, dtype=int) for each in found]
        return list(zip(rows[::2], rows[1::2], strict=True))

    def _build(self, spec: Spec) -> Any:
        # Looked up first, because forName would take a misspelt name for part of another.
        try:
            jpype.JClass(spec.implementation)
        except TypeError:
            raise FitError("Weka has no class of that name; add its jar with `clinbridge add`") from None
        return self._classifiers.forName(
            spec.implementation, CommandLine.parse(str(spec.options or "")).in_effect().words()
        )

    def _seeded(self, spec: Spec, seed: int) -> Any:
        """Weka's seed flag is -S, -Q or -W by learner. If the options hold it, it wins."""
        classifier = self._build(spec)
        set_seed = getattr(classifier, "setSeed", None) or getattr(classifier, "setRandomSeed", None)
        if set_seed is None:
            return classifier
        set_seed(MARKER_SEED)
        listed = list(classifier.getOptions())
        given = [*CommandLine.parse(str(spec.options or "")).in_effect().words(), "--"]
        # J48 lists no seed unless it prunes by reduced error, and then refuses one.
        flag = listed[listed.index(str(MARKER_SEED)) - 1] if str(MARKER_SEED) in listed else None
        if flag is None or flag in given[: given.index("--")]:
            return self._build(spec)
        set_seed(seed)
        return classifier


def _learns_while_predicting(classifier: Any) -> bool:
    """IBk widens its normalising ranges with every row that it is asked about."""
    if not hasattr(classifier, "getNearestNeighbourSearchAlgorithm"):
        return False
    distance = classifier.getNearestNeighbourSearchAlgorithm().getDistanceFunction()
    return hasattr(distance, "getDontNormalize") and not distance.getDontNormalize()


def _rows(inputs: Matrix) -> Any:
    return jpype.JArray(jpype.JDouble)(inputs.values.ravel())


def _integers(values: Ints) -> Any:
    return jpype.JArray(jpype.JInt)(values.astype(np.int32))
