"""The account of how a file was read. It is shared with reports, so it holds no input's values."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from bridge.prose import counted

if TYPE_CHECKING:
    from rich.console import RenderableType


@dataclass(frozen=True)
class ColumnCheck:
    """One column of the file.

    Attributes
    ----------
    role
        ``input``, ``outcome``, ``group``, ``folds`` or ``left out``.
    read_as
        What it was read as, or why it was left out, in a few words.
    missing
        The number of missing values, for an input.
    """

    name: str
    role: str
    read_as: str
    missing: int | None = None


@dataclass(frozen=True)
class Check:
    """What was read: ``rows`` counts those used, and ``classes`` the rows of each class."""

    dataset: str
    rows: int
    classes: Mapping[str, int]
    positive: str | None
    groups: int | None
    columns: tuple[ColumnCheck, ...]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        """The table's size and classes in one line."""
        inputs = sum(column.role == "input" for column in self.columns)
        groups = f" in {counted(self.groups, 'group')}" if self.groups else ""
        classes = ", ".join(
            f"{name} {rows:,}{' (positive)' * (name == self.positive)}" for name, rows in self.classes.items()
        )
        return f"{counted(self.rows, 'row')}{groups}, {counted(inputs, 'input')}. Classes: {classes}."

    def to_json(self) -> dict[str, Any]:
        """Plain data for ``json.dumps``."""
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Check":
        columns = tuple(ColumnCheck(**column) for column in data["columns"])
        return cls(**{**data, "columns": columns, "notes": tuple(data["notes"])})


def render_check(check: Check, most: int = 60) -> "RenderableType":
    """The check for a terminal. Past ``most`` columns, inputs that are plain numbers are only counted."""
    from rich import box
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    def plain(text: str, style: str = "") -> Text:
        return Text("".join(letter if letter.isprintable() else "�" for letter in text), style)

    shown = [
        column
        for at, column in enumerate(check.columns)
        if at < most or (column.role, column.read_as) != ("input", "numbers")
    ]
    table = Table("Column", "Use", "Read as", "Missing", box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].overflow, table.columns[3].justify = "fold", "right"
    for column in shown:
        missing = f"{column.missing:,}" if column.missing else ""
        style = {"input": "", "left out": "yellow"}.get(column.role, "bold")
        table.add_row(plain(column.name), column.role, plain(column.read_as), missing, style=style)
    if hidden := len(check.columns) - len(shown):
        table.add_row(f"{hidden:,} more", "input", "numbers", "")
    notes = Table.grid(padding=(0, 1))
    for note in check.notes:
        notes.add_row("•", plain(note))
    return Group(plain(f"{check.dataset}: {check.summary}", "bold"), table, notes)
