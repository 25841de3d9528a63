"""Give Weka the table that its options were written for, where they refer to classes or attributes.

Such options can stand at any depth, and in classes from a user's jar. So they are found in the built
classifier, and are never rewritten: the header is made to fit them.
"""

import csv
import re
from collections.abc import Iterator
from typing import Any

import jpype

from bridge.engines.command_line import CommandLine
from bridge.engines.records import Spec
from bridge.engines.references import References
from bridge.errors import FitError

# Our own flag, which stands for the order in which an ARFF file would declare the classes.
CLASS_ORDER_FLAG = "-class-order"

# Weka's conventions for the names of properties.
_OF_CLASSES = re.compile(r"class(Value|Label)|designatedClass|nominalIndices", re.IGNORECASE)
_OF_ATTRIBUTES = re.compile(
    r"attribute(Ind|Range|sToOperateOn)|(^|selected)attributes$|^ranges$|ignoreRange|startSet|expression",
    re.IGNORECASE,
)
_ALL_OR_NONE = ("", "first-last")


def weka_options(spec: Spec) -> CommandLine:
    """The part of the options that Weka itself reads."""
    return _line(spec).without(CLASS_ORDER_FLAG)


def refers_to_table(classifier: Any, spec: Spec) -> bool:
    """Whether the options depend on the order of the classes or of the attributes."""
    return bool(
        _line(spec).values(CLASS_ORDER_FLAG) or _class_settings(classifier) or _attribute_settings(classifier)
    )


def class_order(classifier: Any, spec: Spec) -> tuple[int, ...] | None:
    """The class codes in the order that the header must list them, or None if no option depends on it."""
    declared = [
        name.strip()
        for values in _line(spec).values(CLASS_ORDER_FLAG)
        for name in next(csv.reader(values), ())
    ]
    references = References.of(spec, declared or None)
    order, example = references.order, ",".join(spec.classes)
    for owner, name, value in _class_settings(classifier):
        if name == "IRClassValue" and not str(value).isdigit():
            # Weka takes a label here too, and ignores one that its header lacks.
            code = references.class_code(name, value)
            owner.setIRClassValue(str((order.index(code) if order else code) + 1))
            continue
        order = references.unnamed_order(name, f'Add {CLASS_ORDER_FLAG} "{example}", in the order meant')
        if _is_cost_matrix(value) and value.size() > 1 and value.size() != len(order):
            raise FitError(f"the cost matrix needs a row and a column for each class: {example}")
    return order


def input_positions(classifier: Any, spec: Spec) -> tuple[int, ...]:
    """Each column's position among the user's inputs, or nothing if no option refers to attributes."""
    if not (referring := _attribute_settings(classifier)):
        return ()
    if not spec.sources:
        raise FitError(f"{referring[0]} refers to inputs, whose positions do not reach this learner")
    if expanded := [source for source in spec.sources if spec.sources.count(source) > 1]:
        raise FitError(
            f"{referring[0]} refers to inputs by position, but {spec.inputs[expanded[0]]!r} becomes several "
            "indicators for this learner. Code it as numbers, or leave it out"
        )
    return spec.sources


def _class_settings(classifier: Any) -> list[tuple[Any, str, Any]]:
    return [
        (owner, str(setting.getName()), value)
        for owner, setting, value in _settings(classifier)
        if _is_cost_matrix(value)
        or (_OF_CLASSES.search(str(setting.getName())) and _is_changed(owner, setting, value))
    ]


def _attribute_settings(classifier: Any) -> list[str]:
    text = (jpype.JClass("java.lang.String"), str, jpype.JArray(jpype.JClass("weka.core.Range")))
    return [
        str(setting.getName())
        for _, setting, value in _settings(classifier)
        if _OF_ATTRIBUTES.search(str(setting.getName()))
        and isinstance(value, text)
        and str(value) not in _ALL_OR_NONE
    ]


def _is_cost_matrix(value: Any) -> bool:
    return isinstance(value, jpype.JClass("weka.classifiers.CostMatrix"))


def _line(spec: Spec) -> CommandLine:
    return CommandLine.parse(str(spec.options or "")).in_effect()


def _settings(owner: Any) -> Iterator[tuple[Any, Any, Any]]:
    """The owner, descriptor and value of each property of a Weka object and of the objects that it holds."""
    for setting in (
        jpype.JClass("java.beans.Introspector").getBeanInfo(owner.getClass()).getPropertyDescriptors()
    ):
        if (
            setting.getReadMethod() is None
            or setting.getWriteMethod() is None
            or setting.getName() == "options"
        ):
            continue
        try:
            value = setting.getReadMethod().invoke(owner)
        except jpype.JException:  # Some can be read only after training.
            continue
        yield owner, setting, value
        for part in value if isinstance(value, jpype.JArray) else [value]:
            if isinstance(part, jpype.JClass("weka.core.OptionHandler")):
                yield from _settings(part)


def _is_changed(owner: Any, setting: Any, value: Any) -> bool:
    default = setting.getReadMethod().invoke(type(owner)())
    return {str(value), str(default)} != {"", "None"} and str(value) != str(default)
