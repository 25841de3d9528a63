"""Set H2O's parameters by the names and values that its R and Python clients use."""

from collections.abc import Mapping
from itertools import product
from numbers import Real
from typing import Any

import jpype

from bridge.engines.records import Spec
from bridge.engines.references import CLASS_ORDER, References, as_list
from bridge.errors import FitError

PER_CLASS = ("class_sampling_factors", "sample_rate_per_class")
INPUT_LISTS = ("ignored_columns", "interactions")
INPUT_GROUPS = ("interaction_constraints", "interaction_pairs")
# These go by H2O's own expansion of the table, or take an input for something other than a predictor.
REFUSED = {
    "weights_column": "give Classifier.fit a sample_weight",
    "fold_column": "use --folds-from",
    **dict.fromkeys(
        ("response_column", "offset_column", "treatment_column", "random_columns", "startval"),
        "H2O gets the prepared inputs and the outcome only",
    ),
}


def column_name(position: int) -> str:
    """The name that H2oBatch gives a column."""
    return f"f{position:03}x"


def set_options(parameters: Any, options: Mapping[str, Any], spec: Spec, levels: tuple[int, ...]) -> None:
    """``levels`` is given for a fit. A check may come without the user's names, and then skips their uses."""
    named = bool(levels or spec.classes)
    references = References.of(spec, options.get(CLASS_ORDER), levels) if named else None
    if "class_sampling_factors" in options and not options.get("balance_classes"):
        raise FitError("class_sampling_factors acts only with balance_classes=True")
    for name, value in options.items():
        if name == CLASS_ORDER or value is None:  # To the clients, None is the default.
            continue
        if name in REFUSED:
            raise FitError(f"{name} cannot be set: {REFUSED[name]}")
        field = _field(parameters, name)
        if name in (*PER_CLASS, *INPUT_LISTS, *INPUT_GROUPS, "monotone_constraints"):
            if references is None:
                continue
            value = _translated(name, value, references)
        kind = field.getType()
        if name == "missing_values_handling" and not kind.isEnum():  # GLM declares it as Serializable.
            kind = field.get(parameters).getClass()
        setattr(parameters, str(field.getName()), _converted(name, value, kind))


def _field(parameters: Any, name: str) -> Any:
    try:
        # The Python client writes lambda_.
        return parameters.getClass().getField(f"_{name.removesuffix('_')}")
    except jpype.JException:
        raise FitError(f"it has no option {name}") from None


def _translated(name: str, value: Any, references: References) -> list[Any] | None:
    def names(inputs: Any) -> list[str]:
        return [column_name(at) for at in references.columns(name, inputs)]

    if name in PER_CLASS:
        return references.per_class(name, value, default=1)
    if name in INPUT_LISTS:
        return names(value) or None
    if name == "interaction_constraints":
        return [group for group in map(names, as_list(value)) if group] or None
    if name == "interaction_pairs":
        if any(len(as_list(pair)) != 2 for pair in as_list(value)):
            raise FitError(f'write {name} as [["age", "dose"], ...]')
        pairs = (pair for first, second in value for pair in product(names(first), names(second)))
        return [jpype.JClass("hex.StringPair")(*pair) for pair in pairs] or None
    directions = enumerate(references.per_column(name, value, default=0, ordered=True))
    return [
        jpype.JClass("hex.KeyValue")(column_name(at), float(sign)) for at, sign in directions if sign
    ] or None


def _converted(name: str, value: Any, kind: Any) -> Any:
    """``value`` as the Java type ``kind``, with no loss."""
    if value is None or isinstance(value, jpype.JObject):
        return value
    if kind.isArray():
        items = [_converted(name, item, kind.getComponentType()) for item in as_list(value)]
        return jpype.JClass(kind)(items)
    if kind.isEnum():
        choices = {_plain(choice): choice for choice in kind.getEnumConstants()}
        if _plain(value) not in choices:
            raise FitError(f"{name} must be one of {', '.join(map(str, choices.values()))}")
        return choices[_plain(value)]
    convert: type
    match str(kind.getSimpleName()):
        case "boolean":
            wanted, fits, convert = "True or False", value in (True, False), bool
        case "int" | "long":
            wanted, fits, convert = "a whole number", isinstance(value, Real) and value % 1 == 0, int
        case "float" | "double":
            wanted, fits, convert = "a number", isinstance(value, Real), float
        case "String":
            wanted, fits, convert = "text", isinstance(value, str), str
        case _:
            raise FitError(f"{name} cannot be set: it takes an object that lives in H2O, such as a frame")
    if not fits:
        raise FitError(f"{name} must be {wanted}, not {value!r}")
    return convert(value)


def _plain(choice: object) -> str:
    """The clients take OneHotExplicit and one_hot_explicit alike."""
    return str(choice).lower().replace("_", "")
