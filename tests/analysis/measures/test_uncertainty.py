import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks.interval_coverage import CASES, LEARNERS, coverage
from bridge.analysis.measures.uncertainty import difference, interval
from tests.analysis.predictions import (
    cross_validated,
    external,
    folds,
    measures,
    noisy,
    outcomes_of,
    two_columns,
)


def intervals(held):
    return {name: interval(estimate, held.sampling) for name, estimate in measures(held).items()}


@given(st.integers(0, 999), st.sampled_from([2, 3]), st.sampled_from([-30, 0, 2, 5, 30]), st.integers(40, 80))
def test_an_interval_holds_its_estimate_has_width_and_stays_in_range(seed, classes, signal, rows):
    held = cross_validated(*noisy(rows, classes, signal, seed))
    for name, (low, high) in intervals(held).items():
        lower = -1 if name == "mcc" else 0
        upper = np.inf if name == "log_loss" else 2 if (name, classes) == ("brier", 3) else 1
        assert lower <= low <= measures(held)[name].value + 1e-12
        assert measures(held)[name].value - 1e-12 <= high <= upper
        assert high - low > 0.04


def test_a_proportion_in_an_external_cohort_has_wilsons_interval():
    scores = two_columns([0.9] * 30 + [0.1] * 10 + [0.1] * 60)
    found = intervals(external(outcomes_of([1] * 40 + [0] * 60), scores))
    assert found["sensitivity"] == pytest.approx(stats.binomtest(30, 40).proportion_ci(method="wilson"))
    assert found["specificity"] == pytest.approx(stats.binomtest(60, 60).proportion_ci(method="exact"))


def test_copies_of_a_row_in_its_group_do_not_narrow_an_interval():
    outcomes, scores = noisy(90)
    rows = np.repeat(np.arange(90), 8)
    plain, grouped, naive = (
        np.diff(list(intervals(held).values())).ravel()
        for held in (
            external(outcomes, scores),
            external(outcomes_of(outcomes.outcome[rows], rows), scores[rows]),
            external(outcomes_of(outcomes.outcome[rows]), scores[rows]),
        )
    )
    assert grouped == pytest.approx(plain, rel=0.08)
    assert (naive < 0.5 * plain).all()


def test_a_difference_has_the_corrected_resampled_t_test():
    outcomes, strong = noisy(300, signal=1.2)
    weak = noisy(300, signal=0.6, seed=1)[1]
    # An erratic learner, so that the variance between splits is the larger one.
    for split in folds(outcomes)[:3]:
        weak[split.test] = weak[split.test, ::-1]
    differences = [
        np.subtract(*(roc_auc_score(outcomes.outcome[s.test], each[s.test, 1]) for each in (strong, weak)))
        for s in folds(outcomes)
    ]
    spread = stats.t(9, np.mean(differences), np.sqrt((1 / 10 + 1 / 9) * np.var(differences, ddof=1)))
    first, second = cross_validated(outcomes, strong), cross_validated(outcomes, weak)
    found = difference(measures(first)["auc"], measures(second)["auc"], first.sampling)
    assert found == pytest.approx((np.mean(differences), *spread.interval(0.95), 2 * spread.cdf(0)))


@pytest.mark.parametrize(
    ("case", "learner"),
    [
        ("60 rows", "linear"),
        ("200 rows", "stump"),
        ("nearly perfect", "neighbours"),
        ("threshold 0.1", "linear"),
        ("50 groups of 8", "linear"),
        ("three classes", "neighbours"),
    ],
)
def test_intervals_cover_the_expected_score(case, learner):
    found = coverage(CASES[case], LEARNERS[learner], repeats=100)
    assert found["covered"].min() >= 0.9, found
    # Coverage is easily had with intervals that say nothing.
    cases = CASES[case].rows / CASES[case].group_size * CASES[case].prevalence
    assert found["width"]["auc"] < 2.3 / cases**0.5
