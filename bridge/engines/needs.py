"""What an estimator declares about the table that it is to be given. docs/learners.md states these rules."""

from collections.abc import Iterator
from typing import Any

from sklearn.utils import get_tags

from bridge.engines.estimators import children_of, grids_of, is_fitted, nested_values, parameters_of, parts_of

# Parameters of scikit-learn, XGBoost, LightGBM and CatBoost that refer to columns, or to classes.
COLUMN_PARAMETERS = frozenset(
    {
        "transformers", "func", "categories", "min_categories", "categorical_features", "monotonic_cst",
        "interaction_cst", "monotone_constraints", "interaction_constraints", "feature_types",
        "feature_weights", "enable_categorical", "categorical_feature", "cat_features",
    }
)  # fmt: skip
MONOTONE_PARAMETERS = frozenset({"monotonic_cst", "monotone_constraints"})
CLASS_PARAMETERS = frozenset(
    {"class_weight", "priors", "class_prior", "constant", "pos_label", "outlier_label", "scoring"}
)
_UNSET = ("auto", "from_dtype", "balanced", "balanced_subsample")


def takes_typed_table(estimator: Any) -> bool:
    """Whether it, or an estimator within it, is a pipeline, refers to columns, or asks for the table."""
    return refers_to_columns(estimator) or any(
        "steps" in parameters_of(part)
        or getattr(part, "prepares_inputs", False)
        or any(_input_tag(part, tag) for tag in ("categorical", "string"))
        for part in parts_of(estimator)
    )


def refers_to_columns(estimator: Any) -> bool:
    """Whether it depends on the columns' places or names, as one that is fitted already does."""
    fitted = any(map(is_fitted, parts_of(estimator)))
    return fitted or not COLUMN_PARAMETERS.isdisjoint(_set_parameters(estimator))


def takes_more_columns(estimator: Any) -> bool:
    """Whether indicators can follow the inputs without changing what its parameters mean."""
    if not children_of(estimator) and not is_fitted(estimator):
        return COLUMN_PARAMETERS.intersection(_set_parameters(estimator)) <= MONOTONE_PARAMETERS
    return not refers_to_columns(estimator)


def refers_to_classes(estimator: Any) -> bool:
    return not CLASS_PARAMETERS.isdisjoint(_set_parameters(estimator))


def selects_text_columns(estimator: Any) -> bool:
    """Whether it picks columns by types that leave out ``category``, and so expects text as text."""
    named = _selected_types(estimator)
    return bool(named) and "categor" not in named


def selects_categories(estimator: Any) -> bool:
    """Whether it picks columns by the type ``category``, and by no type of text."""
    named = _selected_types(estimator)
    return "categor" in named and not any(text in named for text in ("object", "str"))


def takes_categories(estimator: Any) -> bool:
    """Whether it, or an estimator within it, learns from pandas' categories by itself."""
    return any("categorical_features" in parameters_of(part) for part in parts_of(estimator))


def weights_second_class(estimator: Any) -> bool:
    """Whether it sets ``scale_pos_weight``, which weights whichever label is sorted last."""
    unfitted = not any(map(is_fitted, parts_of(estimator)))
    # Our own estimators are told the positive class instead.
    takers = [parameters_of(part) for part in parts_of(estimator)]
    foreign = any("scale_pos_weight" in given and "positive_index" not in given for given in takers)
    return unfitted and foreign and "scale_pos_weight" in _set_parameters(estimator)


def has_monotone_constraints(estimator: Any) -> bool:
    return not MONOTONE_PARAMETERS.isdisjoint(_set_parameters(estimator))


def has_splitter(estimator: Any) -> bool:
    """Whether the user gave it, or an estimator within it, a splitter such as ``GroupKFold``."""
    values = (value for part in parts_of(estimator) for value in nested_values(parameters_of(part)))
    return any(hasattr(value, "get_n_splits") for value in values)


def takes_missing_values(estimator: Any) -> bool:
    """Whether it says so, holds an imputer, or is made of estimators that all say so."""
    if _input_tag(estimator, "allow_nan"):
        return True
    if any("missing_values" in parameters_of(part) for part in parts_of(estimator)):
        return True
    # An ensemble of copies checks the table itself, so its own tag is the last word.
    children = [] if "n_estimators" in parameters_of(estimator) else children_of(estimator)
    return bool(children) and all(map(takes_missing_values, children))


def _selected_types(estimator: Any) -> str:
    types = [
        [getattr(value, "dtype_include", None), getattr(value, "dtype_exclude", None)]
        for part in parts_of(estimator)
        for value in nested_values(parameters_of(part))
    ]
    return " ".join(str(kind).lower() for kind in nested_values(types) if kind is not None)


def _set_parameters(estimator: Any) -> Iterator[str]:
    for part in parts_of(estimator):
        for name, value in parameters_of(part).items():
            if not (value is None or value is False or (isinstance(value, str) and value in _UNSET)):
                yield name
        yield from (key.rpartition("__")[2] for grid in grids_of(part) for key in grid)


def _input_tag(estimator: Any, tag: str) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and getattr(get_tags(estimator).input_tags, tag)
