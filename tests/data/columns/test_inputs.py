import numpy as np
import pandas as pd
import pytest

from bridge.data.cohort import load_for_prediction
from bridge.errors import InputError
from tests.data.samples import account, load, patients

FRAME = patients(120)
HIGH, LOW = np.random.default_rng(0).integers([[100], [10]], [[180], [60]], (2, 120))


def read(cells, **options):
    cohort = load(FRAME.assign(x=cells), **options)
    alone = load_for_prediction(FRAME.assign(x=cells)[:1], cohort.schema).inputs
    pd.testing.assert_frame_equal(alone, cohort.dataset.inputs[:1])
    return cohort.dataset.inputs.iloc[:, 3:]


@pytest.mark.parametrize("form", ["{}/{}", "{} / {}", "{}/{} mmHg"])
def test_a_blood_pressure_is_two_inputs(form):
    np.testing.assert_array_equal(
        read([form.format(*pair) for pair in zip(HIGH, LOW, strict=True)]).T, [HIGH, LOW]
    )


@pytest.mark.parametrize("bound", ["<10", "< 10", "≤10", "<=10", ">10", "10+"])
def test_a_bound_is_its_value(bound):
    np.testing.assert_array_equal(read([bound, *map(str, LOW[1:])])["x"], [10, *LOW[1:]])


def test_a_mostly_censored_value_with_a_decimal_comma_and_a_unit():
    cells = [f"0,{n} mg/l" if n < 20 else "<0,05 mg/l" for n in LOW]
    np.testing.assert_array_equal(read(cells)["x"], np.where(LOW < 20, LOW / 100, 0.05))


def test_a_duration_is_in_the_unit_of_its_first_part():
    cells = [f"{high - 100}:{low}" for high, low in zip(HIGH, LOW, strict=True)]
    np.testing.assert_allclose(read(cells)["x"], HIGH - 100 + LOW / 60)
    with pytest.raises(InputError, match="written as 3:25, but has '1:02:10'"):
        read([*cells[1:], "1:02:10"])


@pytest.mark.parametrize(
    "steps", [["6/6", "6/12", "6/60"], ["1:20", "1:40", "1:160"], ["042", "0042", "42"], ["1a", "2a", "3a"]]
)
def test_steps_and_codes_are_categories(steps):
    assert sorted(read(np.resize(steps, 120))["x"].cat.categories) == sorted(steps)


def test_padded_numbers_are_asked_about():
    cells = [f"{n - 10:02}" for n in LOW]
    with pytest.raises(InputError, match=r"leading zeros.*--categorical x.*--keep x"):
        read(cells)
    np.testing.assert_array_equal(read(cells, keep=["x"])["x"], LOW - 10)


@pytest.mark.parametrize(
    ("name", "days"),
    [("x", 43_831 + HIGH * 7 + LOW), ("x", 43_831 + HIGH + LOW / 60), ("DOB", 9_000 + HIGH * 91 + LOW)],
)
def test_a_spreadsheets_serial_days_are_dates(name, days):
    assert account(load(FRAME.assign(**{name: days})), name) == ("left out", "dates or times")


def test_costs_of_the_size_of_serial_days_are_numbers():
    costs = np.random.default_rng(0).normal(42_000, 2000, 120).round()
    assert account(load(FRAME.assign(cost=costs)), "cost") == ("input", "numbers")


def test_diagnosis_codes_with_decimals_are_categories_under_such_a_name():
    frame = FRAME.assign(icd9=np.resize([250.01, 401.9, 428.0], 120))
    assert account(load(frame), "icd9") == ("input", "3 categories")
