"""Fitted R models, and R scripts, with the table's columns matched to the names that R gave them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from bridge.engines.foreign.records import Answer, Column, Input, as_label
from bridge.errors import InputError
from bridge.models.foreign.columns import as_column, holds_logicals, holds_numbers, note_blank_levels
from bridge.models.foreign.design_matrix import USE_SCRIPT, Design, category_from_indicators
from bridge.models.foreign.hosted import Host, HostedModel, described, in_batches
from bridge.models.foreign.interface import ForeignPrediction


@dataclass(frozen=True)
class _Match:
    """The inputs under a table's names, and either R's names for them or the matrix that they make."""

    inputs: tuple[Input, ...]
    names: tuple[str, ...] = ()
    design: Design | None = None


@dataclass(eq=False, kw_only=True)
class RModel(HostedModel):
    _aliases: dict[tuple[str, ...], dict[str, str]] = field(default_factory=dict)
    _settled: dict[str, Input] = field(default_factory=dict)
    _design: Design | None = None

    def inputs_of(self, table: pd.DataFrame) -> tuple[Input, ...]:
        return self._match(table).inputs

    def predict(self, table: pd.DataFrame) -> ForeignPrediction:
        match = self._match(table)
        note_blank_levels(self, match.inputs, table)

        def answer(rows: pd.DataFrame) -> Answer:
            columns = [as_column(rows[each.name], each) for each in match.inputs]
            if match.design is not None:
                made, unseen = match.design.matrix(columns)
                return self._ask(made).without(unseen)
            return self._ask(
                [replace(each, name=name) for each, name in zip(columns, match.names, strict=True)]
            )

        needed = table[[each.name for each in match.inputs]]
        return in_batches(self, needed, answer, split=self.host.description.row_by_row)

    def _ask(self, columns: list[Column]) -> Answer:
        answer: Answer = self.host.call("predict", columns)
        return answer

    def _match(self, table: pd.DataFrame) -> _Match:
        aliases, description = self._aliases_of(table), self.host.description
        if self.inputs is None and not (description.codes_text and set(description.design) <= set(aliases)):
            if self._design is None:
                self._design = Design(description.design, table, aliases)
                self.note(
                    "It was fitted on a matrix, which is rebuilt from the names of its columns. Any scaling "
                    "that was done before the fit is not known."
                )
            self.require_columns([each.name for each in self._design.inputs if each.name not in table])
            return _Match(self._design.inputs, design=self._design)
        own = self.inputs or tuple(map(Input, description.design))
        self.require_columns(
            [each.name for each in own if each.name not in aliases],
            "Rename or add them. If they are made from other columns, give an R script that makes them.",
        )
        for each in own:
            if each.name not in self._settled and (cells := table[aliases[each.name]]).notna().any():
                self._settled[each.name] = self._settle(each, cells)
        inputs = [replace(self._settled.get(each.name, each), name=aliases[each.name]) for each in own]
        return _Match(tuple(inputs), tuple(each.name for each in own))

    def _aliases_of(self, table: pd.DataFrame) -> dict[str, str]:
        """The table's column for each name that R may know it by: as it is, or as read.csv changes it."""
        key = tuple(name for name in table.columns if isinstance(name, str))
        if key not in self._aliases:
            changed = self.host.call("r_names", _as_in_file(key))
            self._aliases[key] = dict(zip(changed, key, strict=True)) | {name: name for name in key}
        return self._aliases[key]

    def _settle(self, own: Input, cells: pd.Series) -> Input:
        """Take from the table what the model did not store, once, so that later rows are coded alike."""
        description = self.host.description
        if own.levels or own.kind in ("number", "logical"):
            return own
        if own.kind == "category" and description.design:
            others = [each.name for each in self.inputs or ()]
            return category_from_indicators(cells, own.name, description.design, others)
        found = _as_read_by_r(cells)
        if found.levels is None and own.kind == "unknown":
            return found
        levels = found.levels or tuple(map(as_label, sorted(cells.dropna().unique())))
        if description.codes_text or own.kind == "category":
            if found.levels and sorted(levels, key=str.casefold) != list(levels):
                raise InputError(
                    f"{self.title} does not store the levels of {cells.name!r}, and their order depends on "
                    f"the locale in which it was fitted. {USE_SCRIPT}"
                )
            if found.levels and cells.isna().any():
                raise InputError(
                    f"{self.title} does not store the levels of {cells.name!r}, and their numbers depend on "
                    f"whether R read its missing values as a level. {USE_SCRIPT}"
                )
            self.note(
                f"It does not store the levels of {cells.name!r}, so they are numbered as they sort in this "
                "table, as R does. That is right only if the training data had the same levels."
            )
        return replace(own, levels=levels)


def open_rds(path: Path, timeout: float | None) -> RModel:
    host = Host("r", ("load", str(path.absolute())), str(path), timeout)
    model = RModel(**described(path.name, host.description), host=host)
    if not host.description.row_by_row:
        model.note(
            "A term of its formula summarises a whole column, so R's prediction for a row depends on the "
            "other rows of the table."
        )
    return model


def open_script(
    path: Path, table: pd.DataFrame, target: str | None, seed: int, timeout: float | None
) -> RModel:
    if target is not None and target not in table:
        raise InputError(f"The table has no column {target!r}.")
    columns = [
        replace(as_column(cells, _as_read_by_r(cells)), name=name)
        for name, (_, cells) in zip(_as_in_file(tuple(table.columns)), table.items(), strict=True)
    ]
    position = None if target is None else list(table.columns).index(target)
    request = ("fit_script", str(path.absolute()), columns, position, seed)
    host = Host("r", request, str(path), timeout)
    return RModel(**described(path.name, host.description), host=host)


def _as_in_file(names: tuple[str, ...]) -> list[str]:
    """Undo the name that pandas gives to a column that has none."""
    return ["" if name == f"Unnamed: {at}" else str(name) for at, name in enumerate(names)]


def _as_read_by_r(cells: pd.Series) -> Input:
    name = str(cells.name)
    if holds_numbers(cells):
        return Input(name, kind="number")
    if holds_logicals(cells):
        return Input(name, kind="logical")
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Input(name, tuple(map(as_label, cells.cat.categories)), "category")
    return Input(name, tuple(sorted(set(map(as_label, cells.dropna().unique())))), "category")
