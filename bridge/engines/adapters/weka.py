"""Weka classifiers through python-weka-wrapper3."""

import logging
from typing import Any, NamedTuple

import jpype
import numpy as np
from weka.core import jvm

from bridge.arrays import Floats, Ints
from bridge.engines.adapters.weka_options import class_order, input_positions, refers_to_table, weka_options
from bridge.engines.command_line import CommandLine
from bridge.engines.records import Accepts, Matrix, Spec, TrainingData
from bridge.errors import FitError

# No option is likely to have this value, so it shows which flag sets the seed.
MARKER_SEED = 1_987_654_321


class WekaModel(NamedTuple):
    """A trained classifier, as Java objects that are saved in this order.

    Attributes
    ----------
    classifier, header
        The classifier, and the empty table that it was trained with.
    positions
        If options refer to attributes, each column's position in the header.
    rows_apart
        Whether a predicted row is kept from changing the answers for the rows after it.
    """

    classifier: Any
    header: Any
    positions: Any = None
    rows_apart: bool = False


class WekaAdapter:
    def __init__(self, classpath: list[str]) -> None:
        start_weka(classpath)
        self._batch = jpype.JClass("clinbridge.engine.WekaBatch")
        self._classifiers = jpype.JClass("weka.classifiers.AbstractClassifier")
        self._serialization = jpype.JClass("weka.core.SerializationHelper")
        self._referring: dict[tuple[str, str], bool] = {}

    def describe(self, spec: Spec) -> Accepts:
        classifier = self._build(spec)
        has = classifier.getCapabilities().handles
        kind = jpype.JClass("weka.core.Capabilities$Capability")
        if not has(kind.BINARY_CLASS):
            raise FitError("it does not predict classes")
        if spec.classes and self._refers_to_table(classifier, spec):
            class_order(classifier, spec)
        return Accepts(
            missing=has(kind.MISSING_VALUES),
            categories=has(kind.NOMINAL_ATTRIBUTES),
            multiclass=has(kind.NOMINAL_CLASS),
            weights=_takes_weights(classifier),
        )

    def effective_options(self, spec: Spec) -> dict[str, str]:
        """The classifier's own account of its options, by flag."""
        line = CommandLine.parse(str(CommandLine(tuple(map(str, self._build(spec).getOptions())))))
        found = {flag: " ".join(values) or "on" for flag, *values in line.flags}
        return found | ({"--": str(line.base)} if line.base else {})

    def fit(self, spec: Spec, table: TrainingData, seed: int) -> WekaModel:
        classifier = self._seeded(spec, seed)
        if table.weights is not None and not _takes_weights(classifier):
            raise FitError("it takes no row weights")
        refers = self._refers_to_table(classifier, spec)
        order = np.array((refers and class_order(classifier, spec)) or range(table.n_classes))
        inputs, positions = table.inputs, input_positions(classifier, spec) if refers else ()
        names = [f"f{at:03}x" for at in range(len(inputs.levels))]
        if positions:
            inputs, names = _restored(inputs, positions, len(spec.inputs)), list(spec.inputs)
        header = self._batch.header(names, _integers(np.array(inputs.levels)), _integers(order))
        outcome = _integers(np.argsort(order)[table.outcome])
        weights = None if table.weights is None else _doubles(table.weights)
        classifier.buildClassifier(self._batch.table(header, _doubles(inputs.values), outcome, weights))
        # The paper protocol, which never imputes, leaves Weka's flaws in place.
        return WekaModel(classifier, header, _integers(np.array(positions)), spec.missing == "impute")

    def predict(self, model: WekaModel, inputs: Matrix) -> tuple[Floats | None, Ints | None]:
        classifier, header, positions, rows_apart = model
        if positions:
            inputs = _restored(inputs, tuple(positions), header.numAttributes() - 1)
        if _normalising_distance(classifier) is not None:
            classifier = self._classifiers.makeCopy(classifier)
        rows = self._batch.table(header, _doubles(inputs.values), None, None)
        flat = self._batch.predict(
            classifier, rows, _normalising_distance(classifier) if rows_apart else None
        )
        answer = np.array(flat).reshape(len(inputs.values), -1)
        by_code = np.argsort([str(header.classAttribute().value(at)) for at in range(header.numClasses())])
        codes = np.append(np.argsort(by_code), -1)  # The last is for a row that Weka left unclassified.
        return answer[:, by_code], codes[np.nan_to_num(answer[:, -1], nan=-1).astype(int)]

    def dump(self, model: WekaModel) -> bytes:
        stream = jpype.JClass("java.io.ByteArrayOutputStream")()
        self._serialization.writeAll(stream, jpype.JArray(jpype.JObject)(model))
        return bytes(memoryview(stream.toByteArray()))

    def load(self, native: bytes) -> Any:
        return WekaModel(*self._serialization.readAll(jpype.JClass("java.io.ByteArrayInputStream")(native)))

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
        return self._classifiers.forName(spec.implementation, weka_options(spec).words())

    def _refers_to_table(self, classifier: Any, spec: Spec) -> bool:
        """Remembered, since looking through a classifier's properties takes as long as a small fit."""
        key = spec.implementation, str(spec.options)
        if key not in self._referring:
            self._referring[key] = bool(spec.options) and refers_to_table(classifier, spec)
        return self._referring[key]

    def _seeded(self, spec: Spec, seed: int) -> Any:
        """Weka's seed flag is -S, -Q or -W by learner. If the options hold it, it wins."""
        classifier = self._build(spec)
        set_seed = getattr(classifier, "setSeed", None) or getattr(classifier, "setRandomSeed", None)
        if set_seed is None:
            return classifier
        set_seed(MARKER_SEED)
        listed = list(classifier.getOptions())
        # J48 lists no seed unless it prunes by reduced error, and then refuses one.
        flag = listed[listed.index(str(MARKER_SEED)) - 1] if str(MARKER_SEED) in listed else None
        if flag is None or weka_options(spec).values(str(flag)):
            return self._build(spec)
        set_seed(seed)
        return classifier


def start_weka(classpath: list[str]) -> None:
    jvm.start(class_path=classpath, bundled=False, packages=False, logging_level=logging.ERROR)


def _normalising_distance(classifier: Any) -> Any:
    """The distance whose ranges IBk widens with every row that it is asked about, if it has one."""
    if not hasattr(classifier, "getNearestNeighbourSearchAlgorithm"):
        return None
    distance = classifier.getNearestNeighbourSearchAlgorithm().getDistanceFunction()
    return distance if hasattr(distance, "getDontNormalize") and not distance.getDontNormalize() else None


def _takes_weights(classifier: Any) -> bool:
    return isinstance(classifier, jpype.JClass("weka.core.WeightedInstancesHandler"))


def _restored(inputs: Matrix, positions: tuple[int, ...], width: int) -> Matrix:
    """The inputs at the user's own positions, with zeros in place of the constant ones."""
    values, levels = np.zeros((len(inputs.values), width)), np.zeros(width, dtype=int)
    values[:, positions], levels[list(positions)] = inputs.values, inputs.levels
    return Matrix(values, tuple(levels.tolist()))


def _doubles(values: Floats) -> Any:
    return jpype.JArray(jpype.JDouble)(values.astype(float, copy=False).ravel())


def _integers(values: Ints) -> Any:
    return jpype.JArray(jpype.JInt)(values.astype(np.int32))
