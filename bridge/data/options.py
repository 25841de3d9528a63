"""What the user says about a file, where the file cannot say it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bridge.errors import InputError

# The options that name one column, with the role that they give it.
ROLE_OPTIONS = {"target": "outcome", "group": "group", "folds_from": "folds", "holdout": "holdout"}


@dataclass(frozen=True)
class DataOptions:
    """How to read a table. Each field is the command-line option of the same name.

    Attributes
    ----------
    target, positive
        The outcome column and its positive class. Of more than two classes, ``positive`` is set
        against all the others.
    drop, keep, categorical
        Columns to leave out, to use although the check objects, and to read as categories.
    missing
        Values that mean "missing": ``COLUMN=VALUE``, a bare ``VALUE`` for all columns, or a mapping
        from columns to values.
    group
        The column whose rows stay together. ``none`` turns off the default grouping.
    folds_from
        The column that holds each row's test fold.
    holdout
        ``COLUMN`` or ``COLUMN=VALUE``: the rows with that value, by default ``test``, are the one test set.
    sheet
        A workbook's sheet, by name or by number from 1.
    decimal
        ``.`` or ``,``: the decimal mark of numbers, such as 1,234, that the file leaves in doubt.
    encoding
        For text in anything but UTF-8, UTF-16 or Windows-1252.
    """

    target: str | None = None
    positive: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    categorical: Sequence[str] = ()
    missing: Sequence[str] | Mapping[str, Sequence[str | float]] = ()
    group: str | None = None
    folds_from: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    holdout: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes . or , and not {self.decimal!r}.")
        # A lone string would otherwise be taken letter by letter.
        for name in ("drop", "keep", "categorical", "missing"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, (value,))
