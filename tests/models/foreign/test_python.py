"""Fitted estimators, their pickles, and clinbridge's own models."""

import os
import pickle

import cloudpickle
import joblib
import numpy as np
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import bridge
from bridge.errors import FitError, InputError
from bridge.models.foreign.opening import names_model_file, names_script, open_model

INPUTS = ["sex", "Hb g/dL", "age"]


@pytest.fixture
def pipeline(cohort):
    columns = make_column_transformer((OneHotEncoder(drop="first"), ["sex"]), remainder=SimpleImputer())
    return make_pipeline(columns, LogisticRegression()).fit(cohort[INPUTS], cohort["outcome"])


@pytest.mark.parametrize("name", [None, "port.joblib", "port.pkl"])
def test_an_estimator_predicts_as_it_is(cohort, pipeline, tmp_path, name):
    pipeline[-1].coef_ *= -1  # A refit would undo this.
    joblib.dump(pipeline, tmp_path / "port.joblib", compress=3)
    (tmp_path / "port.pkl").write_bytes(pickle.dumps(pipeline))
    with open_model(tmp_path / name if name else pipeline) as model:
        prediction = model.predict(cohort)
    np.testing.assert_array_equal(prediction.probabilities, pipeline.predict_proba(cohort[INPUTS]))
    assert prediction.labels.tolist() == pipeline.predict(cohort[INPUTS]).tolist()
    row = {"(Intercept)": 1, "sex_M": cohort["sex"][0] == "M", **cohort.iloc[0]}
    logit = sum(value * row[term] for term, value in model.coefficients.items())
    assert expit(logit) == pytest.approx(prediction.probabilities["dead"][0])


def test_an_estimator_without_names_gets_the_inputs_in_order(cohort):
    values = cohort[["age", "stage"]].to_numpy()
    estimator = make_pipeline(StandardScaler(), SVC()).fit(values, (cohort["outcome"] == "dead") * 1.0)
    model = open_model(estimator, not_inputs=["id", "outcome"])
    prediction = model.predict(cohort[["id", "age", "outcome", "stage"]])
    assert prediction.probabilities is model.coefficients is None
    assert prediction.labels.tolist() == [f"{label:.0f}" for label in estimator.predict(values)]
    with pytest.raises(FitError, match="2 unnamed columns"):
        model.predict(cohort)


def test_a_pickle_runs_in_another_process_which_may_crash(cohort, tmp_path):
    class Exits:
        def predict(self, table):
            return np.zeros(1) if len(table) == 1 else os._exit(4)

    (tmp_path / "port.pkl").write_bytes(cloudpickle.dumps(Exits()))
    with open_model(tmp_path / "port.pkl") as model:
        with pytest.raises(FitError, match="exited with status 4"):
            model.predict(cohort)
        assert model.predict(cohort[:1]).labels.tolist() == ["0"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (LogisticRegression(), "not fitted"),
        (make_pipeline(StandardScaler(), SVC()), "not fitted"),
        (LinearRegression().fit([[0], [1]], [0, 1]), "regressor"),
        ({"model": None}, "is a dict"),
        ("absent.rds", "no file"),
        (__file__, "not a model of Weka or clinbridge"),
    ],
)
def test_what_is_no_fitted_classifier_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        open_model(source)


def test_our_own_model_is_told_from_wekas_by_content(cohort, tmp_path):
    table = cohort[[*INPUTS, "smoker?", "outcome"]]
    stored = bridge.fit(table, target="outcome", positive="dead", learner="LR", out=tmp_path / "risk.model")
    own = bridge.predict(stored, table).table
    model = open_model(tmp_path / "risk.model")
    prediction = model.predict(cohort.set_index(cohort.index + 10))
    np.testing.assert_allclose(prediction.probabilities["dead"], own["p_dead"], rtol=0, atol=1e-12)
    assert prediction.labels.tolist() == own["predicted"].tolist()
    assert model.predict(cohort[:30].assign(age=6000, sex="X")).answered.all()
    assert model.predict(cohort[:1].assign(age=np.nan, sex=np.nan)).answered.all()
    close = cohort[:2].assign(age=60.123456789012344, **{"Hb g/dL": 1.234e-7})
    assert model.predict(close).answered.all()


def test_files_are_told_from_learners_by_name():
    assert all(map(names_model_file, ["risk.RDS", "j48.model", "sas.csv", "port.pkl"]))
    assert not any(map(names_model_file, ["RF", "mlr:classif.logreg", "legacy.R", "py:ports.model", SVC()]))
    assert names_script("legacy.R")
    assert not any(map(names_script, ["1-R", "py:ports.R"]))
