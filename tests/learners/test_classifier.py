import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bridge import Classifier, DynamicSelector, InputError
from bridge.engines.workers.pool import POOL
from tests.tables import blobs


@parametrize_with_checks([Classifier("J48"), Classifier("rpart", options={"minsplit": 4})])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_pickled_model_outlives_its_worker():
    X, y = blobs()
    models = [Classifier(name).fit(X, y) for name in ("CF", "RT", "GBM", "LR")]
    before = [model.predict_proba(X) for model in models]
    saved = pickle.dumps(models)
    POOL.close_idle()
    for model, expected in zip(pickle.loads(saved), before, strict=True):
        np.testing.assert_array_equal(model.predict_proba(X), expected)


def test_works_in_a_pipeline_and_a_grid_search():
    X, y = blobs(gap=1)
    pipeline = make_pipeline(StandardScaler(), Classifier())
    grid = [
        {"classifier__learner": ["RF"], "classifier__options": [{"ntree": 1}, {"ntree": 50}]},
        {"classifier__learner": ["1-R"]},
    ]
    search = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc", error_score="raise").fit(X, y)
    assert search.best_params_["classifier__options"] == {"ntree": 50}


def test_gives_the_same_scores_in_parallel():
    X, y = blobs(gap=0.7)
    X["ward"] = pd.Categorical(np.resize(["a", "b", None], len(X)))
    model = Classifier("RF", options={"ntree": 20})
    alone = cross_val_score(model, X, y, cv=2, scoring="roc_auc")
    np.testing.assert_array_equal(cross_val_score(model, X, y, cv=2, scoring="roc_auc", n_jobs=2), alone)


@pytest.mark.parametrize("learner", ["RF", "RT", "H2O-RF", "ET"])
def test_the_seed_decides_the_model(learner):
    X, y = blobs(gap=0.5)
    first, again, other = (
        clone(Classifier(learner, random_state=seed)).fit(X[:80], y[:80]).predict_proba(X[80:])
        for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("learner", ["RF(seed=5)", "RT(-S 5)", "RIP(-S 5)", "J48(-R -Q 5)", "H2O-RF(seed=5)"])
def test_a_seed_among_the_options_wins(learner):
    X, y = blobs(gap=0.5)
    first, other = (
        Classifier(learner, random_state=seed).fit(X, y).predict_proba(X + 0.3) for seed in (1, 2)
    )
    np.testing.assert_array_equal(first, other)


@pytest.mark.parametrize(("learner", "protocol"), [("k-NN", "paper"), ("k-NN", "sound"), ("R-kNN", "paper")])
def test_predicting_does_not_change_the_model(learner, protocol):
    X, y = blobs(gap=0.3)
    model = Classifier(learner, protocol=protocol).fit(X[:80].round(), y[:80])
    before = model.predict_proba(X[80:])
    model.predict_proba(X.assign(x0=X["x0"] * 1000))
    np.testing.assert_array_equal(model.predict_proba(X[80:]), before)


def test_one_rare_flag_does_not_sway_naive_bayes():
    X, y = blobs(gap=0.5)
    flagged = X.assign(rare=np.arange(len(X)) == 0)
    plain, swayed = (Classifier("NB").fit(frame, y).predict_proba(frame[1:]) for frame in (X, flagged))
    np.testing.assert_allclose(swayed, plain, atol=0.02)


@pytest.mark.parametrize("labels", [(1, 2), ("ill", "well"), (False, True)])
def test_class_weights_go_to_the_classes_that_they_name(labels):
    X, y = blobs(gap=0.5)
    y, weighted = np.array(labels)[y], LogisticRegression(class_weight={labels[0]: 10})
    ours = Classifier(weighted, protocol="paper").fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), clone(weighted).fit(X, y).predict_proba(X))


def test_a_pipeline_can_pick_columns_by_name():
    X, y = blobs(gap=0.5)
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["x2"])), LogisticRegression())
    ours = Classifier(pipeline, protocol="paper").fit(X.assign(x0=1), y)
    np.testing.assert_allclose(ours.predict_proba(X), pipeline.fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    ("learner", "options", "name", "values", "written"),
    [
        ("rpart", {"minsplit": 4}, "cp", [0.9, 0.001], "rpart(minsplit=4, cp=0.001)"),
        ("J48", "-U -M 9", "M", [70, 3], "J48(-U -M 3)"),
        ("k-NN", None, "-K", [119, 5], "k-NN(-K 5)"),
    ],
)
def test_a_search_reaches_one_option_and_keeps_the_others(learner, options, name, values, written):
    X, y = blobs(gap=1)
    base = Classifier(learner, options=options)
    search = GridSearchCV(base, {f"options__{name}": values}, cv=2, scoring="roc_auc", error_score="raise")
    np.testing.assert_array_equal(
        search.fit(X, y).predict_proba(X), Classifier(written).fit(X, y).predict_proba(X)
    )
    assert base.options == options


@pytest.mark.parametrize("learner", ["rpart", "J48", "GLM", "py:sklearn.naive_bayes.GaussianNB"])
def test_the_third_argument_is_the_weights(learner):
    X, y = blobs(gap=0.3)
    plain, weighted = (Classifier(learner).fit(X, y, weights) for weights in (None, np.where(y, 9.5, 1)))
    assert weighted.predict_proba(X)[:, 1].mean() > plain.predict_proba(X)[:, 1].mean() + 0.1


def test_weights_are_refused_where_they_would_be_ignored():
    X, y = blobs()
    with pytest.raises(InputError, match="LDA takes no case weights"):
        Classifier("LDA").fit(X, y, np.where(y, 5, 1))
    with pytest.raises(InputError, match="none negative"):
        Classifier("J48").fit(X, y, np.where(y, -1, 1))
    with pytest.raises(TypeError, match="positional"):
        DynamicSelector().fit(X, y, np.where(y, 5, 1))


def test_a_learner_without_weights_can_be_bagged():
    X, y = blobs(gap=1)
    bag = BaggingClassifier(Classifier("LDA"), n_estimators=1, random_state=0).fit(X, y)
    (rows,) = bag.estimators_samples_
    expected = Classifier("LDA").fit(X.iloc[rows], y[rows]).predict_proba(X)
    np.testing.assert_allclose(bag.predict_proba(X), expected)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_ports_constraint_names_an_input(sign):
    X, y = blobs(gap=0.1)
    X.insert(0, "ward", np.resize(["a", "b", "c"], len(X)))
    model = Classifier(f"XGB-py(nrounds=20, monotone_constraints={{x1: {sign}}})").fit(X, y)
    steps = sign * np.diff(model.predict_proba(X.iloc[[0] * 30].assign(x1=np.linspace(-3, 3, 30)))[:, 1])
    assert steps.min() >= 0 < steps.max()
