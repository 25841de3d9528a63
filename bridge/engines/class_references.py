"""Keep an estimator's parameters on the classes that the user meant, whichever labels it is fitted on."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn import metrics

from bridge.engines import needs
from bridge.engines.estimators import is_fitted, nested_values, parameters_of, parts_of
from bridge.engines.records import Label
from bridge.errors import FitError

# The scorers that take the label 1 for the positive class.
_SCORERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "f1": (metrics.f1_score, {}),
    "precision": (metrics.precision_score, {}),
    "recall": (metrics.recall_score, {}),
    "jaccard": (metrics.jaccard_score, {}),
    "average_precision": (
        metrics.average_precision_score,
        {"response_method": ("decision_function", "predict_proba")},
    ),
    "neg_brier_score": (
        metrics.brier_score_loss,
        {"response_method": "predict_proba", "greater_is_better": False},
    ),
}


def score_positive_class(estimator: Any, positive: Label) -> None:
    """Make ``scoring="f1"`` and its like measure this class."""

    def scorer(given: Any) -> Any:
        if isinstance(given, list | tuple | set):
            given = {name: name for name in given}
        if isinstance(given, Mapping):
            return {name: scorer(each) for name, each in given.items()}
        if isinstance(given, str) and given in _SCORERS:
            measure, settings = _SCORERS[given]
            return metrics.make_scorer(measure, pos_label=positive, **settings)
        return given

    _restate(estimator, "scoring", scorer)


def match_classes(estimator: Any, classes: Sequence[str], labels: Sequence[Label], coded: bool) -> None:
    """Name the classes as the estimator gets them, whether a parameter says 1, "1" or True.

    ``labels`` are the user's for ``classes``. If ``coded``, the estimator gets their positions.
    """
    exact = dict(zip(classes, range(len(classes)) if coded else labels, strict=True))
    known = {_plain(name): label for name, label in exact.items()}

    def label(name: Any) -> Any:
        return exact.get(str(name), known.get(_plain(name), name))

    def weights(given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        if unknown := [name for name in given if _plain(name) not in known]:
            raise FitError(
                f"class_weight names {unknown[0]!r}, but the training classes are {', '.join(classes)}"
            )
        return {label(name): weight for name, weight in given.items()}

    _restate(estimator, "class_weight", weights)
    if not (coded and labels):
        return
    for name in ("pos_label", "constant", "outlier_label"):
        _restate(estimator, name, label)
    places = np.argsort(np.argsort(labels))
    for name in ("priors", "class_prior"):
        _restate(estimator, name, lambda given: [given[at] for at in places])


def scorer_names_label(estimator: Any) -> bool:
    """Whether one of its scorers has a ``pos_label``, which scikit-learn offers no way to change."""
    scorers = nested_values([parameters_of(part).get("scoring") for part in parts_of(estimator)])
    return any("pos_label" in repr(each) for each in scorers)


def require_no_other_positive_class(estimator: Any) -> None:
    """Refuse to swap numeric labels under a setting that would then mean the other class."""
    if needs.has_monotone_constraints(estimator) or scorer_names_label(estimator):
        raise FitError(
            "scale_pos_weight refers to the positive class, but its monotone constraints or its scorer refer "
            "to the labels, among which that class comes first; recode the outcome so that 1 is positive"
        )


def _restate(estimator: Any, name: str, change: Callable[[Any], Any]) -> None:
    """Change each parameter of this name that is set, at any depth, and each candidate for it in a search."""

    def changed(value: Any) -> Any:
        return None if value is None else change(value)

    def restated(grid: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: list(map(changed, values))
            if key.split("__")[-1] == name and "options__" not in key and not hasattr(values, "rvs")
            else values
            for key, values in grid.items()
        }

    # An object that serves in two places must be changed once.
    for part in {id(part): part for part in parts_of(estimator) if not is_fitted(part)}.values():
        given = parameters_of(part)
        if given.get(name) is not None:
            part.set_params(**{name: change(given[name])})
        for key in ("param_grid", "param_distributions"):
            if grids := given.get(key):
                part.set_params(
                    **{key: restated(grids) if isinstance(grids, Mapping) else [*map(restated, grids)]}
                )


def _plain(label: object) -> str:
    text = str(label).casefold().removesuffix(".0")
    return {"false": "0", "true": "1"}.get(text, text)
