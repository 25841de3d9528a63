"""H2O's learners as mlr's wrappers call them, in a JVM that opens no socket."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jpype
import numpy as np

from bridge.arrays import Floats, Ints
from bridge.engines.adapters.h2o_options import column_name, set_options
from bridge.engines.records import Accepts, Matrix, Spec, TrainingData
from bridge.errors import FitError

ALGORITHMS = {
    "classif.h2o.glm": "glm",
    "classif.h2o.gbm": "gbm",
    "classif.h2o.randomForest": "drf",
    "classif.h2o.deeplearning": "deeplearning",
}
BUILDERS = ("hex.glm.GLM", "hex.tree.gbm.GBM", "hex.tree.drf.DRF", "hex.deeplearning.DeepLearning")
# H2O scores a growing model whenever some seconds have passed. For trees that is only slow. Deep
# learning returns the best model that it scored, so its result would depend on the machine's load.
# These settings score the first and last epoch, as the default does for a fit of under five seconds.
REPEATABLE: dict[str, dict[str, Any]] = {
    "glm": {"family": "binomial"},
    "gbm": {"score_tree_interval": 1_000_000},
    "drf": {"score_tree_interval": 1_000_000},
    "deeplearning": {"reproducible": True, "score_interval": 1e6},
}
# Compiled in the background, deep learning's weight update mostly comes out half as fast, for the life of
# the JVM. Waiting for the compiler gives the fast code every time, and the same predictions.
STEADY_COMPILING = (
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=BackgroundCompilation,hex.deeplearning.*::*,false",
)


class H2oAdapter:
    def __init__(self, classpath: list[str], scratch: str) -> None:
        # The XGBoost extension would unpack and load a large native library that is never used.
        jpype.startJVM(
            "-Dsys.ai.h2o.ext.core.toggle.XGBoost=false",
            "-Dlog4j2.disable.jmx=true",
            *STEADY_COMPILING,
            classpath=classpath,
            convertStrings=True,
        )
        loader = jpype.JClass("java.lang.ClassLoader").getSystemClassLoader()
        jpype.JClass("java.lang.Thread").currentThread().setContextClassLoader(loader)
        flags = ["-ip", "127.0.0.1", "-disable_web", "-disable_net", "-nthreads", "1", "-log_level", "ERRR"]
        jpype.JClass("water.H2O").main([*flags, "-ice_root", Path(scratch).as_uri(), "-log_dir", scratch])
        for builder in BUILDERS:
            jpype.JClass(builder)(True)  # Registers it, as the web server would have.
        self._batch = jpype.JClass("clinbridge.engine.H2oBatch")
        self._builders = jpype.JClass("hex.ModelBuilder")
        self._scope = jpype.JClass("water.Scope")

    def describe(self, spec: Spec) -> Accepts:
        handling = getattr(self._parameters(spec, {}), "_missing_values_handling", None)
        # With Skip, H2O gives NaN for a row that has a missing value.
        complete_only = str(handling) == "Skip"
        return Accepts(
            missing=not complete_only, categories=True, multiclass=_algorithm(spec) != "glm", weights=True
        )

    def fit(self, spec: Spec, table: TrainingData, seed: int) -> Any:
        defaults: dict[str, Any] = {"seed": seed}
        if _algorithm(spec) == "gbm":
            defaults["distribution"] = "bernoulli" if table.n_classes == 2 else "multinomial"
        parameters = self._parameters(spec, defaults, table.inputs.levels)
        columns, levels = [table.inputs.values, table.outcome], [*table.inputs.levels, table.n_classes]
        parameters._response_column = column_name(len(levels) - 1)
        if table.weights is not None:
            parameters._weights_column = column_name(len(levels))
            columns.append(table.weights)
            levels.append(0)
        with self._frame(Matrix(np.column_stack(columns), tuple(levels))) as frame:
            parameters._train = frame._key
            # H2O's default names count from its start time, and so can repeat across workers.
            return self._builders.make(parameters, jpype.JClass("water.Key").make()).trainModel().get()

    def predict(self, model: Any, inputs: Matrix) -> tuple[Floats | None, Ints | None]:
        with self._frame(inputs) as frame:
            scored = self._scope.track(model.score(frame))
            answer = np.array(self._batch.values(scored)).reshape(-1, len(inputs.values))
        # As in mlr, the label is the likeliest class; H2O's own is cut at the best training F1.
        return answer[1:].T, None

    def dump(self, model: Any) -> bytes:
        model._output._reproducibility_information_table = None  # It describes this machine, paths and all.
        stream = jpype.JClass("java.io.ByteArrayOutputStream")()
        model.writeAll(jpype.JClass("water.AutoBuffer")(stream, True)).close()
        return bytes(memoryview(stream.toByteArray()))

    def load(self, native: bytes) -> Any:
        stream = jpype.JClass("java.io.ByteArrayInputStream")(native)
        return jpype.JClass("water.Keyed").readAll(jpype.JClass("water.AutoBuffer")(stream))

    def discard(self, model: Any) -> None:
        model.remove()

    @contextmanager
    def _frame(self, matrix: Matrix) -> Iterator[Any]:
        values = jpype.JArray(jpype.JDouble)(matrix.values.T.ravel())
        self._scope.enter()
        try:
            yield self._scope.track(self._batch.frame(values, jpype.JArray(jpype.JInt)(matrix.levels)))
        finally:
            self._scope.exit()

    def _parameters(self, spec: Spec, defaults: Mapping[str, Any], levels: tuple[int, ...] = ()) -> Any:
        assert isinstance(spec.options, Mapping)
        algorithm = _algorithm(spec)
        parameters = self._builders.makeParameters(algorithm)
        repeatable = (
            {} if "stopping_rounds" in spec.options and algorithm in ("gbm", "drf") else REPEATABLE[algorithm]
        )
        set_options(parameters, {**repeatable, **defaults, **spec.options}, spec, levels)
        return parameters


def _algorithm(spec: Spec) -> str:
    if spec.implementation not in ALGORITHMS:
        raise FitError(f"H2O's learners are {', '.join(ALGORITHMS)}")
    return ALGORITHMS[spec.implementation]
