"""A user's estimator gets the names and types that the user had, and any change to them is told."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import bridge
from bridge import Classifier
from bridge.engines.remarks import collecting_remarks
from tests.learners.test_users_estimators import BY_POSITION, clinic, picking

SEEN = []


def ward():
    X, y = clinic()
    generator, ill = np.random.default_rng(1), (y == "dead").to_numpy()
    X = X.drop(columns="batch").assign(
        jaundice=generator.random(len(y)) < 0.2 + 0.5 * ill,
        ascites=pd.Series(generator.choice(np.array([True, False, np.nan], dtype=object), len(y))),
        drug=pd.Series(generator.choice(["placebo", "Active  arm", None], len(y)), dtype="str"),
        **{" Age ": generator.integers(30, 80, len(y)), "two  sp": generator.normal(size=len(y))},
    )
    return X, y


def typed_ward():
    X, y = ward()
    steps = np.random.default_rng(2).integers(3, size=len(y))
    return X.assign(
        oedema=pd.Categorical.from_codes(
            steps, ["none", "Treated", "despite diuretics", "fatal"], ordered=True
        ),
        grade=pd.Categorical(np.roll(steps, 1), [2, 1, 0]),
        code=pd.Series(np.roll(steps, 2)).astype("str"),
        visits=pd.array([None, *np.roll(steps, 3)[1:]], dtype="Int64"),
        smoker=pd.array([None, *(np.roll(steps, 4)[1:] > 0)], dtype="boolean"),
        site=X["site"].astype(object),
        noise=X["noise"].astype("float32"),
    ), y


def spy(X):
    SEEN.append(X)
    return X[["noise"]]


def spying():
    SEEN.clear()
    return make_pipeline(FunctionTransformer(spy), LogisticRegression())


def fitted(X, y, estimator, positive="dead", **keywords):
    table = X.assign(outcome=y)
    return bridge.fit(table, "outcome", learner=estimator, positive=positive, progress=False, **keywords)


def risks(model, X, positive="dead"):
    return bridge.predict(model, X).table[f"p_{positive}"].to_numpy()


@pytest.mark.parametrize("protocol", ["sound", "paper"])
def test_a_pipeline_gets_the_users_frame_in_training_and_from_a_saved_model(tmp_path, protocol):
    X, y = typed_ward()
    pipeline = make_pipeline(spying()[0], SimpleImputer(), LogisticRegression())
    assert fitted(X, y, pipeline, protocol=protocol, out=tmp_path / "m").notes == ()
    pd.testing.assert_frame_equal(SEEN[0], X)
    bridge.predict(tmp_path / "m", X)
    pd.testing.assert_frame_equal(SEEN[-1], X)


def test_a_classifier_hands_on_the_users_frame():
    X, y = typed_ward()
    Classifier(spying()).fit(X, y)
    pd.testing.assert_frame_equal(SEEN[0], X)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_file_arrives_as_pandas_reads_it(tmp_path, ending):
    (X, y), path = ward(), tmp_path / f"ward.{ending}"
    getattr(X.assign(outcome=y), f"to_{ending}")(path, index=False)
    bridge.fit(path, "outcome", positive="dead", learner=spying())
    expected = getattr(pd, f"read_{ending}")(path).drop(columns="outcome")
    pd.testing.assert_frame_equal(SEEN[0], expected.fillna(np.nan))


def test_new_rows_that_a_type_cannot_hold_keep_their_values():
    X, y = ward()
    model = fitted(X, y, spying())
    bridge.predict(model, X[:2].assign(**{" Age ": [50.5, np.nan]}, jaundice=[True, None]))
    np.testing.assert_array_equal(SEEN[-1][" Age "], [50.5, np.nan])
    assert SEEN[-1]["jaundice"].isna().tolist() == [False, True]


def test_a_comparison_equals_scikit_learn_and_tells_of_changes(tmp_path, capsys):
    X, y = ward()
    own = make_pipeline(
        FunctionTransformer(lambda X: X.fillna({"drug": "unknown"})),
        *picking(
            (OneHotEncoder(), ["drug"]),
            ("passthrough", make_column_selector(dtype_include=bool)),
            (StandardScaler(), [" Age ", "two  sp"]),
        ),
    )
    learners = {"own": own, "bare": make_pipeline(StandardScaler(), LogisticRegression())}
    run = bridge.compare(
        X.assign(outcome=y),
        "outcome",
        positive="dead",
        learners=learners,
        schemes="2cv",
        jobs=1,
        out=tmp_path,
    ).run
    for fit in run.fits[::2]:
        train, test = fit.split.train, fit.split.test
        theirs = clone(own).fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])
        np.testing.assert_allclose(fit.result.test.scores[:, 1], theirs[:, 0])
    assert [each.split()[0] for each in bridge.open_run(tmp_path).remarks] == ["bare", "bare"]
    for shown in (capsys.readouterr().err, (tmp_path / "report.html").read_text()):
        assert "as indicators" in shown
        assert "median or mode for the missing values that it refused" in shown


def test_an_error_of_its_own_changes_no_table():
    def complete_only(X):
        if X["crp"].hasnans:
            raise ValueError("a fault of my own")
        return X[["crp"]]

    with pytest.raises(bridge.FitError, match="a fault of my own"):
        fitted(*ward(), make_pipeline(FunctionTransformer(complete_only), LogisticRegression()))


def test_only_the_refused_columns_are_changed():
    X, y = ward()
    X = X.assign(sex=np.resize(["F", "M", "M"], len(X)), arm=np.resize(["left", "right"], len(X)))
    pipeline = picking(
        (FunctionTransformer(lambda X: X == "left"), ["arm"]),
        (OneHotEncoder(handle_unknown="ignore"), ["drug"]),
        ("passthrough", ["crp", "sex"]),
    )
    model, changed = (
        fitted(X, y, pipeline),
        X.assign(crp=X["crp"].fillna(X["crp"].median()), sex=X["sex"] == "M"),
    )
    np.testing.assert_allclose(risks(model, X), pipeline.fit(changed, y).predict_proba(changed)[:, 0])
    assert [note.split("'")[1::2] for note in model.notes] == [["crp"], ["sex"]]


def test_a_value_imputed_in_a_new_row_is_told():
    X, y = clinic()
    notes = bridge.predict(
        fitted(X, y, BY_POSITION), X.assign(**{"marker (mg/l)": [np.nan, *X.iloc[1:, 2]]})
    ).notes
    assert any("refused in 'marker (mg/l)'" in note for note in notes)


@pytest.mark.parametrize(
    "estimator",
    [
        picking((OneHotEncoder(), make_column_selector(dtype_include="category"))),
        make_pipeline(HistGradientBoostingClassifier(max_iter=3)),
    ],
)
def test_text_becomes_categories_for_an_estimator_that_wants_them(estimator):
    X, y = clinic()
    model, typed = fitted(X, y, estimator), X.astype({"site": "category"})
    np.testing.assert_allclose(risks(model, X), clone(estimator).fit(typed, y).predict_proba(typed)[:, 0])
    assert "'site' as pandas categories" in model.notes[0]


def test_a_pipeline_may_name_a_column_as_the_check_shows_it():
    X, y = ward()
    expected = picking(("passthrough", [" Age "])).fit(X, y).predict_proba(X)[:, 0]
    np.testing.assert_allclose(risks(fitted(X, y, picking(("passthrough", ["Age"]))), X), expected)


@pytest.mark.parametrize("scoring", ["recall", make_scorer(f1_score)])
def test_a_grid_of_class_weights_keeps_its_classes(scoring):
    X, y = clinic()
    base = picking(("passthrough", ["noise"]))
    search = GridSearchCV(
        base, {"logisticregression__class_weight": [None, {"dead": 5}]}, scoring=scoring, cv=2
    )
    expected = clone(base).set_params(logisticregression__class_weight={"dead": 5}).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(risks(fitted(X, y, search), X), expected[:, 0], atol=1e-4)


def test_priors_keep_their_classes_when_the_labels_become_codes():
    X, y = clinic()
    base = picking(("passthrough", [2]), model=LinearDiscriminantAnalysis(priors=[0.9, 0.1]))
    search = GridSearchCV(
        base, {"lineardiscriminantanalysis__tol": [1e-4]}, scoring=make_scorer(f1_score), cv=2
    )
    np.testing.assert_allclose(risks(fitted(X, y, search), X), base.fit(X, y).predict_proba(X)[:, 0])


def test_class_weights_keep_their_classes_in_a_vote():
    X, y = clinic()
    base = picking(("passthrough", ["noise"]), model=LogisticRegression(class_weight={"dead": 5}))
    vote = VotingClassifier([("a", base)], voting="soft")
    np.testing.assert_allclose(risks(fitted(X, y, vote), X), base.fit(X, y).predict_proba(X)[:, 0], atol=1e-4)


def test_a_search_by_f1_leaves_our_learners_their_class_names():
    X, y = clinic()
    learner = Classifier("LDA", options={"prior": {"dead": 0.9, "living": 0.1}})
    search = GridSearchCV(learner, {"options__tol": [1e-4]}, scoring="f1", cv=2)
    X = X[["marker (mg/l)", "noise"]]
    np.testing.assert_allclose(risks(fitted(X, y, search), X), learner.fit(X, y).predict_proba(X)[:, 0])


@pytest.mark.filterwarnings("ignore")
def test_failed_candidates_are_told_and_a_failed_search_gives_its_cause():
    with collecting_remarks() as remarks:
        Classifier(GridSearchCV(BY_POSITION, {"logisticregression__C": [-1, 1]}, cv=2)).fit(*clinic())
    assert "candidates in its search that failed" in remarks[0]
    with pytest.raises(bridge.FitError, match=r"could be scored; \S+ The 'C' parameter"):
        fitted(*clinic(), GridSearchCV(BY_POSITION, {"logisticregression__C": [-1]}, cv=2))


def test_scale_pos_weight_weights_the_positive_class_in_any_wrapper():
    xgboost = pytest.importorskip("xgboost")
    X, y = clinic()
    X, y = X[["marker (mg/l)", "noise"]], (y == "living").astype(int)
    bare = xgboost.XGBClassifier(n_estimators=3, scale_pos_weight=5, n_jobs=1)
    expected = clone(bare).fit(X, y == 0).predict_proba(X)[:, 1]
    for estimator in (make_pipeline(bare), GridSearchCV(bare, {"max_depth": [6]}, scoring="roc_auc", cv=2)):
        np.testing.assert_allclose(risks(fitted(X, y, estimator, "0"), X, "0"), expected, atol=1e-6)
    with pytest.raises(bridge.FitError, match="recode the outcome"):
        fitted(X, y, bare.set_params(monotone_constraints=(1, 0)), "0")


@pytest.mark.parametrize("form", [int, "P{}".format])
def test_group_splitters_make_scikit_learns_folds(tmp_path, form):
    X, y = clinic()
    ids = pd.Series(np.repeat(np.random.default_rng(3).permutation(40), 4)).map(form)
    search = GridSearchCV(spying(), {"logisticregression__C": [1]}, cv=GroupKFold(3))
    fitted(X.assign(patient=ids), y, search, group="patient")
    folds = list(GroupKFold(3).split(X, y, ids))
    assert SEEN[0].index.tolist() == folds[0][0].tolist()
    run = bridge.compare(
        X.assign(patient=ids, outcome=y),
        "outcome",
        positive="dead",
        group="patient",
        learners="NB-py",
        schemes=GroupKFold(3),
        jobs=1,
        out=tmp_path,
    ).run
    assert [fit.split.test.tolist() for fit in run.fits] == [test.tolist() for _, test in folds]
