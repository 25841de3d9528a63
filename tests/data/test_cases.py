"""Awkward made-up files, each with its right result. AUCs move by 0.02 with the splits."""

import json

import pytest
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from bridge.data.cohort import DataOptions, check
from tests.data.samples import CASES

TABLES = CASES / "tables"


def auc(tmp_path, file, target, learner="LR", **options):
    return bridge.compare(
        TABLES / file, target, learners=learner, out=tmp_path, progress=False, **options
    ).winner.auc


def roles(file, target, **options):
    return {
        column.name: (column.role, column.type)
        for column in check(TABLES / file, DataOptions(target, **options)).columns
    }


@pytest.mark.parametrize(
    ("file", "target", "options", "expected"),
    [
        ("returning-patients.csv", "died_1y", {"learner": "ET"}, 0.5),
        ("returning-patients.csv", "died_1y", {"learner": "ET", "drop": "uniquepid"}, 0.5),
        ("follow-up-time.csv", "death", {"drop": "follow_up_days"}, 0.58),
        ("sorted-by-age.csv", "outcome", {}, 0.91),
        ("icd9.csv", "died", {}, 0.84),
        ("icd9-many.csv", "died", {}, 0.84),
        ("two-header-rows.xlsx", "Outcome", {}, 0.87),
        ("refused-codes.sav", "ulcer", {}, 0.83),
        ("blood-pressure.csv", "stroke", {}, 0.82),
        ("age-over-89.csv", "died", {}, 0.85),
        ("train-test-column.csv", "outcome", {"learner": "LDA", "folds_from": "split"}, 0.72),
        ("train-test-column.csv", "outcome", {"learner": "LDA", "holdout": "split"}, 0.72),
    ],
)
def test_the_auc(file, target, options, expected, tmp_path):
    assert auc(tmp_path, file, target, **options) == pytest.approx(
        expected, abs=0.08 if expected == 0.5 else 0.03
    )


@pytest.mark.parametrize(
    ("file", "target", "message"),
    [
        ("oversampled.csv", "stroke", "oversampled.*between the steps.*straight line"),
        ("follow-up-time.csv", "death", "follow-up time.*--drop follow_up_days"),
        ("redcap-repeating.csv", "died", "several values of 'lactate'.*--drop lactate"),
        ("mixed-units.csv", "sepsis", "'temperature' seems to mix two units"),
        ("train-test-column.csv", "outcome", "--holdout split=test.*--drop split"),
        ("no-header.csv", "yes", "header"),
    ],
)
def test_a_stop(file, target, message, tmp_path):
    with pytest.raises(bridge.InputError, match=message):
        auc(tmp_path, file, target)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("file", "target", "column", "expected"),
    [
        ("returning-patients.csv", "died_1y", "uniquepid", ("group", "id")),
        ("returning-patients.csv", "died_1y", "patientunitstayid", ("left out", "id")),
        ("returning-patients.csv", "died_1y", "patienthealthsystemstayid", ("left out", "id")),
        ("first-names.csv", "died", "name_first", ("left out", "text")),
        ("icd9-with-v.csv", "died", "icd9_code", ("input", "category")),
        ("date-format.dta", "outcome", "admitted", ("left out", "date")),
        ("level-called-na.arff", "ion", "seen", ("left out", "date")),
        ("integer-category.parquet", "outcome", "site", ("input", "category")),
        ("redcap-labels.csv", "Readmitted", "CRP", ("input", "number")),
    ],
)
def test_a_role(file, target, column, expected):
    assert roles(file, target)[column] == expected


@pytest.mark.parametrize(
    ("file", "target", "rows", "classes"),
    [
        ("first-names.csv", "died", 200, ["0", "1"]),
        ("dont-know-outcome.sav", "ulcer", 388, ["No", "Yes"]),
        ("level-called-na.arff", "ion", 3, ["CL", "K", "NA"]),
    ],
)
def test_the_rows_and_classes(file, target, rows, classes):
    result = check(TABLES / file, DataOptions(target))
    assert (result.rows, list(result.classes), result.groups) == (rows, classes, None)


def test_a_patient_has_one_risk_alone_and_in_company():
    model = bridge.fit(CASES / "predict" / "train.csv", "outcome", learner="LR", show_check=False)
    alone, in_company = (
        bridge.predict(model, CASES / "predict" / name).table["p_1"][0]
        for name in ("alone.csv", "in-company.csv")
    )
    assert alone == pytest.approx(in_company, abs=1e-12) and alone == pytest.approx(0.015, abs=0.005)


@pytest.mark.parametrize(("options", "status"), [([], 2), (["--drop", "follow_up_days"], 0)])
def test_the_command_lists_questions_and_exits_with_2(options, status):
    arguments = ["check", str(TABLES / "follow-up-time.csv"), "--target", "death", "--json", *options]
    result = CliRunner().invoke(app, arguments)
    printed = json.loads(result.stdout)
    assert (result.exit_code, len(printed["questions"])) == (status, status // 2)
    assert {"name": "age", "role": "input", "type": "number"}.items() <= printed["columns"][0].items()
