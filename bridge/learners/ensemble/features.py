"""The inputs of the ensemble's members. None depends on the outcome, so one serves every inner split."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    StandardScaler,
)

from bridge.arrays import Floats
from bridge.learners.ensemble.tuning import Training

# A column gets at most this many indicators. Its rarest levels share the last.
MAX_INDICATORS = 50


@dataclass(frozen=True, eq=False)
class Features:
    """A fitted transformer, and what it makes of the training rows."""

    transformer: Any
    values: Floats

    @classmethod
    def of(cls, transformer: Any, training: Training) -> "Features":
        return cls(transformer, transformer.fit_transform(training.values))

    def then(self, step: Any) -> "Features":
        return Features(make_pipeline(self.transformer, step), step.fit_transform(self.values))


def imputed(training: Training, numeric_step: Any = "passthrough") -> Features:
    """Numbers with the median for what is missing, indicators of levels, and indicators of missing values."""
    every = range(training.values.shape[1])
    numeric = [column for column in every if column not in training.categorical]
    incomplete = [column for column in every if np.isnan(training.values[:, column]).any()]
    indicators = OneHotEncoder(handle_unknown="ignore", max_categories=MAX_INDICATORS, sparse_output=False)
    steps = [
        ("numbers", make_pipeline(_filled("median"), numeric_step), numeric),
        ("levels", make_pipeline(_filled("most_frequent"), indicators), training.categorical),
        ("missing", MissingIndicator(features="all"), incomplete),
    ]
    return Features.of(ColumnTransformer(steps), training)


def power_transformed(training: Training) -> Features:
    """As ``imputed``, with each number held to its training range, rid of its skew, and standardised."""
    return imputed(training, make_pipeline(MinMaxScaler(clip=True), StandardScaler(), PowerTransformer()))


def with_missing_values(training: Training) -> Features:
    """Level codes first, then the numbers with their missing values."""
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=250)
    # scikit-learn cannot bin a column that has no value at all among the rows of a fit.
    missing = np.isnan(training.values)
    empty = np.any(
        [missing.all(axis=0), *(missing[split.train].all(axis=0) for split in training.splits)], axis=0
    )
    scarce = np.setdiff1d(np.flatnonzero(empty), training.categorical).tolist()
    steps = [("levels", codes, training.categorical), ("scarce", _filled("median"), scarce)]
    return Features.of(ColumnTransformer(steps, remainder="passthrough"), training)


def _filled(strategy: str) -> Any:
    return SimpleImputer(strategy=strategy, keep_empty_features=True)
