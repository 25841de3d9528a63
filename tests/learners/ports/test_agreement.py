"""The ports against the real R, Weka and H2O, on tables that have the traits on which they tend to differ."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_breast_cancer

from bridge import Classifier
from bridge.learners.catalogue.lookup import resolve
from tests.tables import blobs

TABLES = ("wdbc", "missing", "codes", "imbalance", "three classes", "unscaled")


@cache
def table(name):
    if name == "wdbc":
        inputs, outcome = load_breast_cancer(return_X_y=True)
        return inputs[::2], outcome[::2]
    inputs, outcome = blobs(rows=240, classes=3 if name == "three classes" else 2, gap=0.8, columns=5)
    inputs, random = inputs.to_numpy(), np.random.default_rng(1)
    if name == "missing":
        inputs = np.where(random.random(inputs.shape) < 0.04 + 0.08 * outcome[:, None], np.nan, inputs)
    if name == "codes":
        inputs = np.column_stack([inputs.round().clip(0, 2), outcome * (random.random(240) < 0.2)])
    if name == "unscaled":
        inputs = inputs * [0.002, 1, 10, 50, 3000] + [0, -40, 120, 0, 0]
    kept = (outcome == 0) | (random.random(240) < (0.2 if name == "imbalance" else 1))
    return inputs[kept], outcome[kept]


def probabilities(learner, name, seed=1, protocol="paper", **options):
    inputs, outcome = table(name)
    if protocol == "paper" and not resolve(learner).accepts.missing:
        complete = ~np.isnan(inputs).any(axis=1)
        inputs, outcome = inputs[complete], outcome[complete]
    half = len(outcome) // 2
    model = Classifier(learner, protocol=protocol, random_state=seed, options=options)
    return model.fit(inputs[:half], outcome[:half]).predict_proba(inputs[half:])


def largest_gap(learner, name, **settings):
    original, port = (probabilities(side, name, **settings) for side in (learner, f"{learner}-py"))
    return np.abs(original - port).max()


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("learner", ["NB", "LDA", "k-NN", "1-R", "AB", "J48", "XGB", "SVM", "MDA"])
def test_is_identical_given_the_same_seed(learner, name):
    assert largest_gap(learner, name) < 1e-6


@pytest.mark.parametrize("name", TABLES)
def test_gp_differs_only_within_the_solvers_tolerance(name):
    assert largest_gap("GP", name, seed=7) < 1e-4


@pytest.mark.parametrize("name", [name for name in TABLES if name != "three classes"])
def test_glm_differs_only_within_the_solvers_tolerance(name):
    assert largest_gap("GLM", name) < 5e-3


@pytest.mark.parametrize("name", ["missing", "three classes"])
@pytest.mark.parametrize(
    ("learner", "tolerance"), [("k-NN", 1e-6), ("LDA", 1e-6), ("J48", 1e-6), ("SVM", 1e-6), ("SMO", 0.01)]
)
def test_follows_the_sound_settings(learner, tolerance, name):
    assert largest_gap(learner, name, protocol="sound") < tolerance


def test_xgboost_agrees_over_many_rounds():
    assert largest_gap("XGB", "missing", nrounds=30, eta=0.1, max_depth=3) < 1e-6


def fits(learner, name, seeds, **options):
    return np.array([probabilities(learner, name, seed, **options).ravel() for seed in seeds])


def equivalent(original, port):
    between = cdist(original, port, "cityblock").mean()
    within = min(pdist(side, "cityblock").mean() for side in (original, port))
    return between < 1.25 * within + 0.002 * original.shape[1]


@pytest.mark.parametrize(
    ("learner", "name", "seeds"),
    [
        ("RF", "codes", 5),
        ("RF", "three classes", 5),
        ("RT", "missing", 20),
        ("XT", "three classes", 20),
        ("SAEDNN", "imbalance", 20),
        ("SMO", "missing", 5),
        ("SMO", "three classes", 5),
        ("MLP", "imbalance", 8),
    ],
)
def test_lies_as_near_the_original_as_its_own_seeds_do(learner, name, seeds):
    original = fits(learner, name, range(seeds))
    assert equivalent(original, fits(f"{learner}-py", name, range(100, 100 + seeds)))


def test_a_forest_with_another_setting_is_told_apart():
    assert not equivalent(fits("RF", "codes", range(5)), fits("RF-py", "codes", range(5), mtry=1))


def test_the_perceptron_ties_rows_that_saturate_it_as_rsnns_does():
    original, port = (len(np.unique(probabilities(side, "unscaled")[:, 1])) for side in ("MLP", "MLP-py"))
    assert max(original, port) < 30
