"""scikit-learn estimators."""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import cloudpickle
import numpy as np
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from bridge.arrays import Floats, Ints
from bridge.engines.records import Accepts, Matrix, Spec, TrainingData
from bridge.errors import FitError

# These modules' labels are those of the highest score, so asking for them would only double the time.
LABELS_FOLLOW_SCORES = (
    "bridge.learners.classifier",
    "bridge.learners.ports",
    "bridge.learners.ensemble.estimators",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "sklearn.neighbors",
)


class PythonAdapter:
    """A model is the fitted estimator, and whether it takes data frames."""

    def __init__(self, import_path: Sequence[str] = ()) -> None:
        if import_path:
            sys.path[:] = import_path

    def describe(self, spec: Spec) -> Accepts:
        estimator = build_estimator(spec)
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise FitError("it has no fit and predict methods")
        probabilities = hasattr(estimator, "predict_proba")
        if not hasattr(estimator, "__sklearn_tags__"):
            return Accepts(probabilities=probabilities)
        tags = get_tags(estimator)
        if tags.estimator_type == "regressor":
            raise FitError("it is a regressor")
        multiclass = tags.classifier_tags is None or tags.classifier_tags.multi_class
        return Accepts(tags.input_tags.allow_nan, multiclass=multiclass, probabilities=probabilities)

    def fit(self, spec: Spec, table: TrainingData, seed: int) -> tuple[Any, bool]:
        estimator = build_estimator(spec)
        parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
        for name, value in parameters.items():
            if name.split("__")[-1] == "random_state" and value is None:
                estimator.set_params(**{name: seed})
            elif name.split("__")[-1] == "class_weight" and isinstance(value, Mapping) and spec.classes:
                estimator.set_params(**{name: _by_code(value, spec.classes)})
        rows = table.inputs.values
        if spec.composite:
            rows = _frame(table.inputs)
        elif spec.columns and any(type(part).__name__ == "ColumnTransformer" for part in parameters.values()):
            rows = _named(table.inputs, spec.columns)
        grouped = table.groups is not None and has_fit_parameter(estimator, "groups")
        estimator.fit(rows, table.outcome, **{"groups": table.groups} if grouped else {})
        return estimator, spec.composite

    def predict(self, model: tuple[Any, bool], inputs: Matrix) -> tuple[Floats | None, Ints | None]:
        estimator, composite = model
        rows = _frame(inputs) if composite else inputs.values
        if not composite and hasattr(estimator, "feature_names_in_"):
            rows = _named(inputs, estimator.feature_names_in_)
        if not hasattr(estimator, "predict_proba"):
            return None, np.asarray(estimator.predict(rows))
        scores = np.asarray(estimator.predict_proba(rows), dtype=float)
        if scores.ndim == 2 and hasattr(estimator, "classes_"):
            scores = scores[:, np.argsort(estimator.classes_)]
        last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        follows_scores = type(last).__module__.startswith(LABELS_FOLLOW_SCORES)
        return scores, None if follows_scores else np.asarray(estimator.predict(rows))

    def dump(self, model: tuple[Any, bool]) -> bytes:
        return bytes(cloudpickle.dumps(model))

    def load(self, native: bytes) -> Any:
        return cloudpickle.loads(native)

    def discard(self, model: Any) -> None:
        pass


def build_estimator(spec: Spec) -> Any:
    if spec.pickled is not None:
        return cloudpickle.loads(spec.pickled)
    assert isinstance(spec.options, Mapping)
    module, _, name = spec.implementation.rpartition(".")
    if not module:
        raise FitError("name it as package.module.Class")
    return getattr(import_module(module), name)(**spec.options)


def _by_code(weights: Mapping[Any, float], classes: Sequence[str]) -> dict[int, float]:
    """The estimator gets class codes, and the user wrote the classes as they stand in the data."""

    def plain(label: object) -> str:
        text = str(label).casefold().removesuffix(".0")
        return {"false": "0", "true": "1"}.get(text, text)

    codes = {plain(name): code for code, name in enumerate(classes)}
    if unknown := [label for label in weights if plain(label) not in codes]:
        raise FitError(
            f"class_weight names {unknown[0]!r}, but the training classes are {', '.join(classes)}"
        )
    return {codes[plain(label)]: weight for label, weight in weights.items()}


def _named(inputs: Matrix, names: Sequence[str]) -> Any:
    import pandas as pd

    return pd.DataFrame(inputs.values, columns=list(names))


def _frame(inputs: Matrix) -> Any:
    import pandas as pd

    def column(values: Floats, levels: int) -> Any:
        if not levels:
            return values
        names = pd.Index([f"level{code:05}" for code in range(levels)])
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), names)

    pairs = zip(inputs.values.T, inputs.levels, strict=True)
    return pd.DataFrame({f"x{position}": column(*pair) for position, pair in enumerate(pairs)})
