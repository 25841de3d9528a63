"""A fitted Python estimator, which is asked to predict and nothing else."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn
from sklearn.base import BaseEstimator, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import InconsistentVersionWarning, NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.validation import check_is_fitted

from bridge.engines.estimators import parameters_of, parts_of
from bridge.engines.foreign.records import Answer, Description, Input, as_label
from bridge.errors import FitError

# After any other step, a coefficient is no longer in the units of the table's column.
KEEP_UNITS = (Pipeline, ColumnTransformer, OneHotEncoder, SimpleImputer)


class EstimatorHost:
    def __init__(self, import_path: Sequence[str] = ()) -> None:
        sys.path += [folder for folder in import_path if folder not in sys.path]
        self._estimator: Any = None
        self._classes: tuple[str, ...] | None = None

    def load(self, path: Path) -> Description:
        with warnings.catch_warnings(record=True, action="always") as caught:
            estimator = _unpickled(path)
        others = {
            each.message.original_sklearn_version
            for each in caught
            if isinstance(each.message, InconsistentVersionWarning)
        }
        notes = [
            f"It was saved by scikit-learn {version} and runs under {sklearn.__version__}, which may "
            "predict differently."
            for version in sorted(others)
        ]
        return self.hold(estimator, notes)

    def hold(self, estimator: Any, notes: Sequence[str] = ()) -> Description:
        _check(estimator)
        classes, names = getattr(estimator, "classes_", None), getattr(estimator, "feature_names_in_", None)
        self._estimator = estimator
        self._classes = None if classes is None else tuple(map(as_label, classes))
        return Description(
            kind=type(estimator).__name__,
            classes=self._classes,
            positive=self._classes[1] if self._classes and len(self._classes) == 2 else None,
            inputs=None if names is None else tuple(Input(str(name)) for name in names),
            coefficients=_coefficients(estimator),
            has_own_labels=hasattr(estimator, "predict"),
            versions={"scikit-learn": sklearn.__version__},
            notes=tuple(notes),
        )

    def predict(self, table: pd.DataFrame) -> Answer:
        estimator, classes = self._estimator, pd.Index(self._classes or ("0", "1"))
        probabilities = labels = None
        if hasattr(estimator, "predict_proba"):
            probabilities = np.asarray(estimator.predict_proba(self._given(table)), dtype=float)
            if probabilities.shape != (len(table), len(classes)):
                raise FitError(
                    f"predict_proba gave the shape {probabilities.shape} for {len(table)} rows and "
                    f"{len(classes)} classes"
                )
        if hasattr(estimator, "predict"):
            codes, distinct = pd.factorize(np.ravel(estimator.predict(self._given(table))))
            if self._classes is None and distinct.dtype == bool:
                distinct = distinct.astype(int)
            positions = classes.get_indexer(pd.Index([as_label(label) for label in distinct]))
            if len(codes) != len(table) or (positions < 0).any():
                raise FitError("predict must give one of `classes_` for each row, or 0 or 1 if it has none")
            labels = np.append(positions, -1)[codes]
        return Answer(probabilities, labels)

    def _given(self, table: pd.DataFrame) -> Any:
        """A copy for each call, since a user's step may change the table in place."""
        estimator = self._estimator
        if hasattr(estimator, "feature_names_in_") or not hasattr(estimator, "n_features_in_"):
            if parameters_of(estimator).get("enable_categorical"):
                return table.astype(dict.fromkeys(table.select_dtypes(["str", object]), "category"))
            return table.copy(deep=False)
        if estimator.n_features_in_ != table.shape[1]:
            raise FitError(
                f"it was fitted on {estimator.n_features_in_} unnamed columns, and the table has "
                f"{table.shape[1]}; fit it on a data frame, in a pipeline with its preprocessing"
            )
        numeric = all(map(pd.api.types.is_numeric_dtype, table.dtypes))
        return table.to_numpy(dtype=float if numeric else object, copy=True)


def _unpickled(path: Path) -> Any:
    try:
        return joblib.load(path)
    except ModuleNotFoundError as error:
        raise FitError(
            f"it needs the Python module {error.name!r}. Install that, or work in the folder that holds it"
        ) from error
    except AttributeError as error:
        if "__main__" not in str(error):
            raise
        raise FitError(
            f"it uses {error.name or 'code'} from the script that saved it. Move that to a module and import "
            "it, or save the model with cloudpickle"
        ) from error


def _check(estimator: Any) -> None:
    kind = type(estimator).__name__
    if isinstance(estimator, type) or not any(
        hasattr(estimator, name) for name in ("predict", "predict_proba")
    ):
        raise FitError(f"it is a {kind}, and not an estimator with a predict or predict_proba method")
    if isinstance(estimator, BaseEstimator):
        if is_regressor(estimator):
            raise FitError(f"{kind} is a regressor, and only classifiers can be compared")
        try:
            if hasattr(estimator, "fit") and not hasattr(estimator, "classes_"):
                check_is_fitted(estimator)
        except NotFittedError:
            raise FitError(f"this {kind} is not fitted. Call its fit method first") from None


def _coefficients(estimator: Any) -> dict[str, float] | None:
    estimator = getattr(estimator, "best_estimator_", estimator)
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if not isinstance(last, LogisticRegression | LinearDiscriminantAnalysis) or len(last.coef_) != 1:
        return None
    if last is estimator or len(estimator) == 1:
        names = getattr(last, "feature_names_in_", None)
    elif all(isinstance(part, KEEP_UNITS) for part in parts_of(estimator[:-1])):
        names = [name.split("__", 1)[-1] for name in estimator[:-1].get_feature_names_out()]
    else:
        return None
    if names is None or len(set(names)) != last.coef_.shape[1]:
        return None
    slopes = dict(zip(map(str, names), map(float, last.coef_[0]), strict=True))
    return {"(Intercept)": float(np.ravel(last.intercept_)[0]), **slopes}
