"""A study's values as the text of a study file."""

import os
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from bridge.studies.keys import PLACEHOLDER

# Far above the size of any study file.
MAX_BYTES = 1 << 24
_SURROGATE = re.compile("[\ud800-\udfff]")


def toml_text(values: Mapping[str, Any], folder: Path, comments: Iterable[str]) -> str:
    """The file for ``folder``. What TOML cannot name becomes a placeholder, which stops a run of it."""
    lines = [line for comment in comments for line in _comment_lines(comment)]
    return "\n".join([*lines, "", tomli_w.dumps(_plain(values, folder.resolve()))])


def _comment_lines(comment: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in comment)
    lines = textwrap.wrap(printable, 108, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines] or ["#"]


def _plain(value: Any, folder: Path) -> Any:
    match value:
        case Path():
            return _plain(_relative(value, folder), folder)
        case str() if _SURROGATE.search(value):
            return f"{PLACEHOLDER}: text that is not Unicode>"
        case str() | int() | float():
            return value
        case Mapping():
            return {_plain(key, folder): _plain(item, folder) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item, folder) for item in value]
    return placeholder(value)


def placeholder(value: object) -> str:
    """Only the type is named: the object, and even its ``repr``, may hold patients' data."""
    return f"{PLACEHOLDER}: {type(value).__name__}>"


def _relative(path: Path, folder: Path) -> str:
    """Relative, so that a project can be moved whole, unless the two share only the root."""
    # A link keeps its own name, which gives a table its name and format.
    real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return str(real) if os.path.commonpath([real, folder]) == real.anchor else os.path.relpath(real, folder)
