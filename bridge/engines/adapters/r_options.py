"""The options of mlr's learners that refer to classes or inputs, in the names that r/adapter.R gives them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bridge.engines.records import Spec
from bridge.engines.references import CLASS_ORDER, References, as_list
from bridge.errors import FitError

# Each option's value for a class or an input that is not named. With None, all must be named.
PER_CLASS = {
    "classwt": 1,
    "class.weights": 1,
    "wi": 1,
    "cutoff": None,
    "prior": None,
    "sampsize": None,
    "sample.fraction": None,
    "subclasses": None,
}
PER_INPUT = {"cost": 1, "scale": True, "split.select.weights": None, "penalty.factor": 1}
MONOTONE = ("monotone_constraints", "var.monotone")
REFUSED = {
    "strata": "it needs a value for each training row. sampsize alone samples by class",
    "costs": "C5.0 gives no probabilities with it. Use rpart's loss or Weka's CostSensitiveClassifier",
}


class NamedVector(dict[str, Any]):
    """Becomes an atomic vector with names, where a plain mapping becomes a list."""


def r_options(spec: Spec, levels: tuple[int, ...] = ()) -> dict[str, Any]:
    """The options as mlr gets them. ``levels`` is given for a fit; a check may come without any names."""
    assert isinstance(spec.options, Mapping)
    given = {name: value for name, value in spec.options.items() if name not in ("seed", CLASS_ORDER)}
    if refused := [name for name in given if name in REFUSED]:
        raise FitError(f"{refused[0]} cannot be set: {REFUSED[refused[0]]}")
    if not (levels or spec.classes):
        return {name: _without_names(name, value) for name, value in given.items()}
    if "scale_pos_weight" in given and len(spec.classes) > 2:
        raise FitError(f"scale_pos_weight needs two classes, and there are {len(spec.classes)}")
    references = References.of(spec, spec.options.get(CLASS_ORDER), levels)
    return {name: _translated(name, value, references) for name, value in given.items()}


def _translated(name: str, value: Any, references: References) -> Any:
    several = isinstance(value, Mapping) or len(as_list(value)) > 1
    if value is None:
        return None
    if name in PER_CLASS and several:
        values = references.per_class(name, value, PER_CLASS[name])
        return NamedVector({f"c{code:04}": each for code, each in enumerate(values)})
    if name in PER_INPUT and several:
        return references.per_column(name, value, PER_INPUT[name])
    if name in MONOTONE:
        return references.per_column(name, value, default=0, ordered=True)
    if name == "always.split.variables":
        return [f"f{at:03}x" for at in references.columns(name, value)] or None
    if name == "interaction_constraints":
        groups = (references.columns(name, group) for group in as_list(value))
        return str([group for group in groups if group])
    if name == "parms" and isinstance(value, Mapping):
        # rpart also takes the start of a name.
        full = {key: next((each for each in ("prior", "loss") if each.startswith(key)), key) for key in value}
        return {
            full[key]: np.array(references.loss_matrix("loss", each), dtype=float)
            if full[key] == "loss"
            else _translated(full[key], each, references)
            for key, each in value.items()
        }
    return value


def _without_names(name: str, value: Any) -> Any:
    """Enough of an option for mlr to check that the learner has it, and the range of its values."""
    if name in ("parms", "interaction_constraints"):
        return ""
    if name in (*PER_CLASS, *PER_INPUT, *MONOTONE) and isinstance(value, Mapping):
        return list(value.values())
    return value
