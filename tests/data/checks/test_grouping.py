"""Repeated visits must be recognised however the patients are named."""

import numpy as np
import pandas as pd
import pytest

from bridge.data.cohort import DataOptions, load_cohort, load_for_prediction
from bridge.errors import InputError
from tests.data.samples import load
from tests.tables import blobs

PATIENTS = np.repeat(np.arange(80), 3)
DRAWN = np.random.default_rng(0).choice(np.arange(10_000, 99_999), 80, replace=False)


def visits(name, cells, **options):
    inputs, outcome = blobs(rows=len(PATIENTS), gap=0.3)
    return load_cohort(
        inputs.assign(**{name: cells}, outcome=outcome), DataOptions("outcome", **options)
    ).dataset


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Patient ID (anon)", DRAWN[PATIENTS] // 100),
        ("Pseudonym", DRAWN[PATIENTS] // 10),
        ("anything", DRAWN[PATIENTS]),
        ("anything", 24_001 + PATIENTS),
    ],
)
def test_a_patients_number_groups_the_rows_and_is_no_input(name, cells):
    dataset = visits(name, cells)
    assert name not in dataset.inputs
    assert (dataset.groups[::3] == dataset.groups[2::3]).all()


@pytest.mark.parametrize(
    "cells", [DRAWN[PATIENTS] // 1000 * 1000, np.random.default_rng(1).integers(10_000, 30_000, 240)]
)
def test_a_large_count_stays_an_input(cells):
    dataset = visits("count", cells)
    assert "count" in dataset.inputs and dataset.groups is None


def test_an_id_on_first_rows_only_is_asked_about():
    cells = np.where(np.arange(len(PATIENTS)) % 3 == 0, DRAWN[PATIENTS], np.nan)
    with pytest.raises(InputError, match=r"empty in 160 rows.*--group none"):
        visits("patient_id", cells)
    assert visits("patient_id", cells, group="none").groups is None


def test_words_with_few_rows_each_are_no_categories():
    words = ["".join(chr(97 + int(digit)) for digit in str(number)) for number in DRAWN[PATIENTS]]
    assert "kin" not in visits("kin", words).inputs


def returning(seed=0):
    generator = np.random.default_rng(seed)
    inputs = generator.normal(size=(80, 5))[PATIENTS] + generator.normal(0, 0.08, (240, 5))
    return pd.DataFrame(inputs.round(2), columns=list("abcde")).assign(outcome=(PATIENTS % 3 == 0))


@pytest.mark.parametrize(
    "cells",
    [
        PATIENTS + 1,
        PATIENTS + 101,
        DRAWN[PATIENTS] // 10,
        [f"{n % 7}-{n * 37}" for n in PATIENTS],
        [f"{n:03}" for n in PATIENTS],
    ],
)
def test_alike_rows_show_an_id_of_any_name_and_form(cells):
    dataset = load(returning().assign(zz=cells).sample(frac=1, random_state=0).sort_values("a")).dataset
    assert "zz" not in dataset.inputs and dataset.groups.max() + 1 == len(set(cells))


def test_a_patients_constant_measurement_stays_an_input_and_still_groups():
    dataset = load(
        returning().assign(height=(np.random.default_rng(0).normal(170, 9, 80).round(2))[PATIENTS])
    ).dataset
    assert "height" in dataset.inputs
    assert (dataset.groups[::3] == dataset.groups[2::3]).all()


@pytest.mark.parametrize("seed", range(3))
def test_with_no_id_alike_rows_stay_together(seed):
    groups = load(returning(seed)).dataset.groups
    assert (groups[::3] == groups[2::3]).mean() > 0.95
    assert np.bincount(groups).max() <= 15
    assert load(returning(seed), group="none").dataset.groups is None


def test_keep_cancels_the_grouping_by_a_column():
    inputs, outcome = blobs(rows=len(PATIENTS), gap=0.3)
    dataset = load(inputs.assign(patient=PATIENTS, outcome=outcome), keep=["patient"]).dataset
    assert "patient" in dataset.inputs and dataset.groups is None


def test_a_code_beside_its_description_is_no_id():
    inputs, outcome = blobs(rows=len(PATIENTS), gap=0.3)
    code = np.random.default_rng(0).integers(1, 25, len(PATIENTS))
    frame = inputs[["x0"]].assign(
        disease=code, words=[f"disease {n} of the liver" for n in code], outcome=outcome
    )
    dataset = load(frame).dataset
    assert dataset.groups is None and list(dataset.inputs) == ["x0", "disease", "words"]


@pytest.mark.parametrize(
    "cells",
    [
        [f"P{n:03}_V{at % 3}" for at, n in enumerate(PATIENTS)],
        pd.Timestamp("1940") + pd.to_timedelta(DRAWN[PATIENTS] // 5, "D"),
    ],
    ids=["an ID with the visit as its ending", "a birth date"],
)
def test_patients_are_told_by_part_of_an_id_or_by_a_date(cells):
    inputs, _ = blobs(rows=len(PATIENTS), gap=0)
    frame = inputs.assign(zz=cells, outcome=DRAWN[PATIENTS] % 2)
    cohort = load(frame)
    assert cohort.check.groups == 80
    assert load_for_prediction(frame, cohort.schema, DataOptions("outcome")).dataset.groups.max() == 79


def test_an_id_that_starts_with_the_site_and_a_date_of_visit_group_nothing():
    inputs, outcome = blobs(rows=len(PATIENTS), gap=0.3)
    ids = [f"S{n // 12}-{n % 12:03}" for n in range(len(PATIENTS))]
    seen = pd.Timestamp("2020") + pd.to_timedelta(np.random.default_rng(0).integers(0, 90, len(ids)), "D")
    assert load(inputs.assign(zz=ids, seen=seen, outcome=outcome)).dataset.groups is None
