"""Counts and lists in a sentence."""

from collections.abc import Iterable
from typing import SupportsInt


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, quoted."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(str(name)[:80]) for name in names[:most]) + more


def counted(number: SupportsInt, noun: str) -> str:
    """``1 row`` or ``1,200 rows``."""
    return f"{int(number):,} {noun}{'' if number == 1 else 's'}"


def listing(names: list[str]) -> str:
    """``A``, ``A and B``, ``A, B and C``."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
