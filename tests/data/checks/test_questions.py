"""What would flatter a learner or spoil an input gets a question, and what merely resembles it gets none."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from bridge.data.cohort import DataOptions, check
from bridge.errors import InputError
from tests.data.samples import load

ROWS = 500
GENERATOR = np.random.default_rng(0)
EVENT_TIME, STUDY_END = GENERATOR.exponential(900, ROWS), GENERATOR.uniform(300, 1200, ROWS)
DIED = EVENT_TIME < STUDY_END
DAYS = np.minimum(EVENT_TIME, STUDY_END).round()
NOISE = GENERATOR.normal(size=ROWS)
FRAME = pd.DataFrame(GENERATOR.normal(100, 15, (ROWS, 6)).round(1), columns=list("abcdef")).assign(
    outcome=DIED
)


def questions(frame, **options):
    return check(frame, DataOptions("outcome", **options)).questions


@pytest.mark.parametrize("name", ["time", "futime", "os_months", "Nachbeobachtung", "x7"])
@pytest.mark.parametrize("unit", [1, 30.4, 365])
def test_a_follow_up_time_of_any_name(name, unit):
    frame = FRAME.assign(**{name: (DAYS / unit).round(2)})
    (question,) = questions(frame)
    assert "follow-up time" in question and f"--drop {name}" in question
    assert not questions(frame, drop=[name]) and not questions(frame, keep=[name])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("air_time3", lambda shift: np.exp(7 + 1.3 * NOISE + shift).round()),
        ("prothrombin_time", lambda shift: (12 + NOISE + shift).round(1)),
        ("time_in_hospital", lambda shift: np.exp(1.2 + 0.6 * NOISE + 0.4 * shift).round().clip(1, 14)),
        ("eGFR", lambda shift: (70 + 24 * (NOISE + shift)).clip(4).round()),
        ("CD4", lambda shift: np.exp(5 + 0.8 * (NOISE + shift)).round()),
    ],
)
def test_other_inputs_are_no_follow_up(name, values, sign):
    assert not questions(FRAME.assign(**{name: values(sign * DIED)}))


def smote(frame, decimals):
    fewer = frame[frame["outcome"]].drop(columns="outcome").to_numpy()
    generator, added = np.random.default_rng(0), len(frame) - 2 * len(fewer)
    start = generator.integers(len(fewer), size=added)
    end = KDTree(fewer).query(fewer, 6)[1][start, generator.integers(1, 6, added)]
    made = fewer[start] + generator.random((added, 1)) * (fewer[end] - fewer[start])
    return pd.concat(
        [frame, pd.DataFrame(made.round(decimals), columns=frame.columns[:-1]).assign(outcome=True)]
    )


RARE = FRAME.assign(outcome=NOISE > 0.9)


@pytest.mark.parametrize(
    ("frame", "sign"),
    [
        (smote(RARE, 6), "between the steps"),
        (smote(RARE, 1), "straight line"),
        (pd.concat([RARE, RARE[RARE["outcome"]].sample(300, replace=True, random_state=0)]), "exact copy"),
    ],
    ids=["interpolated", "interpolated and rounded", "copied"],
)
def test_an_oversampled_file(frame, sign):
    (question,) = questions(frame.sample(frac=1, random_state=0))
    assert "'true' seems to have been oversampled" in question and sign in question
    assert not questions(frame, group="none")


def test_only_the_test_rows_of_a_hold_out_must_be_real():
    parts = pd.concat([smote(RARE[:300], 6).assign(part="train"), RARE[300:].assign(part="test")])
    assert not questions(parts, holdout="part")
    assert questions(
        smote(RARE, 6).assign(part=lambda made: np.resize(["train", "test"], len(made))), holdout="part"
    )


@pytest.mark.parametrize(
    ("mean", "log_sd", "factor"),
    [(170, 0.06, 0.01), (170, 0.06, 1 / 2.54), (1, 0.3, 88.4), (100, 0.25, 1 / 18)],
)
def test_two_units_in_one_column(mean, log_sd, factor):
    values = mean * np.exp(log_sd * NOISE)
    assert not questions(FRAME.assign(x=values.round(2)))
    (question,) = questions(FRAME.assign(x=np.where(np.arange(ROWS) % 10, values, factor * values).round(2)))
    assert "mix two units" in question


@pytest.mark.parametrize(
    "values",
    [
        np.append(GENERATOR.poisson(2, ROWS - 1), 9),
        np.append(GENERATOR.integers(40, 95, ROWS - 3), [99] * 3),
        GENERATOR.integers(-1, 4, ROWS),
    ],
    ids=["a count of 9", "an age of 99", "a score from -1"],
)
def test_a_real_value_that_looks_like_a_code(values):
    assert not questions(FRAME.assign(x=values))


def test_all_questions_come_at_once_and_their_options_settle_them():
    frame = FRAME.assign(
        days=DAYS,
        a=FRAME["a"].mask(NOISE > 2, 999),
        b=FRAME["b"].astype(object).mask(NOISE < -2, "haemolysed"),
        outcome=np.where(DIED, "dead", "alive"),
    )
    with pytest.raises(InputError, match="4 questions") as raised:
        load(frame)
    for option in ("--positive dead", "--missing a=999", "--missing b=haemolysed", "--drop days"):
        assert option in str(raised.value)
    assert not questions(frame, positive="dead", missing=["a=999", "b=haemolysed"], drop=["days"])


def test_a_third_answer_in_a_yes_or_no_outcome():
    frame = FRAME.assign(outcome=np.where(NOISE > 1.8, "pending", np.where(DIED, "yes", "no")))
    assert "--missing outcome=pending" in questions(frame)[0]
    assert len(load(frame, keep=["outcome"]).dataset.classes) == 3
    assert load(frame.replace("pending", "Don't know")).dataset.classes == ("no", "yes")


def test_training_validation_and_test_rows_are_no_folds():
    frame = FRAME.assign(part=np.resize(["Train", "Validation", "Test"], ROWS))
    assert "--holdout" in questions(frame, folds_from="part")[0]
    assert list(load(frame, holdout="part").dataset.roles["holdout"][:3]) == ["train", "train", "test"]
    assert list(load(frame, holdout="part=validation").dataset.roles["holdout"][:3]) == [
        "train",
        "test",
        "train",
    ]


def test_follow_up_from_a_landmark():
    assert "follow-up time" in questions(FRAME.assign(OS_months=(12 + DAYS / 35).round(1)))[0]


@pytest.mark.parametrize(
    ("steps", "codes"), [([1, 2, 3, 4], [9]), ([1, 2], [7, 9]), ([0, 1], [-1]), ([0, 1], [9])]
)
def test_a_code_among_a_few_steps(steps, codes):
    (question,) = questions(FRAME.assign(x=np.append(np.resize(steps, ROWS - 12), np.resize(codes, 12))))
    assert all(f"--missing x={code}" in question for code in codes)
