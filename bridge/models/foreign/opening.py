"""Tell what kind of fitted model a source is, and open it."""

import gzip
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeGuard

import pandas as pd

from bridge.errors import InputError
from bridge.models.file import is_model
from bridge.models.fitting import FittedModel
from bridge.models.foreign.estimator import open_estimator, open_pickle
from bridge.models.foreign.interface import ForeignModel
from bridge.models.foreign.predictions_file import open_predictions
from bridge.models.foreign.r import open_rds, open_script
from bridge.models.foreign.stored import open_stored
from bridge.models.foreign.weka import open_weka
from bridge.models.loading import load_model

PICKLE_SUFFIXES = (".joblib", ".pkl", ".pickle")
SUFFIXES = (".rds", ".rdata", ".rda", ".model", ".model.gz", ".csv", *PICKLE_SUFFIXES)
JAVA_SERIALISATION = b"\xac\xed"


def names_model_file(source: object) -> bool:
    """Whether ``source`` is meant as a file for ``open_model``, whether or not that file exists."""
    if not _may_be_file(source) or names_script(source):
        return False
    return isinstance(source, Path) or source.lower().endswith(SUFFIXES) or is_model(Path(source))


def names_script(source: object) -> bool:
    """Whether ``source`` is meant as a file for ``fit_script``."""
    return _may_be_file(source) and str(source).lower().endswith(".r")


def open_model(source: Any, *, not_inputs: Sequence[str] = (), timeout: float | None = None) -> ForeignModel:
    """Open a fitted model. Loading can run code that the file holds, so open only files that you trust.

    Parameters
    ----------
    source : str, Path, FittedModel or estimator
        An ``.rds`` file, a model of Weka or clinbridge, a ``.joblib`` or ``.pkl`` file, a CSV file of
        predictions, or a fitted estimator.
    not_inputs : sequence of str, default=()
        Columns, such as the outcome and IDs, to keep from an estimator that stores no column names.
    timeout : float, optional
        Seconds after which a worker is stopped, for loading and for each batch of rows.

    Returns
    -------
    ForeignModel

    Raises
    ------
    InputError
        If it is no fitted classifier, or needs a package that is not installed.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> table = pd.DataFrame({"age": [40, 80], "outcome": ["no", "yes"]})
    >>> with open_model(DecisionTreeClassifier().fit(table[["age"]], table["outcome"])) as model:
    ...     model.predict(table).labels.tolist()
    ['no', 'yes']
    """
    if isinstance(source, FittedModel):
        return open_stored(source)
    if not isinstance(source, str | Path):
        return open_estimator(source, not_inputs)
    path = _existing(source)
    suffix = path.suffix.lower()
    if is_model(path):
        return open_stored(load_model(path), path.name)
    if _first_bytes(path) == JAVA_SERIALISATION:
        return open_weka(path, timeout)
    if suffix in (".rds", ".rdata", ".rda"):
        return open_rds(path, timeout)
    if suffix in PICKLE_SUFFIXES:
        return open_pickle(path, not_inputs, timeout)
    if suffix == ".csv":
        return open_predictions(path)
    raise InputError(
        f"{path} is not a model of Weka or clinbridge. Other kinds are known by the ending of their name: "
        ".rds, .joblib, .pkl, or .csv for predictions."
    )


def fit_script(
    path: Path | str,
    table: pd.DataFrame,
    *,
    target: str | None = None,
    seed: int = 1,
    timeout: float | None = None,
) -> ForeignModel:
    """Run an R script, and call its ``fit_model(data)``. Its ``predict_model(model, data)`` then predicts.

    Parameters
    ----------
    path : str or Path
        The script.
    table : DataFrame
        The training rows, with their outcome. R gets them as from ``read.csv(stringsAsFactors = TRUE)``.
    target : str, optional
        The outcome's column, whose values are then kept from ``predict_model``.
    seed : int, default=1
        For ``set.seed``, before the script is run.
    timeout : float, optional
        Seconds after which R is stopped, for the fit and for each batch of rows.

    Returns
    -------
    ForeignModel

    Raises
    ------
    InputError
        If the script fails, lacks one of the functions, or returns neither probabilities nor labels.

    Examples
    --------
    >>> model = fit_script("legacy.R", pd.read_csv("cohort.csv"), target="outcome")  # doctest: +SKIP
    """
    return open_script(_existing(path), table, target, seed, timeout)


def _may_be_file(source: object) -> TypeGuard[str | Path]:
    """A learner such as ``py:ports.model`` only looks like one."""
    return isinstance(source, Path) or (
        isinstance(source, str) and not re.match(r"(py|mlr|weka|h2o):", source)
    )


def _existing(source: Path | str) -> Path:
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    return path


def _first_bytes(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            return file.read(2)
    except (OSError, EOFError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
