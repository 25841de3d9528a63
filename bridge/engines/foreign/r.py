"""A fitted R model or an R script. This runs under the toolchain's Python; r/foreign is its other half."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from rpy2 import rinterface

from bridge.engines.adapters.r import checked, start_r
from bridge.engines.foreign.records import Answer, Column, Description, Input
from bridge.paths import sources


class RHost:
    def __init__(self, libraries: list[str]) -> None:
        start_r(libraries)
        base = rinterface.baseenv
        # Ours stay out of the global environment, so that neither side can hide the other's functions.
        self._ours = base["new.env"](parent=base["asNamespace"]("stats"))
        for source in sorted((sources("r") / "foreign").glob("*.R")):
            base["sys.source"](str(source), self._ours)

    def load(self, path: str) -> Description:
        return _description(self._call("open_rds", path))

    def fit_script(self, path: str, columns: Sequence[Column], target: int | None, seed: int) -> Description:
        names = self.r_names([column.name for column in columns])
        outcome = _text([] if target is None else [names[target]])
        return _description(
            self._call("open_script", path, seed, outcome, _text(names), *map(self._column, columns))
        )

    def r_names(self, names: Sequence[str]) -> list[str]:
        return [str(name) for name in self._call("r_names", _text(names))]

    def predict(self, columns: Sequence[Column]) -> Answer:
        names = _text([column.name for column in columns])
        probabilities, labels = (
            np.array(part.memoryview()) if len(part) else None
            for part in self._call("predict_rows", names, *map(self._column, columns))
        )
        n_rows = len(columns[0].values)
        return Answer(None if probabilities is None else probabilities.reshape(n_rows, -1), labels)

    def _column(self, column: Column) -> Any:
        values = rinterface.FloatSexpVector.from_memoryview(np.array(column.values, dtype=float).data)
        labels = rinterface.NULL if column.labels is None else _text(column.labels)
        return self._ours["column"](values, labels, column.n_levels, column.logical)

    def _call(self, function: str, *arguments: Any) -> Any:
        return checked(self._ours["guarded"](function, *arguments))


def _text(values: Sequence[str]) -> Any:
    return rinterface.StrSexpVector(list(values))


def _description(text: Any) -> Description:
    fields = json.loads(str(text[0]))
    inputs = [Input(each["name"], tuple(each["levels"]) or None, each["kind"]) for each in fields["inputs"]]
    converted = {
        "kind": f"R {fields['kind']}",
        "classes": tuple(fields["classes"]) or None,
        "inputs": tuple(inputs) or None,
        "design": tuple(fields["design"]),
        "coefficients": fields["coefficients"] or None,
        "notes": tuple(fields["notes"]),
    }
    return Description(**fields | converted)
