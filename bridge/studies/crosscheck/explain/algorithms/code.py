"""An estimator written out: as Python to paste, and as a value of ``--port``."""

import inspect
import json
import re
import sys
from collections.abc import Sequence
from itertools import groupby
from math import inf
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.pipeline import Pipeline

from bridge.engines.estimators import is_estimator, nested_values
from bridge.learners.ports import namesakes
from bridge.studies.crosscheck.explain.algorithms.changes import (
    Change,
    added_steps,
    changed,
    classifier_of,
    given_parameters,
)

WIDTH = 100


class NotWritable(Exception):
    """A part of the estimator has no source that would rebuild it, as a lambda has none."""


def as_code(estimator: Any) -> str:
    """A module that defines ``port``. Raises ``NotWritable``."""
    writer = _Writer()
    return writer.module(f"port = {writer.write(estimator)}")


def as_patch(port: Any, changes: Sequence[Change]) -> str:
    """Code that changes the user's own ``port``, for one that ``as_code`` cannot write."""
    writer, fixed = _Writer(), changed(port, changes)
    replaced = any(change.classifier for change in changes)
    own = "port[-1]" if isinstance(port, Pipeline) else "port"
    settings = {name: value for change in changes for name, value in change.settings.items()}
    last = writer.write(classifier_of(fixed)) if replaced else f"{own}.set_params(**{writer.write(settings)})"
    kept = isinstance(port, Pipeline) and not any(change.without_steps for change in changes)
    parts = [*(["port[:-1]"] if kept else []), *map(writer.write, added_steps(changes)), last]
    if len(parts) > 1:
        writer.imports.add("from sklearn.pipeline import make_pipeline")
        last = _enclosed("make_pipeline(", parts, ")")
    return writer.module(f"# With your own estimator in port:\nport = {last}")


def as_option(estimator: Any) -> str:
    """The ``py:`` name with its options, or nothing if they are not all plain values."""
    given = given_parameters(estimator)
    plain = all(isinstance(each, str | int | float | None) for each in nested_values(given))
    try:
        module = _public_module(type(estimator))
    except NotWritable:
        return ""
    # Options are read as literals, and no literal but an overflowing one is infinite.
    options = ", ".join(
        f"{name}={'1e999' if value == inf else _literal(value)}" for name, value in given.items() if plain
    )
    return f"py:{module}.{type(estimator).__name__}{f'({options})' if options else ''}" if plain else ""


class _Writer:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.classes: dict[str, None] = {}

    def module(self, statement: str) -> str:
        plain = sorted(line for line in self.imports if line.startswith("import "))
        by_module = groupby(sorted(self.imports.difference(plain)), key=lambda line: line.split()[1])
        merged = [
            f"from {name} import {', '.join(line.split()[-1] for line in lines)}" for name, lines in by_module
        ]
        imports = "\n".join([*plain, *merged])
        return "\n\n\n".join(filter(None, [imports, *self.classes, statement])) + "\n"

    def write(self, value: Any) -> str:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, float) and not np.isfinite(value):
            return f'float("{value}")'
        if isinstance(value, str | int | float | None):
            return _literal(value)
        if isinstance(value, list):
            return _enclosed("[", [self.write(each) for each in value], "]")
        if isinstance(value, tuple):
            return _enclosed("(", [self.write(each) for each in value], ",)" if len(value) == 1 else ")")
        if isinstance(value, dict):
            return _enclosed(
                "{", [f"{self.write(key)}: {self.write(each)}" for key, each in value.items()], "}"
            )
        if isinstance(value, make_column_selector):
            return self._call(
                type(value), **{key: each for key, each in vars(value).items() if each is not None}
            )
        if not is_estimator(value):
            return self._name(value)
        given = given_parameters(value)
        if type(value) is Pipeline and set(given) == {"steps"}:
            self.imports.add("from sklearn.pipeline import make_pipeline")
            return _enclosed("make_pipeline(", [self.write(step) for _, step in value.steps], ")")
        if type(value) is ColumnTransformer:
            return self._call(type(value), given.pop("transformers"), **given)
        return self._call(type(value), **given)

    def _call(self, kind: type, /, *values: Any, **named: Any) -> str:
        arguments = [*map(self.write, values), *(f"{key}={self.write(each)}" for key, each in named.items())]
        return _enclosed(f"{self._name(kind)}(", arguments, ")")

    def _name(self, value: Any) -> str:
        module = _public_module(value)
        if module != namesakes.__name__:
            self.imports.add(f"from {module} import {value.__name__}")
            return str(value.__name__)
        source = re.sub(r"  # type: ignore.*", "", inspect.getsource(value)).rstrip()
        words = set(re.findall(r"\w+", source))
        for line in inspect.getsource(namesakes).splitlines():
            if line.startswith("import ") and line.split()[-1] in words:
                self.imports.add(line)
            elif found := re.fullmatch(r"(from \S+ import) (.*)", line):
                self.imports |= {f"{found[1]} {name}" for name in found[2].split(", ") if name in words}
        self.classes[source] = None
        return str(value.__name__)


def _public_module(value: Any) -> str:
    """The shortest path from which a class or function can be imported."""
    parts = str(getattr(value, "__module__", None) or "__main__").split(".")
    for end in range(1, len(parts) + 1):
        module = ".".join(parts[:end])
        if (
            module != "__main__"
            and getattr(sys.modules.get(module), getattr(value, "__name__", ""), None) is value
        ):
            return module
    raise NotWritable


def _literal(value: Any) -> str:
    """Text in double quotes, so that a shell's single ones can hold it."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _enclosed(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= WIDTH - 12 and "\n" not in line:
        return line
    body = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{body}\n{closing.lstrip(',')}"
