import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from bridge.analysis.clinical.curves import FEWEST_ROWS, curves
from tests.analysis.predictions import cross_validated, external, folds, noisy, outcomes_of, two_columns


def drawn(held):
    return {name: (x, y) for name, x, y in curves(held, 1)}


@given(st.integers(0, 999), st.integers(20, 300), st.sampled_from([0, 12]), st.sampled_from([1, 5]))
def test_points_are_exact_and_no_step_is_a_few_rows(seed, rows, digits, repeats):
    outcomes, scores = noisy(rows, seed=seed, digits=digits)
    y, p = outcomes.outcome, scores[:, 1]
    found = drawn(cross_validated(outcomes, scores, splits=folds(outcomes, 2) * repeats))

    false, true = found["roc"]
    exact = set(zip(*np.round(roc_curve(y, p, drop_intermediate=False)[:2], 9), strict=True))
    assert set(zip(false.round(9), true.round(9), strict=True)) <= exact
    assert np.diff(false * (y == 0).sum() + true * y.sum()).round().min() >= FEWEST_ROWS

    thresholds, benefit = found["decision"]
    called = p >= thresholds[:, None]
    assert benefit == pytest.approx((called @ y - called @ (1 - y) * thresholds / (1 - thresholds)) / rows)
    steps = -np.diff([rows, *called.sum(axis=1), 0])
    assert ((steps == 0) | (steps >= FEWEST_ROWS)).all()


def test_calibration_is_the_observed_share_by_the_mean_probability():
    scores = two_columns([0.1] * 10 + [0.3] * 10 + [0.8] * 20)
    outcome = [1] * 5 + [0] * 15 + [1] * 10 + [0] * 10
    predicted, observed = drawn(external(outcomes_of(outcome), scores))["calibration"]
    assert (predicted.tolist(), observed.tolist()) == (pytest.approx([0.2, 0.8]), [0.25, 0.5])


def test_labels_have_a_roc_curve_only_and_four_rows_have_none():
    outcomes, scores = noisy()
    assert list(drawn(external(outcomes, scores.round()))) == ["roc"]
    assert drawn(external(*noisy(4))) == {}
