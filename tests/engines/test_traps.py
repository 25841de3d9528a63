"""Ways in which R, Weka and H2O go wrong, often with no error, and which the engines must avoid."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.datasets import load_iris

from bridge import Classifier
from bridge.engines import client
from bridge.engines.records import Spec
from bridge.engines.versions import runtime_versions
from bridge.engines.workers.launch import Runtime
from bridge.engines.workers.pool import POOL
from bridge.errors import FitError
from bridge.learners.catalogue.lookup import resolve
from tests.tables import blobs


def worker_of(engine):
    with POOL.lease(Runtime.of(engine)) as worker:
        return psutil.Process(worker.pid)


def test_j48_prunes_by_reduced_error():
    X, y = blobs()
    assert runtime_versions("weka")["weka"] == "3.9.6"
    assert Classifier("J48", options="-R -N 3").fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("learner", ["Weka-NB", "NB", "GBM"])
def test_the_order_of_levels_in_new_data_does_not_matter(learner):
    y = np.arange(80) % 2
    X = pd.DataFrame({"smoker": pd.Categorical(np.array(["no", "yes"])[y])})
    new = pd.DataFrame({"smoker": pd.Categorical(["yes", "no"], categories=["yes", "no"])})
    assert Classifier(learner).fit(X, y).predict(new).tolist() == [1, 0]


def test_weka_classifies_a_numeric_outcome():
    X, y = blobs()
    scores = Classifier("weka:weka.classifiers.trees.RandomForest(-I 10)").fit(X, y).answer(X).scores
    assert scores.shape == (len(X), 2)
    np.testing.assert_allclose(scores.sum(axis=1), 1)


@pytest.mark.parametrize(("engine", "learner"), [("weka", "J48"), ("h2o", "GLM"), ("r", "LDA")])
def test_an_engine_opens_no_network_socket(engine, learner):
    X, y = blobs()
    Classifier(learner).fit(X, y).predict(X)
    assert worker_of(engine).net_connections("inet") == []


def test_wekas_package_manager_is_offline_with_a_home_of_its_own():
    environment = worker_of("weka").environ()
    assert "-Dweka.packageManager.offline=true" in environment["JAVA_TOOL_OPTIONS"]
    assert environment["WEKA_HOME"].startswith(environment["TMPDIR"])


def test_another_r_or_java_does_not_interfere_and_nothing_is_printed(tmp_path, monkeypatch):
    (tmp_path / ".Rprofile").write_text("quit(status = 7)\n")
    (tmp_path / "mlr").mkdir()
    (tmp_path / "mlr" / "DESCRIPTION").write_text("Package: mlr\nVersion: 99\n")
    for name in ("R_HOME", "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE", "JAVA_HOME", "CLASSPATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / ".Rprofile"))
    monkeypatch.setenv("_JAVA_OPTIONS", "-XX:+NoSuchFlag")
    result = subprocess.run(
        [sys.executable, "-m", "bridge", "doctor"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count(" ok ") == 7


def _fit_in_child(results):
    X, y = blobs()
    results.put(Classifier("J48").fit(X, y).score(X, y))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forking_after_a_jvm_has_started_does_not_hang():
    X, y = blobs()
    model = Classifier("J48").fit(X, y)
    forking = multiprocessing.get_context("fork")
    results = forking.Queue()
    child = forking.Process(target=_fit_in_child, args=(results,))
    child.start()
    assert results.get(timeout=120) == model.score(X, y)
    child.join()


def test_r_can_be_used_from_any_thread():
    X, y = blobs(gap=3)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(lambda: Classifier("LDA").fit(X, y).score(X, y)).result() > 0.9


def test_integer_categories_and_missing_integers_reach_r_as_such():
    code = np.resize([1, 2, 3], 90)
    X = pd.DataFrame({"code": pd.Categorical(code), "count": pd.array(np.arange(90) % 7, dtype="Int32")})
    X.loc[::5, "count"] = pd.NA
    # No line through the codes separates 2 from 1 and 3, and a count of -2147483648 would swamp the rest.
    assert Classifier("NB").fit(X, code == 2).score(X, code == 2) == 1
    typed, floats = (
        Classifier("NB", protocol="paper").fit(frame, code == 2).predict_proba(frame)
        for frame in (X[["count"]], X[["count"]].astype(float))
    )
    np.testing.assert_array_equal(typed, floats)


def test_mlr_takes_any_column_name_and_scores_the_right_class():
    X, y = blobs(gap=3)
    X.columns = ["BMI (kg/m2)", "1st", "if", "a b"]
    assert Classifier("XGB").fit(X, y).predict_proba(X)[y == 1, 1].mean() > 0.9


@pytest.mark.parametrize("protocol", ["paper", "sound"])
def test_multiclass_xgboost_is_not_scrambled(protocol):
    X, y = load_iris(return_X_y=True)
    assert Classifier("XGB", protocol=protocol).fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("learner", ["MDA", "LDA"])
def test_a_column_constant_in_the_training_rows_is_dropped(learner):
    X, y = blobs()
    model = Classifier(learner, protocol="paper")
    expected = model.fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(model.fit(X.assign(z=1), y).predict_proba(X.assign(z=2)), expected)


def test_lda_fails_openly_on_a_column_constant_within_classes():
    X, y = blobs()
    with pytest.raises(FitError, match="constant within groups"):
        Classifier("LDA").fit(X.assign(z=y), y)


def test_mlrs_h2o_learners_never_run_in_r():
    assert resolve("mlr:classif.h2o.randomForest").engine == "h2o"
    with pytest.raises(FitError, match="never through R"):
        client.describe(Spec("r", "classif.h2o.glm"))


def test_deep_learning_repeats_however_slow_the_machine():
    X, y = blobs(gap=0.5)
    model = Classifier("DL", options={"hidden": [20], "epochs": 5})
    np.testing.assert_array_equal(model.fit(X, y).predict_proba(X), model.fit(X, y).predict_proba(X))


def test_h2os_glm_refuses_three_classes():
    with pytest.raises(FitError, match="takes two classes"):
        Classifier("GLM").fit(*blobs(classes=3))


def test_rsnns_built_for_an_earlier_r_learns_and_keeps_its_raw_scores(toolchain):
    X, y = blobs(gap=2)
    answer = Classifier("MLP", protocol="paper").fit(X, y).answer(X)
    assert toolchain.packages["r-base"].startswith("4.5")
    assert np.mean(answer.labels == y) > 0.95
    assert not np.allclose(answer.scores.sum(axis=1), 1)
