"""What to offer an estimator that refused its table: the least change that answers the reason it gave.

An error that is none of these refusals is the estimator's own, and fails the fit. No column ever moves.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from bridge.data.files.table import tidy
from bridge.engines import needs
from bridge.engines.records import Matrix
from bridge.engines.typed_table import Field, Layout, title_of
from bridge.prose import listed

Reason = Literal["scoring", "labels", "brackets", "titles", "booleans", "text", "missing"]

# In the words of scikit-learn, NumPy, pandas, XGBoost and LightGBM.
SCORER_REFUSES_LABELS = r"pos_label=1 is not a valid label|pos_label is not specified"
_WANTS_CATEGORIES = r"dtypes (for data )?must be int"
_REASONS: dict[Reason, str] = {
    "scoring": SCORER_REFUSES_LABELS,
    "labels": r"Invalid classes inferred|are not in class_weight|not a valid label"
    r"|Class label .* not present",
    "brackets": r"feature_names must be string",
    "titles": r"KeyError|not a column of|not columns of|not in the dataframe|unexpected feature names",
    "booleans": r"does not support data with dtype bool",
    "text": rf"could not convert string to float|non-numeric data|arrays of bytes/strings|{_WANTS_CATEGORIES}"
    r"|Cannot cast \w+ dtype to float|invalid literal for int",
    "missing": r"contains? (NaN|missing values)|infs or NaNs"
    r"|(NaN|missing values?) (is |are )?not (supp|allow)",
}
_QUOTED = re.compile(r"could not convert string to float: (.*)")


def reason_of(error: Exception, layout: Layout) -> Reason | None:
    """Why the estimator refused ``layout``, if the error says that it did."""
    message = f"{type(error).__name__}: {error}"
    found = next((name for name, words in _REASONS.items() if re.search(words, message, re.IGNORECASE)), None)
    if found == "text" and _quotes(message, layout.get("labels", [])):
        in_table = any(
            _quotes(message, field["levels"]) for field in layout.get("fields", []) if _is_text(field)
        )
        return "text" if in_table else "labels"
    return found


@dataclass(frozen=True, eq=False)
class Concessions:
    """For one unfitted estimator and its training inputs. Missing values are filled in only if ``impute``."""

    estimator: Any
    inputs: Matrix
    impute: bool

    def offer(self, fields: list[Field], reason: Reason, message: str) -> list[Field]:
        """The fields after a refusal. They are as before if no change could answer it."""
        if reason == "brackets":
            return [{**field, "escaped": True} for field in fields]
        if reason == "titles":
            return [{**field, "name": tidy(field["name"])} for field in fields]
        if reason == "missing" and self.impute and np.isnan(self.inputs.values).any():
            return [{**field, "imputed": True} for field in fields]
        if reason == "booleans":
            return self._coded(fields, _is_boolean)
        return self._without_text(fields, message) if reason == "text" else fields

    def _without_text(self, fields: list[Field], message: str) -> list[Field]:
        if re.search(_WANTS_CATEGORIES, message) or needs.takes_categories(self.estimator):
            plain = self._coded(fields, lambda field: _is_boolean(field) and field["dtype"] == "object")
            if (offer := [as_category(_without_text_type(field)) for field in plain]) != fields:
                return offer
        # Its own steps may read other text, so only what it names is coded.
        if needs.refers_to_columns(self.estimator) and _QUOTED.search(message):
            return self._coded(fields, lambda field: _quotes(message, field["levels"]))
        return self._coded(fields, _is_text)

    def _coded(self, fields: list[Field], chosen: Callable[[Field], bool]) -> list[Field]:
        widen = needs.takes_more_columns(self.estimator)

        def coded(field: Field, n_levels: int) -> Field:
            if not n_levels:  # A boolean, or a category that the paper protocol made a number.
                return {**field, "form": "number", "dtype": "float64"}
            return {**field, "form": "indicators"} if widen or n_levels <= 2 else field

        pairs = zip(fields, self.inputs.levels, strict=True)
        return [coded(field, n_levels) if chosen(field) else field for field, n_levels in pairs]


def as_category(field: Field) -> Field:
    """Text as a pandas category, its levels sorted as by ``astype("category")``."""
    if field["form"] != "text" or _is_boolean(field):
        return field
    return {**field, "form": "category", "categories": sorted(field["levels"], key=str)}


def changes(before: Sequence[Field], after: Sequence[Field], inputs: Matrix) -> Iterator[str]:
    """Remarks on how the table ``after`` differs from the user's, for these rows."""
    incomplete = map(np.any, np.isnan(inputs.values).T if before else ())
    found: dict[str, list[str]] = {}
    for old, new, has_missing in zip(before, after, incomplete, strict=True):
        made = {
            "got {} as pandas categories, since it does not take them as text": new["form"] == "category",
            "got {} as indicators, since it refused them as they were": new["form"] == "indicators",
            "got {} as numbers, since it refused them as they were": new["form"] == "number",
        }
        made = made if new["form"] != old["form"] else {}
        made["got the training median or mode for the missing values that it refused in {}"] = (
            bool(has_missing) and new["imputed"] and not old["imputed"]
        )
        made["got {} under tidied names, since it refused the table"] = title_of(new) != title_of(old)
        for sentence in filter(made.__getitem__, made):
            found.setdefault(sentence, []).append(old["name"])
    return (sentence.format(listed(names)) for sentence, names in found.items())


def _is_text(field: Field) -> bool:
    return field["form"] in ("text", "category")


def _is_boolean(field: Field) -> bool:
    return field["form"] == "text" and all(isinstance(level, bool) for level in field["levels"])


def _without_text_type(field: Field) -> Field:
    """Numbers that the user keeps as text become numbers."""
    is_text = field["form"] == "number" and field.get("dtype", "").startswith("str")
    return {**field, "dtype": "float64"} if is_text else field


def _quotes(message: str, values: Sequence[object]) -> bool:
    """Whether the message says that one of these values is no number."""
    quoted = _QUOTED.findall(message)
    return any(repr(value) in text for text in quoted for value in values if isinstance(value, str))
