"""Weka's model files give the predictions that its command line gives."""

import csv
import io
import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from bridge.engines import java
from bridge.errors import InputError
from bridge.models.foreign.opening import open_model

HEADER = """@relation cohort
@attribute id string
@attribute age numeric
@attribute 'Hb g/dL' numeric
@attribute outcome {dead,alive}
@attribute sex {M,F}
@attribute 'smoker?' {never,'ex 5+ y',current}
@attribute stage {3,1,2}
@data
"""
COLUMNS = ["id", "age", "Hb g/dL", "outcome", "sex", "smoker?", "stage"]
FILTERED = "weka.classifiers.meta.FilteredClassifier"
WITHOUT_ID = ["-F", "weka.filters.unsupervised.attribute.Remove -R 1", "-W"]
CLASSIFIERS = {
    "logistic.model": ["weka.classifiers.functions.Logistic"],
    "tree.model.gz": [FILTERED, *WITHOUT_ID, "weka.classifiers.trees.J48"],
    "neighbours.model": [FILTERED, *WITHOUT_ID, "weka.classifiers.lazy.IBk", "--", "-K", "5"],
    "filtered.model": [
        FILTERED, *WITHOUT_ID, FILTERED, "--", "-F", "weka.filters.supervised.attribute.Discretize",
        "-W", "weka.classifiers.bayes.NaiveBayes",
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def run_java(toolchain):
    def run(*arguments, folder, more=()):
        classpath = os.pathsep.join(map(str, [*java.weka_jars(), *more]))
        environment = toolchain.environment() | {"WEKA_HOME": str(folder / "weka")}
        flags = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-Dweka.packageManager.offline=true"]
        command = [toolchain.java, *flags, "-cp", classpath, *arguments]
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=True
        )

    return run


def write_arff(table, path, with_id=True):
    rows = table[COLUMNS[not with_id :]].to_csv(
        header=False, index=False, na_rep="?", quotechar="'", quoting=csv.QUOTE_NONNUMERIC
    )
    header = HEADER if with_id else HEADER.replace("@attribute id string\n", "")
    path.write_text(header + rows.replace("'?'", "?"), encoding="utf-8")


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_model_predicts_as_on_the_command_line(name, cohort, run_java, tmp_path):
    classifier, *options = CLASSIFIERS[name]
    with_id = classifier == FILTERED
    write_arff(cohort.iloc[:-1], tmp_path / "train.arff", with_id)
    output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 15"
    general = ["-t", "train.arff", "-T", "train.arff", "-c", str(3 + with_id), "-classifications", output]
    printed = run_java(classifier, *general, "-d", name, *options, folder=tmp_path).stdout
    own = pd.read_csv(io.StringIO(printed[printed.index("inst#") :]), dtype=str)
    expected = own.iloc[:, -2:].map(lambda cell: float(cell.lstrip("*")))

    with open_model(tmp_path / name) as model:
        model.predict(cohort.iloc[:2].assign(age=1e6))  # IBk would remember these.
        prediction = model.predict(cohort.iloc[:, ::-1])
        marked = model.predict(cohort.astype(object).fillna("?"))
    assert model.classes == ("dead", "alive")
    np.testing.assert_allclose(prediction.probabilities[:-1], expected, rtol=0, atol=1e-9)
    assert prediction.labels[:-1].tolist() == own["predicted"].str[2:].tolist()
    assert not prediction.answered.iloc[-1]
    assert marked.probabilities.equals(prediction.probabilities)
    if not with_id:
        row = cohort.iloc[0]
        terms = {"(Intercept)": 1, **row, **{f"{column}={value}": 1 for column, value in row.items()}}
        logit = sum(value * terms.get(term, 0) for term, value in model.coefficients.items())
        assert expit(logit) == pytest.approx(expected.iloc[0, 1], abs=1e-9)


def test_a_model_without_its_header_is_refused(run_java, tmp_path):
    (tmp_path / "Save.java").write_text(
        "class Save { public static void main(String[] none) throws Exception {"
        ' weka.core.SerializationHelper.write("bare.model", new weka.classifiers.rules.ZeroR()); } }'
    )
    run_java("Save.java", folder=tmp_path)
    with pytest.raises(InputError, match=r"saved without its header.*-d option"):
        open_model(tmp_path / "bare.model")


def test_a_missing_class_is_named_and_can_be_added(cohort, run_java, toolchain, tmp_path, monkeypatch):
    source = Path(__file__).parents[2] / "learners" / "stand_ins" / "SimpleCart.java"
    libraries = os.pathsep.join(map(str, java.weka_jars()))
    subprocess.run([toolchain.javac, "-cp", libraries, "-d", tmp_path, source], check=True)
    write_arff(cohort.iloc[:-1], tmp_path / "train.arff", with_id=False)
    name = "weka.classifiers.trees.SimpleCart"
    arguments = [name, "-t", "train.arff", "-c", "3", "-no-cv", "-d", "cart.model"]
    run_java("weka.Run", "-no-scan", *arguments, folder=tmp_path, more=[tmp_path])
    monkeypatch.setenv("CLINBRIDGE_ADDED", str(tmp_path / "added"))
    with pytest.raises(InputError, match=f"{name}.*`clinbridge add FILE.jar`"):
        open_model(tmp_path / "cart.model")

    (tmp_path / "added" / "jars").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "added" / "jars" / "cart.jar", "w") as jar:
        jar.write(tmp_path / f"{name.replace('.', '/')}.class", f"{name.replace('.', '/')}.class")
    with open_model(tmp_path / "cart.model") as model:
        assert model.predict(cohort.iloc[:3]).answered.all()
