"""Fitting, the model file, and what it holds."""

import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PowerTransformer

import bridge
from bridge.errors import FitError, InputError, StorageError
from bridge.learners.catalogue.lookup import resolve
from bridge.models import fitting
from tests.markers import marked_table, proportion_of_rows_held
from tests.patients import patients

AUDITED = ["J48", "GLM", "HGB", "k-NN", "R-kNN", "k-NN-py", "LDA", "MDA", "rpart", "R-GBM", "MLP"]
AUDITED += ["RF(ntree=20)", "XGB(nrounds=5)", "ada(iter=5)"]


def fit(learner="LR", table=None, **given):
    return bridge.fit(patients() if table is None else table, "outcome", learner=learner, **given)


def test_saved_models_predict_the_same_in_a_new_process(tmp_path):
    patients(30, seed=1).to_csv(tmp_path / "new.csv", index=False)
    stripped = ["LDA", "MDA", "rpart", "R-GBM", "MLP", "RF(ntree=20)", "XGB(nrounds=5)", "ada(iter=5)"]
    expected = [
        bridge.predict(fit(learner, out=tmp_path / f"{number}.model"), tmp_path / "new.csv").table
        for number, learner in enumerate([*stripped, "J48", "GBM(ntrees=5)", "HGB", "OLA"])
    ]
    each = "bridge.predict(f'{n}.model', 'new.csv', out=f'{n}.csv')"
    script = f"import bridge\nfor n in range({len(expected)}): {each}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for number, table in enumerate(expected):
        again = pd.read_csv(tmp_path / f"{number}.csv")
        assert table["p_yes"].nunique() > 1
        assert again["predicted"].tolist() == table["predicted"].tolist()
        np.testing.assert_allclose(again["p_yes"], table["p_yes"], atol=1e-12)


def test_the_probe_suits_a_pipeline_that_takes_logs_and_numeric_codes():
    table = patients(gaps=False).assign(ward=[10, 20, 35] * 50, dose=lambda rows: rows["CRP (mg/l)"] ** 4)
    columns = make_column_transformer((PowerTransformer("box-cox"), ["dose"]), (OneHotEncoder(), ["ward"]))
    model = fit(make_pipeline(columns, LogisticRegression()), table)
    assert len(np.unique(model.contents.probe.scores[:, 1])) > 10


def test_a_hold_outs_test_rows_are_not_fitted_on():
    table = patients().assign(part=["train", "train", "test"] * 50)
    model, alone = (
        fit(table=table, holdout="part"),
        fit(table=table.query("part == 'train'").drop(columns="part")),
    )
    assert sum(model.counts) == 100 and "without the 50 test rows" in model.notes[0]
    pd.testing.assert_frame_equal(bridge.predict(model, table).table, bridge.predict(alone, table).table)


def test_a_classifiers_protocol_and_seed_are_honoured():
    model = fit(bridge.Classifier("RT", protocol="paper", random_state=7))
    same, other = (fit("RT", protocol="paper", seed=seed) for seed in (7, 1))
    scores = [bridge.predict(each, patients(seed=1)).table["p_yes"] for each in (model, same, other)]
    assert (model.protocol, model.seed) == ("paper", 7)
    assert scores[0].equals(scores[1]) and not scores[0].equals(scores[2])


@pytest.mark.parametrize("learner", AUDITED)
def test_holds_rows_is_true_of_the_bytes(learner):
    model = fit(learner, marked_table())
    held = proportion_of_rows_held(model, marked_table())
    # A tree's thresholds are single values of rows, and a few rows have all of theirs used.
    assert held == 1 if model.holds_rows else held < 0.1


def test_the_file_holds_no_id_and_the_probe_no_row(tmp_path):
    table = patients()
    model = fit(out=tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not any(name.encode() in content for name in table["patient_id"])
    assert not np.isin(model.contents.probe.values[:, :2], table[["age", "CRP (mg/l)"]]).any()


def test_it_replaces_a_model_and_nothing_else(tmp_path):
    out, other = tmp_path / "m", tmp_path / "notes.zip"
    out.touch(mode=0o644)
    fit(out=out)
    fit("NB-py", out=out)
    assert bridge.load_model(out).learner.id == "NB-py"
    assert out.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("notes.txt", "mine")
    for path, cause in ((other, "not a model"), (tmp_path, "folder"), (other / "m", "is a file")):
        with pytest.raises(InputError, match=cause):
            fit(out=path)
    assert zipfile.Path(other, "notes.txt").read_text() == "mine"


def test_a_full_disk_leaves_the_earlier_model(tmp_path, monkeypatch):
    model = fit(out=tmp_path / "m")
    before = (tmp_path / "m").read_bytes()

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", full)
    with pytest.raises(StorageError, match="No space"):
        model.save(tmp_path / "m")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_a_learner_that_needs_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr(fitting, "memory_limit", lambda: resolve("GP").pair_bytes * 100**2)
    with pytest.raises(InputError, match=r"GP would need .* for the 150 rows"):
        fit("GP")


def test_a_failed_fit_writes_nothing(tmp_path):
    with pytest.raises(FitError, match="failed on data"):
        fit("ET(n_estimators=-1)", out=tmp_path / "m")
    assert not list(tmp_path.iterdir())
