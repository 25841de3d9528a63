"""A classifier that Weka saved. ``clinbridge.engine.SavedClassifier`` is its Java half."""

from collections.abc import Sequence
from typing import Any

import jpype
import numpy as np

from bridge.engines.adapters.weka import start_weka
from bridge.engines.foreign.records import Answer, Column, Description, Input
from bridge.errors import FitError


class WekaHost:
    def __init__(self, classpath: list[str]) -> None:
        start_weka(classpath)
        self._saved: Any = None

    def load(self, path: str) -> Description:
        try:
            self._saved = saved = jpype.JClass("clinbridge.engine.SavedClassifier")(path)
        except jpype.JClass("java.io.IOException") as error:
            raise FitError(str(error.getMessage())) from None
        header = saved.header()
        attributes = [
            header.attribute(at) for at in range(header.numAttributes()) if at != header.classIndex()
        ]
        coefficients = {str(term): float(value) for term, value in saved.coefficients().items()}
        return Description(
            kind=f"Weka {saved.name()}",
            classes=_values(header.classAttribute()),
            inputs=tuple(map(_input, attributes)),
            coefficients=coefficients or None,
            versions={"weka": str(jpype.JClass("weka.core.Version").VERSION)},
        )

    def predict(self, columns: Sequence[Column]) -> Answer:
        values = jpype.JArray.of(np.array([column.values for column in columns], dtype=float))
        labels = jpype.JArray(jpype.JString, 2)([column.labels for column in columns])
        answer = np.array(self._saved.predict(values, labels)).reshape(len(columns[0].values), -1)
        return Answer(answer[:, :-1], np.nan_to_num(answer[:, -1], nan=-1).astype(int))


def _values(attribute: Any) -> tuple[str, ...]:
    return tuple(str(attribute.value(at)) for at in range(attribute.numValues()))


def _input(attribute: Any) -> Input:
    name = str(attribute.name())
    if attribute.isNominal():
        return Input(name, _values(attribute), "category")
    return Input(name, kind="text" if attribute.isString() or attribute.isDate() else "number")
