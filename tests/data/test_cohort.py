import json

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from sklearn.datasets import load_breast_cancer, load_iris

from bridge.data.cohort import Check, render_check
from bridge.data.dataset import as_numbers
from bridge.errors import InputError
from tests.data.samples import account, assert_holds, load, patients, written

FRAME = patients(200)
SICK = (FRAME["outcome"] == "yes").to_numpy()
ROW = np.arange(200)
SHUFFLED = np.random.default_rng(1).permutation(200)
NOISE = np.random.default_rng(2).normal(size=200)


def notes(cohort):
    return " ".join(cohort.check.notes)


@pytest.mark.parametrize(
    ("no", "yes"), [(0, 1), (0.0, 1.0), (-1, 1), (False, True), ("No", "YES"), ("neg", "pos"), ("F", "T")]
)
def test_the_positive_class_is_inferred(no, yes):
    assert list(load(FRAME.assign(outcome=np.where(SICK, yes, no))).dataset.outcome) == list(SICK)


@pytest.mark.parametrize(("other", "positive"), [(1, 2), ("M", "F"), ("normal", "Abnormal")])
def test_or_else_asked_for(other, positive):
    frame = FRAME.assign(outcome=np.where(SICK, positive, other))
    with pytest.raises(InputError, match="--positive"):
        load(frame)
    dataset = load(frame, positive=str(positive).lower()).dataset
    assert (dataset.classes, list(dataset.outcome)) == ((str(other), str(positive)), list(SICK))
    with pytest.raises(InputError, match="no class 'ill'"):
        load(frame, positive="ill")


def test_more_classes_stay_apart_unless_one_is_positive():
    frame = FRAME.assign(outcome=np.resize([10, 2, 1], 200))
    assert load(frame).dataset.classes == ("1", "2", "10")
    dataset = load(frame, positive="2").dataset
    assert (dataset.classes, list(dataset.outcome[:3])) == (("not 2", "2"), [0, 1, 0])


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (NOISE, "200 different"),
        ("yes", "only the class"),
        (np.nan, "is empty"),
        (["yse", *FRAME["outcome"][1:]], r"'yse' \(data row 1\)"),
    ],
)
def test_an_outcome_that_is_not_classes(outcome, message):
    with pytest.raises(InputError, match=message):
        load(FRAME.assign(outcome=outcome))


def test_rows_with_no_outcome_go_and_the_others_keep_their_numbers():
    frame = FRAME.copy()
    frame.loc[[0, 5, 7], "outcome"] = [None, "?", "Unknown"]
    cohort = load(frame)
    assert list(cohort.dataset.rows[:6]) == [1, 2, 3, 4, 6, 8]
    assert_holds(cohort.dataset, FRAME.drop(index=[0, 5, 7]).reset_index(drop=True))
    assert "3 rows with no outcome" in notes(cohort)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("PatientID", SHUFFLED * 7, "a patient ID"),
        ("MRN", [f"{n:06}" for n in SHUFFLED * 13], "a patient ID"),
        ("x", SHUFFLED + 1, "an ID"),
        ("x", 4_000_001 + SHUFFLED * 1237, "an ID"),
        ("x", [f"AB-{n}" for n in SHUFFLED], "an ID"),
        ("x", pd.date_range("2020-01-01", periods=200), "dates or times"),
        ("x", [f"{n % 28 + 1}/3/2021" for n in ROW], "dates or times"),
        ("x", [f"{n % 9 + 1} Jan 2021" for n in ROW], "dates or times"),
        ("x", 20210101 + ROW % 28, "dates or times"),
        ("visit date", 44000 + ROW % 50, "dates or times"),
        ("x", [f"Seen on ward {n} and sent home" for n in ROW], "free text"),
        ("Surname", np.resize(list("ABCDEFG"), 200), "names or contact details"),
        ("x", np.nan, "empty"),
    ],
)
def test_columns_that_are_left_out(name, cells, reason):
    cohort = load(FRAME.assign(**{name: cells}))
    assert account(cohort, name) == ("left out", reason)
    assert_holds(cohort.dataset, FRAME)


@pytest.mark.parametrize(
    ("name", "cells", "read_as"),
    [
        ("platelets", 150_000 + SHUFFLED * 1000, "numbers"),
        ("red cells", 4_000_000 + SHUFFLED * 10_000, "numbers"),
        ("PID", ROW % 2, "numbers"),
        ("uric acid", SHUFFLED * 3, "numbers"),
        ("No of births", ROW % 7, "numbers"),
        ("site_id", ROW % 4, "4 categories"),
        ("titre", np.resize(["1:20", "1:40", "1:80"], 200), "3 categories"),
        ("age band", np.resize(["<40", "40-60", ">60"], 200), "3 categories"),
        ("stage", np.resize(["1", "2", "3a", "3b"], 200), "4 categories"),
        ("dipstick", np.resize(["-", "+", "++"], 200), "3 categories"),
        ("genotype", np.resize(["AA", "Aa", "aa"], 200), "3 categories"),
        ("EF", [f"{n % 40},5 %" for n in ROW], "numbers, decimal comma, unit taken off"),
        ("WBC", [f"{n + 1},200.5" for n in ROW], "numbers, thousands marks"),
    ],
)
def test_columns_that_only_look_suspect(name, cells, read_as):
    assert account(load(FRAME.assign(**{name: cells})), name) == ("input", read_as)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{n % 40 + 50}{'kg' if n % 5 else 'lb'}" for n in ROW],
        np.where(ROW < 3, "high", ROW % 4),
    ],
    ids=["two units", "few words"],
)
def test_numbers_with_words_never_become_categories_unasked(cells):
    frame = FRAME.assign(level=cells)
    with pytest.raises(InputError, match=r"'level' .*data row 1\)"):
        load(frame)
    assert load(frame, categorical=["level"]).dataset.inputs["level"].dtype == "category"
    assert_holds(load(frame, drop=["level"]).dataset, FRAME)


@pytest.mark.parametrize("missing", [["a=b=999", "a=b=<=1"], {"a=b": [999, "<=1"]}, ["999.0", "a=b=<=1"]])
def test_declared_missing_values(missing):
    frame = FRAME.assign(**{"a=b": ["999", "<=1", "999.0", *map(str, ROW[3:] % 9)]})
    assert list(np.flatnonzero(load(frame, missing=missing).dataset.inputs["a=b"].isna())) == [0, 1, 2]


@pytest.mark.parametrize("code", [999, -9, -1, 9999, 888])
def test_a_code_far_from_the_other_values_is_asked_about(code):
    frame = FRAME.assign(age=FRAME["age"].mask(ROW < 4, code))
    with pytest.raises(InputError, match=f"{code} in 4 rows.*--missing age={code}.*--keep age"):
        load(frame)
    assert load(frame, missing=[f"age={code}"]).dataset.inputs["age"].isna().sum() == 4
    assert (load(frame, keep=["age"]).dataset.inputs["age"] == code).sum() == 4


def test_an_impossible_zero_is_noted():
    frame = FRAME.assign(age=FRAME["age"].mask(ROW < 4, 0))
    assert "'age' may use 0 as a code for missing (4 rows)" in notes(load(frame))
    assert not load(frame, missing=["age=0"]).check.notes


LEAKS = {
    "copy": np.where(SICK, "died", "home"),
    "copy with slips": SICK ^ (ROW < 3),
    "copy with gaps": np.where(ROW % 2, SICK, np.nan),
    "score": NOISE - 10 * SICK,
    "code": np.where(SICK, 2, np.resize([1, 3], 200)),
    "only for cases": np.where(SICK, NOISE, np.nan),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_stops_the_run_until_it_is_named(name):
    frame = FRAME.assign(later=LEAKS[name])
    with pytest.raises(InputError, match=r"given away by 'later'\..*--drop.*--keep"):
        load(frame)
    assert_holds(load(frame, drop=["later"]).dataset, FRAME)
    kept = load(frame, keep=["later"])
    assert "later" in kept.dataset.inputs
    assert "gives away the outcome: 'later'" in notes(kept)


def test_a_leak_among_three_classes():
    with pytest.raises(InputError, match="given away"):
        load(FRAME.assign(outcome=ROW % 3, later=NOISE + 20 * np.array([1, 2, 0])[ROW % 3]))


@pytest.mark.parametrize("loader", [load_breast_cancer, load_iris])
def test_strong_predictors_are_no_leak(loader):
    frame = loader(as_frame=True).frame
    assert load(frame, target="target").dataset.inputs.shape[1] == frame.shape[1] - 1


def test_chance_in_a_tiny_class_is_no_leak():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 15, (40, 300))).assign(outcome=ROW[:40] < 2)
    assert "only 2 rows" in notes(load(frame))


def test_the_reference_files_are_read_whole_and_exactly(coded):
    paths = sorted(coded.glob("*.csv"))
    assert len(paths) == 11
    for path in paths:
        cells = np.array([line.split(",") for line in path.read_text().splitlines()[1:]])
        dataset = load(path, positive="pos", folds_from="fold").dataset
        expected = [[float(cell or "nan") for cell in row] for row in cells[:, :-2]]
        np.testing.assert_array_equal(as_numbers(dataset.inputs), expected)
        assert list(dataset.roles["folds"].cat.codes) == list(cells[:, -1].astype(int))
        assert dataset.groups is None


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("patient_id", SHUFFLED // 2),
        ("Subject", [f"s{n // 2}" if n % 2 else f" S{n // 2}" for n in SHUFFLED]),
        ("hn", [f"HN{n // 2:04}" for n in SHUFFLED]),
        ("Sample code number", 1000 + SHUFFLED // 2 * 7),
    ],
)
@pytest.mark.parametrize("dropped", [False, True])
def test_repeated_patients_are_grouped(name, cells, dropped):
    frame = FRAME.assign(id=ROW, **{name: cells})
    cohort = load(frame, drop=[name] * dropped)
    assert list(pd.factorize(cohort.dataset.groups)[0]) == list(pd.factorize(SHUFFLED // 2)[0])
    assert_holds(cohort.dataset, FRAME)
    assert load(frame, group="none").dataset.groups is None


def test_other_ids_do_not_group_distinct_patients():
    assert load(FRAME.assign(patient_id=ROW, doctor_id=ROW % 40)).dataset.groups is None


def test_a_named_group_is_no_input_and_blanks_stand_alone():
    cohort = load(FRAME.assign(site=[None, None, *np.resize(list("ab"), 198)]), group="site")
    assert sorted(np.bincount(cohort.dataset.groups)) == [1, 1, 99, 99]
    assert_holds(cohort.dataset, FRAME)


def test_folds_are_in_numeric_order_and_may_not_split_a_patient():
    frame = FRAME.assign(fold=ROW % 10 + 1)
    assert list(load(frame, folds_from="fold").dataset.roles["folds"].cat.codes) == list(ROW % 10)
    with pytest.raises(InputError, match="same 'patient' in different folds"):
        load(frame.assign(patient=ROW // 2), folds_from="fold")
    with pytest.raises(InputError, match="no fold at data row 1"):
        load(frame.assign(fold=frame["fold"].mask(ROW == 0)), folds_from="fold")


def test_copied_rows_stay_with_their_twins_but_coincidences_do_not():
    cohort = load(pd.concat([FRAME, FRAME[:3]]))
    assert "3 duplicate rows" in notes(cohort)
    assert list(cohort.dataset.groups[200:]) == list(cohort.dataset.groups[:3])
    assert len(set(cohort.dataset.groups)) == 200
    coarse = load(FRAME[["therapy", "outcome"]])
    assert coarse.dataset.groups is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "outcom"}, "Did you mean 'outcome'"),
        ({"target": None}, "--target"),
        ({"drop": ["zzz"]}, "no column 'zzz', which --drop names"),
        ({"missing": ["zzz=9"]}, "no column 'zzz'"),
        ({"drop": ["age"], "keep": ["AGE"]}, "both --drop and --keep"),
        ({"group": "outcome"}, "both --target and --group"),
        ({"drop": list(FRAME.columns[:3])}, "no inputs"),
        ({"keep": ["seen"]}, "holds dates"),
        ({"decimal": ";"}, "--decimal"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        load(FRAME.assign(seen="2020-01-31"), **options)


def test_the_check_holds_no_values_and_its_names_stay_text(tmp_path):
    frame = FRAME.assign(
        patient_id=[f"MARKER{n // 2}" for n in ROW],
        therapy=np.resize(["MARKERa", "markerA", "MARKERb"], 200),
        notes=[f"A MARKER note {n}" for n in ROW],
        **{"[bold]x\x1b[2J": np.where(ROW == 3, 4242.4242, NOISE), "dose": [f"{n % 9} MARKER" for n in ROW]},
    )
    check = load(written(tmp_path, "MARKER title\n" + frame.to_csv(index=False))).check
    stored = json.dumps(check.to_json())
    assert Check.from_json(json.loads(stored)) == check
    console = Console(width=100, record=True)
    console.print(render_check(check))
    shown = console.export_text()
    assert "[bold]x�[2J" in shown
    assert "200 rows in 100 groups, 5 inputs" in shown
    assert not [marker for marker in ("marker", "4242") if marker in (stored + shown).lower()]
