"""The arrays predict what scikit-learn's objects do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from bridge.learners.ensemble import members, tuning
from bridge.learners.predictors import steps, trees
from bridge.learners.predictors.from_sklearn import Converter
from bridge.learners.predictors.steps import Predictor


def awkward(rows, seed, n_classes):
    """Skewed, tied, constant and 0/1 numbers, few and many levels, and missing values that tell."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(rows, 7))
    X[:, 0], X[:, 1], X[:, 2], X[:, 4] = np.exp(X[:, 0]), X[:, 1].round(), 3.0, X[:, 4] > 0
    X[:, 3], X[:, 5] = generator.integers(4, size=rows), generator.integers(300, size=rows)
    X[generator.random(X.shape) < 0.1] = np.nan
    signal = np.nan_to_num(X[:, 1], nan=3) + 2 * (X[:, 3] == 2) + generator.normal(size=rows)
    return X, signal.argsort().argsort() * n_classes // rows


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("n_classes", "large"), [(2, False), (3, False), (2, True)])
def test_every_member_of_the_ensemble(n_classes, large, monkeypatch):
    for name in ("INNER_TREES", "FEWEST_TREES", "MOST_TREES"):
        monkeypatch.setattr(members, name, 5)
    for name, value in {"ENOUGH_ROWS": 1, "ENOUGH_CASES": 1, "LARGE": 100 if large else 10**6}.items():
        monkeypatch.setattr(tuning, name, value)
    monkeypatch.setattr(steps, "BATCH", 250)
    monkeypatch.setattr(trees, "PAIRS", 600)
    X, y = awkward(700, 0, n_classes)
    new = awkward(300, 1, n_classes)[0]
    new[::5, 0], new[::7, 2], new[::9, 3], new[::11, 6] = 1e9, -1, 8, -40
    rows = np.vstack([X, new])
    with threadpool_limits(1):
        for name, member in members.fit_members(tuning.Training(X, [3, 5], y, None, seed=0)).items():
            converted = Predictor(Converter()(member.estimator))
            expected = member.estimator.predict_proba(rows)
            np.testing.assert_allclose(converted.predict_proba(rows), expected, atol=1e-12, err_msg=name)
            np.testing.assert_allclose(converted.predict_proba(rows[-1:]), expected[-1:], atol=1e-12)


@given(st.lists(st.floats(-1e6, 1e6), min_size=4, max_size=20))
def test_a_forest_sends_values_at_and_beside_its_thresholds_the_same_way(values):
    X = np.array(values)[:, None]
    forest = RandomForestClassifier(2, random_state=0).fit(X, np.arange(len(X)) % 2)
    cuts = np.concatenate([tree.tree_.threshold for tree in forest.estimators_])
    beside = [
        np.nextafter(cuts.astype(kind), kind(side))
        for kind in (np.float32, np.float64)
        for side in (-np.inf, np.inf)
    ]
    rows = np.concatenate([cuts, *beside])[:, None]
    np.testing.assert_allclose(Converter()(forest)(rows), forest.predict_proba(rows), atol=1e-15)
