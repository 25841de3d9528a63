"""scikit-learn estimators."""

import sys
from ast import literal_eval
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from sklearn.utils import get_tags

from bridge.arrays import Floats, Ints
from bridge.engines import needs
from bridge.engines.estimators import (
    build_estimator,
    fit_estimator,
    make_first_class_positive,
    parameters_named,
    parameters_of,
    seeded,
    weights_keyword,
)
from bridge.engines.records import Accepts, Label, Matrix, Spec, TrainingData
from bridge.engines.references import References
from bridge.engines.typed_table import (
    Field,
    Layout,
    anonymous_frame,
    concessions,
    typed_fields,
    typed_frame,
)
from bridge.engines.user_code import working_folder_importable
from bridge.errors import FitError

# The fitted estimator and what it takes: an array (False), an anonymous frame (True) or the user's terms.
Fitted = tuple[Any, Any]
# How scikit-learn refuses text, missing values or labels.
_REFUSALS = (ValueError, TypeError)


class PythonAdapter:
    def __init__(self, import_path: Sequence[str] = ()) -> None:
        if import_path:
            sys.path[:] = import_path

    def describe(self, spec: Spec) -> Accepts:
        return accepts_of(build_estimator(spec))

    def fit(self, spec: Spec, table: TrainingData, seed: int) -> Fitted:
        """Fit on the first of ``_layouts`` that the estimator takes."""
        refusals: list[Exception] = []
        for layout in _with_escaped_names(_layouts(spec, table.inputs), refusals):
            estimator, labels = seeded(build_estimator(spec), seed), _labels(layout)
            if len(labels) == 2 and np.argsort(labels)[0] == 1:
                make_first_class_positive(estimator)
            if spec.classes:
                _match_class_weights(estimator, spec.classes, labels or range(table.n_classes))
            if isinstance(layout, dict) and "fields" in layout:
                _widen_constraints(estimator, layout["fields"])
            elif spec.sources:
                _prepare_constraints(estimator, References.of(spec))
            outcome = np.array(labels)[table.outcome] if labels else table.outcome
            try:
                with working_folder_importable():
                    fit_estimator(
                        estimator, _rows(table.inputs, layout), outcome, table.groups, table.weights
                    )
            except _REFUSALS as refusal:
                refusals.append(refusal)
            else:
                return estimator, layout
        raise refusals[-1]

    def predict(self, model: Fitted, inputs: Matrix) -> tuple[Floats | None, Ints | None]:
        estimator, layout = model
        with working_folder_importable():
            try:
                return _predict(estimator, layout, inputs)
            except _REFUSALS:
                if isinstance(layout, bool) or "fields" not in layout:
                    raise
            fields = _imputing_refused(estimator, layout["fields"], inputs.values)
            return _predict(estimator, Layout(fields=fields, labels=_labels(layout)), inputs)

    def dump(self, model: Fitted) -> bytes:
        return bytes(cloudpickle.dumps(model))

    def load(self, native: bytes) -> Any:
        with working_folder_importable():
            return cloudpickle.loads(native)

    def discard(self, model: Any) -> None:
        pass


def accepts_of(estimator: Any) -> Accepts:
    """What an unfitted estimator takes and gives. ``FitError`` says that it is no classifier."""
    # A stack has its methods only once its default final estimator exists.
    deferred = not hasattr(estimator, "predict") and "final_estimator" in vars(estimator)
    if not (deferred or hasattr(estimator, "predict")):
        raise FitError("it has no fit and predict methods")
    tags = get_tags(estimator) if hasattr(estimator, "__sklearn_tags__") else None
    if tags and tags.estimator_type == "regressor":
        raise FitError("it is a regressor")
    return Accepts(
        missing=needs.takes_missing_values(estimator),
        multiclass=tags is None or tags.classifier_tags is None or tags.classifier_tags.multi_class,
        probabilities=deferred or hasattr(estimator, "predict_proba"),
        weights=weights_keyword(estimator) is not None,
    )


def _layouts(spec: Spec, inputs: Matrix) -> Iterator[bool | Layout]:
    """What to give the estimator: the user's own terms first, and then less of them."""
    if not (spec.labels or (spec.prepares_inputs and spec.columns)):
        yield spec.prepares_inputs
        return
    tables: list[Layout] = [{}]
    if spec.prepares_inputs:
        estimator = build_estimator(spec)
        fields = typed_fields(spec, inputs, text=needs.selects_text_columns(estimator))
        impute, widen = spec.missing == "impute", needs.takes_more_columns(estimator)
        offers = concessions(fields, inputs, impute, widen) if spec.categories else [fields]
        tables = [{"fields": offer} for offer in offers]
    if spec.labels:
        for table in tables:
            yield {**table, "labels": list(spec.labels)}
    if spec.labels != tuple(range(len(spec.labels))) or not spec.labels:
        yield from tables


def _with_escaped_names(
    layouts: Iterator[bool | Layout], refusals: Sequence[Exception]
) -> Iterator[bool | Layout]:
    """Offer a layout again if the last of ``refusals``, which grow meanwhile, is of its columns' names."""
    for layout in layouts:
        yield layout
        if isinstance(layout, dict) and "fields" in layout and "feature_names" in str(refusals[-1]):
            yield {**layout, "fields": [{**field, "escaped": True} for field in layout["fields"]]}


def _labels(layout: bool | Layout) -> list[Label]:
    return [] if isinstance(layout, bool) else layout.get("labels", [])


def _rows(inputs: Matrix, layout: bool | Layout) -> Any:
    if isinstance(layout, bool):
        return anonymous_frame(inputs) if layout else inputs.values
    return typed_frame(inputs.values, layout["fields"]) if "fields" in layout else inputs.values


def _predict(estimator: Any, layout: bool | Layout, inputs: Matrix) -> tuple[Floats | None, Ints | None]:
    rows, labels = _rows(inputs, layout), _labels(layout)
    if layout is False and hasattr(estimator, "feature_names_in_"):  # A pipeline in a model of format 1.
        rows = pd.DataFrame(rows, columns=list(estimator.feature_names_in_))

    def codes(classes: Any) -> Ints:
        found = np.asarray(classes)
        return pd.Index(labels).get_indexer(pd.Index(found.ravel())) if labels else found

    if not hasattr(estimator, "predict_proba"):
        return None, codes(estimator.predict(rows))
    scores = np.asarray(estimator.predict_proba(rows), dtype=float)
    if scores.ndim == 2 and (labels or hasattr(estimator, "classes_")):
        order = codes(getattr(estimator, "classes_", sorted(labels)))
        if (order < 0).any():
            raise FitError("the learner was fitted with other classes than the table has")
        scores = scores[:, np.argsort(order)]
    # Equal scores go to the first class in the estimator's order, which with labels need not be ours.
    if not labels and getattr(estimator, "labels_follow_scores", False):
        return scores, None
    return scores, codes(estimator.predict(rows))


def _imputing_refused(estimator: Any, fields: list[Field], values: Floats) -> list[Field]:
    """Impute the columns in which the estimator refuses a missing value.

    Each is tried alone in a row of typical values, so no row's prediction depends on the other rows.
    """

    def refuses(position: int) -> bool:
        row = np.array([[np.nan if at == position else field["typical"] for at, field in enumerate(fields)]])
        try:
            estimator.predict(typed_frame(row, fields))
        except _REFUSALS:
            return True
        return False

    incomplete = set(np.flatnonzero(np.isnan(values).any(axis=0)))
    return [
        {**field, "imputed": True} if position in incomplete and refuses(position) else field
        for position, field in enumerate(fields)
    ]


def _prepare_constraints(estimator: Any, references: References) -> None:
    """Restate a port's constraints for the prepared columns, as for its original."""
    for name, given in parameters_of(estimator).items():
        if name in needs.MONOTONE_PARAMETERS and given is not None:
            estimator.set_params(**{name: tuple(references.per_column(name, given, default=0, ordered=True))})


def _widen_constraints(estimator: Any, fields: Sequence[Field]) -> None:
    """Leave unconstrained the indicators that follow the inputs."""
    added = {
        position: len(field["levels"]) - 1
        for position, field in enumerate(fields)
        if field["form"] == "indicators" and len(field["levels"]) > 2
    }
    for name, given in parameters_of(estimator).items():
        if name not in needs.MONOTONE_PARAMETERS or given is None or not added:
            continue
        signs = np.ravel(literal_eval(given)).tolist() if isinstance(given, str) else given
        if isinstance(signs, Mapping):
            signs = [signs.get(field["name"], 0) for field in fields]
        if constrained := [fields[at]["name"] for at, sign in enumerate(signs) if sign and at in added]:
            raise FitError(f"{name} constrains {constrained[0]!r}, whose categories have no order")
        if not isinstance(given, Mapping):
            estimator.set_params(**{name: (*signs, *[0] * sum(added.values()))})


def _match_class_weights(estimator: Any, classes: Sequence[str], given_as: Sequence[Label]) -> None:
    """Key each ``class_weight`` by the labels that the estimator gets, whether it says 1, "1" or True."""

    def plain(label: object) -> str:
        text = str(label).casefold().removesuffix(".0")
        return {"false": "0", "true": "1"}.get(text, text)

    exact = dict(zip(classes, given_as, strict=True))
    known = {plain(name): label for name, label in exact.items()}
    for key, weights in parameters_named(estimator, "class_weight").items():
        if not isinstance(weights, Mapping):
            continue
        if unknown := [name for name in weights if plain(name) not in known]:
            raise FitError(
                f"class_weight names {unknown[0]!r}, but the training classes are {', '.join(classes)}"
            )
        matched = {exact.get(name, known[plain(name)]): weight for name, weight in weights.items()}
        estimator.set_params(**{key: matched})
