import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from bridge import Classifier, DynamicSelector, InputError, RunOptions
from bridge.data.dataset import Dataset
from bridge.experiment.plan import Task
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.lookup import resolve
from bridge.learners.catalogue.selectors import METHODS
from bridge.resampling.schemes import make_splits
from tests.learners.selection import deslib_reference

QUICK = [LogisticRegression(), DecisionTreeClassifier(max_depth=3)]


@pytest.fixture(scope="module")
def clinic():
    """Three classes, a text column and missing values."""
    X, y = load_iris(return_X_y=True, as_frame=True)
    X = X.assign(ward=np.array(["east", "west", None])[np.arange(150) % 3]).set_axis(range(900, 750, -1))
    X.iloc[::11, 0] = np.nan
    return X, np.array(["mild", "moderate", "severe"])[y]


def on_frozen(pool, X, y, **settings):
    return DynamicSelector([FrozenEstimator(each) for each in pool], **settings).fit(X, y, X_val=X, y_val=y)


@parametrize_with_checks([DynamicSelector(), DynamicSelector(QUICK, "LCA", region="knn")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("method", "classes", "k"), deslib_reference.SETTINGS)
def test_ola_and_lca_agree_with_deslib(method, classes, k):
    pool, X, y, new = deslib_reference.case(classes)
    selector = on_frozen(pool, X, y, method=method, region="knn", k=k, scale=False)
    expected = pd.read_csv(deslib_reference.ANSWERS)[f"{method}-{classes}-{k}"].tolist()
    assert selector.predict(new).tolist() == expected
    assert selector.predict_proba(new).argmax(axis=1).tolist() == expected


def test_a_pool_of_three_runtimes_takes_a_clinical_frame_and_pickles(clinic):
    X, y = clinic
    by_name = make_pipeline(make_column_transformer((OneHotEncoder(), ["ward"])), LogisticRegression())
    pool = ["LDA", Classifier("J48", options="-C 0.1"), LinearSVC(), by_name]
    selector = DynamicSelector(pool, "A1-CR").fit(X[::2], y[::2])
    assert [member.name for member in selector.members_] == [
        "LDA",
        "J48",
        "py:LinearSVC",
        "LogisticRegression",
    ]
    new = X[1::2].replace({"west": "east"})
    assert selector.score(new, y[1::2]) > 0.9
    restored = pickle.loads(pickle.dumps(selector))
    np.testing.assert_array_equal(restored.predict_proba(new), selector.predict_proba(new))


def test_frozen_classifiers_are_judged_on_their_own_labels_and_probabilities(clinic):
    X, y = clinic
    later = y != "mild"
    pool = [Classifier("LDA").fit(X[later], y[later]), Classifier("J48").fit(X[::2], y[::2])]
    selector = on_frozen(pool, X, y)
    truth = pd.get_dummies(y, dtype=float)
    for place, learner in enumerate(pool):
        assert selector.classes_[selector.record_.labels[:, place]].tolist() == learner.predict(X).tolist()
        scores = pd.DataFrame(learner.predict_proba(X), columns=learner.classes_)
        error = truth.sub(scores, fill_value=0).abs().to_numpy().mean()
        assert selector.record_.validation.error[place] == pytest.approx(error)


def test_it_works_in_a_grid_search(clinic):
    search = GridSearchCV(DynamicSelector(QUICK), {"method": ["OLA", "A2-CR"]}, cv=2, error_score="raise")
    assert search.fit(*clinic).best_score_ > 0.85


def test_held_out_rows_are_stratified_whole_groups_that_no_learner_sees(clinic):
    X, y = clinic
    noise, groups = np.random.default_rng(1).permutation(y), np.arange(150) // 2
    memory = make_pipeline(make_column_transformer(("passthrough", [1, 2, 3])), DecisionTreeClassifier())
    selector = DynamicSelector([memory, GaussianNB()], validation_fraction=0.4).fit(X, noise, groups=groups)
    held = selector.validation_rows_
    assert set(np.bincount(groups[held])) == {0, 2}
    assert np.unique(noise[held], return_counts=True)[1] == pytest.approx([20, 20, 20], abs=2)
    assert selector.record_.training.accuracy[0] > 0.9 > 0.6 > selector.record_.validation.accuracy[0]


def test_a_class_of_one_row_is_kept_for_training():
    X, y = np.arange(9.0)[:, None], [0, 0, 0, 0, 1, 1, 1, 1, 2]
    pool = [make_pipeline(GaussianNB())] * 2
    for seed in range(6):
        selector = DynamicSelector(pool, validation_fraction=0.5, random_state=seed).fit(X, y)
        assert 8 not in selector.validation_rows_


def test_an_explanation_names_neighbours_removals_and_the_rule():
    X, y = np.array([[-3.0], [-2], [1], [2], [9]]), np.array([0, 0, 1, 1, 1])
    always_0, by_sign = (deslib_reference.Linear(np.array([w])).fit(X, y) for w in ([0, 0], [-1, 1]))
    (found,) = on_frozen([always_0, by_sign], X, y, scale=False).explain([[0.5]])
    assert (found.prediction, found.learner, found.rule, found.case) == (1, "Linear #2", "removal", 2)
    assert found.removed == ("Linear #1",)
    assert found.neighbours.to_numpy().tolist() == [
        [2, 0.5, 1, 0, 1],
        [3, 1.5, 1, 0, 1],
        [1, 2.5, 0, 0, 0],
        [0, 3.5, 0, 0, 0],
    ]
    assert found.learners["lost_on"].fillna("").tolist() == ["removal", ""]
    assert "Removed: Linear #1 (case 2)" in str(found)


@pytest.mark.parametrize("method", ["A3-CR", "OLA", "LCA-precision"])
def test_every_way_of_asking_gives_the_same_labels(method):
    X, y = make_classification(900, 6, flip_y=0.2, random_state=1)
    pool = [each.fit(X[:200], y[:200]) for each in (DecisionTreeClassifier(random_state=1), GaussianNB())]
    selector, new = on_frozen(pool, X[200:850], y[200:850], method=method), X[850:]
    explained = selector.explain(new)
    assert max(len(each.neighbours) for each in explained) == 7
    assert selector.predict(new).tolist() == [each.prediction for each in explained]
    assert selector.predict(new).tolist() == selector.predict_proba(new).argmax(axis=1).tolist()
    assert selector.predict(new).tolist() == [selector.predict(row[None])[0] for row in new]


@pytest.mark.parametrize(("k", "rows"), [(7, 25_000), (None, 2_000)])
def test_memory_does_not_grow_with_rows_times_validation_rows(k, rows):
    X, y = make_classification(10_000 + rows, 5, random_state=1)
    pool = [each.fit(X[:200], y[:200]) for each in (LinearSVC(), GaussianNB())]
    selector = on_frozen(pool, X[:10_000], y[:10_000], k=k)
    tracemalloc.start()
    labels = selector.predict(X[10_000:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 120e6
    assert labels[-50:].tolist() == selector.predict(X[-50:]).tolist()


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({"method": "A4"}, {}, "no selection method 'A4'"),
        ({"pool": ["LDA"]}, {}, "at least two"),
        ({"pool": "LDA,J49"}, {}, "no learner 'J49'"),
        ({"validation_fraction": 1}, {}, "validation_fraction"),
        ({}, {"y_val": [0]}, "both X_val and y_val"),
        ({}, {"X_val": [[1.0]], "y_val": [5]}, "classes that y does not"),
        ({}, {"groups": [1] * 8}, "too few groups"),
        ({"pool": [FrozenEstimator(GaussianNB()), "LDA"]}, {}, "may have seen X"),
    ],
)
def test_bad_input_is_refused(settings, given, message):
    with pytest.raises(InputError, match=message):
        DynamicSelector(**settings).fit(np.arange(8.0)[:, None], [0, 1] * 4, **given)


def test_the_catalogue_has_each_method_and_hands_it_the_groups(clinic):
    assert [resolve(method.lower()).options["method"] for method in METHODS] == list(METHODS)
    groups = np.arange(150) // 5
    model = Classifier("OLA(pool=[LDA, J48], k=3)").fit(*clinic, groups=groups)
    selector = model.model_.model.native[0]
    assert set(np.bincount(groups[selector.validation_rows_])) == {0, 5}
    assert (selector.k, [member.name for member in selector.members_]) == (3, ["LDA", "J48"])


def test_a_selector_runs_as_a_learner_of_an_experiment(tmp_path):
    X, y = load_iris(return_X_y=True, as_frame=True)
    dataset = Dataset("iris", X, y.to_numpy(), ("a", "b", "c"), np.arange(150))
    (split,) = make_splits(dataset, ["5x2cv"], 1)[:1]
    options = RunOptions(tmp_path, jobs=1, progress=False)
    run = run_experiment(
        [Task(dataset, [split], [resolve("A3-CA")])], study="compare", protocol="sound", options=options
    )
    assert np.mean(run.fits[0].result.test.labels == dataset.outcome[split.test]) > 0.85
