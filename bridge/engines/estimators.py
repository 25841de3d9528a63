"""Build, look into, seed and fit a scikit-learn estimator, however it is wrapped."""

import inspect
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any

import cloudpickle
import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from bridge.arrays import Floats, Ints
from bridge.engines.records import Spec
from bridge.engines.user_code import forget_changed_modules, import_object, working_folder_importable
from bridge.errors import FitError


def build_estimator(spec: Spec) -> Any:
    """A new estimator from a class, a function that returns one, an estimator, or a pickle of one."""
    assert isinstance(spec.options, Mapping)
    forget_changed_modules()
    with working_folder_importable():
        found = cloudpickle.loads(spec.pickled) if spec.pickled else import_object(spec.implementation)
        if is_estimator(found):
            estimator = found if spec.pickled else clone(found, safe=False)
            return estimator.set_params(**spec.options) if spec.options else estimator
        if not callable(found):
            raise FitError("it is not a class, a function or an estimator")
        estimator = found(**spec.options)
    if not is_estimator(estimator):
        raise FitError(f"it gives a {type(estimator).__name__}, which has no fit method")
    # A function may return the same object every time.
    return estimator if isinstance(found, type) else clone(estimator, safe=False)


def is_estimator(value: Any) -> bool:
    return hasattr(value, "fit") and not isinstance(value, type)


def is_fitted(estimator: Any) -> bool:
    return hasattr(estimator, "n_features_in_")


def parameters_of(estimator: Any, deep: bool = False) -> dict[str, Any]:
    """Its parameters, or none if it does not follow scikit-learn that far."""
    if not hasattr(estimator, "get_params"):
        return {}
    return dict(estimator.get_params() if deep else _own_parameters(estimator))


def nested_values(value: Any) -> Iterator[Any]:
    """All that is in a value, through lists, tuples and dicts."""
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from nested_values(item)
    else:
        yield value


def children_of(estimator: Any) -> list[Any]:
    """The estimators among its parameters: a pipeline's steps, a search's candidates, and so on."""
    return [value for value in nested_values(parameters_of(estimator)) if is_estimator(value)]


def parts_of(estimator: Any) -> Iterator[Any]:
    """The estimator, and those within it at any depth."""
    yield estimator
    for child in children_of(estimator):
        yield from parts_of(child)


def grids_of(estimator: Any) -> Iterator[Mapping[str, Any]]:
    """The candidate values of a search, by parameter."""
    given = parameters_of(estimator)
    grids = given.get("param_grid") or given.get("param_distributions") or []
    yield from [grids] if isinstance(grids, Mapping) else grids


def parameters_named(estimator: Any, name: str) -> dict[str, Any]:
    """The parameters called ``name`` at any depth, by the keys that ``set_params`` takes."""
    found = parameters_of(estimator, deep=True)
    return {key: value for key, value in found.items() if key.rpartition("__")[2] == name}


def seeded(estimator: Any, seed: int) -> Any:
    """Give the seed to each ``random_state`` that is None: of steps, candidates and splitters too."""
    for part in parts_of(estimator):
        given = {} if is_fitted(part) else parameters_of(part)
        if given.get("random_state", seed) is None:
            part.set_params(random_state=seed)
        if getattr(cv := given.get("cv"), "random_state", seed) is None and getattr(cv, "shuffle", True):
            given["cv"].random_state = seed
    return estimator


def check_parameters(estimator: Any) -> None:
    """Refuse the values that scikit-learn's ``fit`` would refuse. It has no public way to ask."""
    for part in parts_of(estimator):
        if hasattr(part, "_parameter_constraints") and hasattr(part, "_validate_params"):
            part._validate_params()


def make_first_class_positive(estimator: Any) -> None:
    """Tell the parts that ask. They take a position, which holds also where a wrapper recodes the labels."""
    for part in parts_of(estimator):
        if "positive_index" in parameters_of(part) and not is_fitted(part):
            part.set_params(positive_index=0)


def weights_keyword(estimator: Any) -> str | None:
    """The keyword by which its ``fit`` takes case weights, or None if they would not reach the classifier."""
    given = parameters_of(estimator)
    if "steps" in given:
        name, last = given["steps"][-1]
        return (keyword := weights_keyword(last)) and f"{name}__{keyword}"
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    inner = {weights_keyword(child) for child in children_of(estimator)}
    return inner.pop() if len(inner) == 1 and inspect.getfullargspec(estimator.fit).varkw else None


def fit_estimator(estimator: Any, X: Any, y: Any, groups: Ints | None, weights: Floats | None = None) -> None:
    """Fit it, so that its inner splits keep each group whole and the weights reach its classifier."""
    arguments: dict[str, Any] = {}
    if weights is not None:
        if (keyword := weights_keyword(estimator)) is None:
            raise FitError("this learner takes no weights")
        arguments[keyword] = weights
    routed = False
    if groups is not None:
        if has_fit_parameter(estimator, "groups"):
            arguments["groups"] = groups
        else:
            _fix_splits(estimator, X, y, groups)
            # With routing on, every step and scorer would have to say whether it wants the weights.
            routed = weights is None and _route_groups(estimator, groups)
    if routed:
        with config_context(enable_metadata_routing=True):
            estimator.fit(X, y, groups=groups)
    else:
        estimator.fit(X, y, **arguments)
    if np.isnan(getattr(estimator, "best_score_", 0.0)):
        raise ValueError("no candidate of its search could be scored; check its `scoring` and `cv`")


def _own_parameters(estimator: Any) -> Mapping[str, Any]:
    takes_depth = inspect.signature(estimator.get_params).parameters
    found: Mapping[str, Any] = estimator.get_params(deep=False) if takes_depth else estimator.get_params()
    return found


def _group_splitter(estimator: Any, groups: Ints) -> Any:
    """What should make its inner splits of grouped rows. None if it has none, or they ignore groups."""
    from sklearn.model_selection import StratifiedGroupKFold

    cv = parameters_of(estimator).get("cv", "none")
    if cv is None or isinstance(cv, Integral):
        return StratifiedGroupKFold(min(5, len(np.unique(groups))) if cv is None else cv)
    return cv if _wants_groups(cv, "split") else None


def _fix_splits(estimator: Any, X: Any, y: Any, groups: Ints) -> None:
    """Write out the inner splits of an estimator that sees all the rows. Not every one passes groups on."""
    if (splitter := _group_splitter(estimator, groups)) is not None:
        estimator.set_params(cv=list(splitter.split(np.empty(len(y)), y, groups)))
    steps = [step for _, step in parameters_of(estimator).get("steps", ()) if is_estimator(step)]
    if steps and not any(hasattr(step, "fit_resample") for step in steps):
        _fix_splits(steps[-1], X, y, groups)


def _route_groups(estimator: Any, groups: Ints) -> bool:
    """Let the estimators within it split by group. False if none would, or the groups cannot reach them."""
    for grid in (grid for part in parts_of(estimator) for grid in grids_of(part)):
        # A candidate with another splitter or estimator would fail on groups that it has no use for.
        if any(key.rpartition("__")[2] == "cv" for key in grid) or any(
            map(is_estimator, nested_values(grid))
        ):
            return False
    for part in parts_of(estimator):
        if (splitter := _group_splitter(part, groups)) is not None:
            written = part.get_params()["cv"]
            part.set_params(cv=splitter)
            if not (_wants_groups(part, "fit") and _wants_groups(estimator, "fit")):
                part.set_params(cv=written)
    return _wants_groups(estimator, "fit")


def _wants_groups(consumer: Any, method: str) -> bool:
    try:
        return bool(get_routing_for_object(consumer).consumes(method, ["groups"]))
    except NotImplementedError:  # AdaBoost passes nothing on.
        return False
