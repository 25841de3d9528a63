"""Originals that a user has added, which take the place of our ports."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bridge.engines.toolchain import added
from bridge.learners.learner import Learner


def register_file() -> Path:
    return added.folder() / "originals.json"


def added_originals() -> dict[str, str]:
    """The implementation that each id now stands for."""
    file = register_file()
    return dict(json.loads(file.read_text(encoding="utf-8"))) if file.exists() else {}


def with_added_originals(rows: Sequence[Learner]) -> list[Learner]:
    """``rows`` with each added original in its port's place, and those ports after them."""
    originals = added_originals()
    replaced = [replace(row, id=f"{row.id}-port", match="") for row in rows if row.id in originals]
    return [as_original(row, originals[row.id]) if row.id in originals else row for row in rows] + replaced


def as_original(port: Learner, implementation: str) -> Learner:
    return replace(port, implementation=implementation, imitates=None, title=f"{port.title}, added original")
