"""What reading tidied away, kept so that a user's own estimator or splitter gets the table as they had it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Value = str | int | float | bool


@dataclass(frozen=True)
class WrittenColumn:
    """An input as the user's frame had it, or as ``pandas.read_csv`` would give it.

    Attributes
    ----------
    name : str
        Its title, with any stray spaces.
    dtype : str or None
        pandas' name for its type. None if reading changed the type: of ``12 %``, or of numbers that are
        declared to be categories.
    values : tuple
        The user's value for each of its levels. Booleans that are held as 0 and 1 have False and True.
    categories : tuple
        For the type ``category``, all of them in the user's order.
    """

    name: str
    dtype: str | None = None
    values: tuple[Value, ...] = ()
    categories: tuple[Value, ...] = ()
    ordered: bool = False


@dataclass(frozen=True)
class Written:
    """``columns`` are by the inputs' names. ``group_ranks`` has each group's place among the sorted IDs."""

    columns: Mapping[str, WrittenColumn] = field(default_factory=dict)
    group_ranks: tuple[int, ...] = ()
