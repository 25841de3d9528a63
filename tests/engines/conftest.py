"""A table on which a wrong class or column shows, and a way to fit on it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bridge.engines import client
from bridge.engines.records import TrainingData
from bridge.learners.catalogue.lookup import resolve
from bridge.learners.encoding import encode


@pytest.fixture(scope="session")
def clinic():
    """The first input is constant, the second is a category, and the classes are not in sorted order."""
    generator = np.random.default_rng(3)
    age, dose, noise = generator.normal(size=(3, 240)).round(3)
    ward = generator.integers(3, size=240)
    risk = 1.5 * age - dose + 0.5 * ward + generator.logistic(size=240)
    return pd.DataFrame(
        {
            "site": 1.0,
            "ward": pd.Categorical.from_codes(ward, ["east", "north", "west"]),
            "age": age,
            "dose": dose,
            "noise": noise,
            "two": pd.Categorical.from_codes((risk > 1.5).astype(int), ["control", "case"]),
            "three": pd.Categorical.from_codes(np.digitize(risk, [0, 2]), ["low", "mid", "high"]),
            "weight": generator.integers(1, 5, size=240).astype(float),
        }
    )


@pytest.fixture(scope="session")
def fitted(clinic):
    """Fits a learner with unscaled inputs, and returns its prediction for the training rows."""

    def fit(name, outcome="two", columns=("site", "age", "dose", "noise"), weighted=False, table=clinic):
        classes = tuple(table[outcome].cat.categories)
        spec = replace(resolve(name).spec("paper"), classes=classes, columns=tuple(columns))
        inputs = encode(table[list(columns)], "sound")
        codes = table[outcome].cat.codes.to_numpy(dtype=int)
        weights = table["weight"].to_numpy() if weighted else None
        return client.fit(spec, TrainingData(inputs, codes, len(classes), weights=weights), 1).predict(inputs)

    return fit
