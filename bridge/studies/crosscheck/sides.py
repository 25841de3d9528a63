"""What the user names as a side: an algorithm, an R script, or a model that is fitted already."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationInfo

from bridge.engines.user_code import forget_changed_modules, import_object, working_folder_importable
from bridge.errors import InputError
from bridge.learners.catalogue.lookup import PREFIXES, resolve
from bridge.learners.learner import ANYTHING, Learner
from bridge.learners.options import parse_options, split_name
from bridge.models.fitting import FittedModel
from bridge.models.foreign.opening import SUFFIXES, names_script
from bridge.paths import printable
from bridge.studies.keys import as_path, is_plain, must_be


@dataclass(frozen=True, eq=False)
class Side:
    """An algorithm is its ``learner``. Of a script or a fitted model, that only names ``source``."""

    learner: Learner
    source: Any = None

    @property
    def is_script(self) -> bool:
        return names_script(self.source)

    @property
    def is_fitted(self) -> bool:
        return self.source is not None and not self.is_script


def _side_value(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, os.PathLike) or (isinstance(value, str) and _names_file(value)):
        return as_path(value, info)
    if is_plain(value) and not isinstance(value, str):
        raise must_be("a name or a path in quotes", value)
    return value


SideValue = Annotated[Any, BeforeValidator(_side_value)]


def _names_file(text: str) -> bool:
    if text.rpartition("=")[2].strip().partition(":")[0].lower() in PREFIXES:
        return False
    in_folder = "/" in text and not {"(", "="} & set(text)
    return text.lower().endswith(SUFFIXES) or names_script(text) or in_folder


def side_of(value: Any) -> Side:
    """Tell which kind of side it is, without opening any file."""
    if isinstance(value, Path):
        if not os.path.isfile(value):  # noqa: PTH113 (Path's own method raises for odd names.)
            raise InputError(f"There is no file {printable(value)}. Check its name.")
        return Side(_named(printable(Path(value.name))), value)
    if isinstance(value, str):
        _refuse_rs_glm(value)
        return (
            Side(_named(value), found)
            if (found := _fitted_by_name(value)) is not None
            else Side(resolve(value))
        )
    if isinstance(value, FittedModel):
        return Side(_named(f"fitted {value.learner.label}"), value)
    if is_fitted(value):
        return Side(_named(f"py:{type(value).__name__}"), value)
    return Side(resolve(value))


def is_fitted(value: Any) -> bool:
    """Whether an object predicts as it stands: it has no ``fit``, or it has the attributes that one sets."""
    if isinstance(value, FittedModel):
        return True
    if isinstance(value, type) or not (hasattr(value, "predict") or hasattr(value, "predict_proba")):
        return False
    if hasattr(value, "__sklearn_is_fitted__"):
        return bool(value.__sklearn_is_fitted__())
    state = getattr(value, "__dict__", {})
    learnt = [name for name in state if name.endswith("_") and not name.startswith("__")]
    return not hasattr(value, "fit") or any(state[name] is not None for name in learnt)


def _named(name: str) -> Learner:
    """Only a script is ever fitted, and each of its fits starts R anew."""
    return Learner(name, name, "other", "r", name, ANYTHING, cost=5)


def _fitted_by_name(text: str) -> Any:
    """The fitted estimator that a ``py:`` name stands for or returns, or None."""
    found, written = None, ""
    if text.strip().lower().startswith("py:") or "=py:" in text.partition("(")[0].replace(" ", "").lower():
        name, written = split_name(text[text.lower().index("py:") + 3 :])
        with suppress(Exception):  # `resolve` meets the same fault, and has the words for it.
            forget_changed_modules()
            found = import_object(name)
            if callable(found) and not is_fitted(found):
                with working_folder_importable():
                    found, written = found(**dict(parse_options(written, "python"))), ""  # type: ignore[arg-type]
    if not is_fitted(found):
        return None
    if written:
        raise InputError(f"{text} is fitted already, so it takes no options. Leave them out.")
    return found


def _refuse_rs_glm(text: str) -> None:
    if split_name(text)[0].rpartition("=")[2].strip() == "glm":
        raise InputError(
            "`glm` may mean two models. For R's glm, write mlr:classif.logreg, or give the fitted model's "
            ".rds file. For H2O's elastic net, which is penalised, write GLM in capitals."
        )
