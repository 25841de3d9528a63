"""Estimators that run in another process. Here it has this interpreter; test_formats.py uses an older one."""

import gc
import os
import sys
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bridge
from bridge.errors import FitError
from bridge.models.format_1.inert import load_inert
from bridge.models.parts import assemble
from bridge.models.pickles.worker import PickleWorker
from tests.models.make_fixtures import notebook_class
from tests.patients import patients


def elsewhere(estimator):
    return PickleWorker(Path(sys.executable)).open(cloudpickle.dumps(estimator), None)


def test_a_typed_table_arrives_as_it_was_sent():
    class Describing:
        def predict(self, X):
            return X, os.getpid()

    frame = pd.DataFrame(
        {
            "µ": [1.5, np.nan],
            "level": pd.Categorical(["b", None], ["b", "a"], ordered=True),
            "code": pd.Categorical([3, 1]),
            "text": ["x", None],
            "count": pd.array([1, None], dtype="Int64"),
            4: [True, False],
        }
    )
    proxy = elsewhere(Describing())
    arrived, process = proxy.predict(frame)
    pd.testing.assert_frame_equal(arrived, frame)
    assert not hasattr(proxy, "predict_proba") and process != os.getpid()
    del proxy
    gc.collect()
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_a_users_pipeline_still_gets_what_it_refuses_imputed():
    columns = make_column_transformer((OneHotEncoder(), ["smoking"]), remainder="passthrough")
    model = bridge.fit(patients(gaps=False), "outcome", learner=make_pipeline(columns, LogisticRegression()))
    moved = assemble(model.contents.parts, None, PickleWorker(Path(sys.executable)).open)
    assert np.isnan(model.contents.probe.values).any()
    assert model.contents.probe.difference(moved, model.contents.about.levels) < 1e-12


def test_a_users_subclass_of_a_port_finds_its_base_class():
    model = bridge.fit(patients(), "outcome", learner=notebook_class("Renamed"))
    moved = assemble(model.contents.parts, None, PickleWorker(Path(sys.executable)).open)
    assert model.contents.probe.difference(moved, model.contents.about.levels) == 0


def test_a_crash_is_an_error_and_the_next_request_starts_anew():
    class Crashing:
        def predict(self, code):
            return os._exit(code) if code else "alive"

    proxy = elsewhere(Crashing())
    with pytest.raises(FitError, match="has ended"):
        proxy.predict(3)
    assert proxy.predict(0) == "alive"


def test_reading_a_format_1_pickle_calls_nothing(tmp_path):
    class Making:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    assert type(load_inert(cloudpickle.dumps(Making()), None)).__name__ == "mkdir"
    assert not (tmp_path / "made").exists()
