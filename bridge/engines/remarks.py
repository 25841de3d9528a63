"""Tell the user what an estimator was given in place of what it refused, however deep within others it is."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_COLLECTED: ContextVar[list[str] | None] = ContextVar("remarks", default=None)


def remark(predicate: str) -> None:
    """Record the rest of a sentence that starts with the learner's name. It must hold no cell's value.

    Outside ``collecting_remarks``, as in a ``Classifier`` that is fitted directly, it is a warning.
    """
    if (collected := _COLLECTED.get()) is None:
        warnings.warn(f"The estimator {predicate}.", stacklevel=2)
    elif predicate not in collected:
        collected.append(predicate)


@contextmanager
def collecting_remarks() -> Iterator[list[str]]:
    """A list that receives each distinct remark made in the block."""
    collected: list[str] = []
    token = _COLLECTED.set(collected)
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)
