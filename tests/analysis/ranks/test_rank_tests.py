from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bridge
from bridge.analysis.ranks import rank_tests
from bridge.analysis.ranks.from_scores import rank_rows

PUBLISHED = Path(bridge.__file__).parent / "studies" / "benchmark" / "published" / "mean_ranks.csv"
REFERENCE = Path(__file__).parents[2] / "reference"


@pytest.mark.parametrize("scheme", ["10cv", "10ho", "5x2cv"])
def test_finner_gives_the_papers_300_p_values(scheme):
    printed = pd.read_csv(REFERENCE / f"benchmark_finner_{scheme}.csv", index_col=0)
    ours = rank_tests.finner_all_pairs(pd.read_csv(PUBLISHED, index_col=0)[scheme], 14)
    assert printed.count().sum() == 2 * 300
    pd.testing.assert_frame_equal(ours.round(3), printed, check_names=False, rtol=0, atol=1e-12)


@given(st.integers(3, 12), st.integers(4, 20), st.integers(0, 1000))
def test_friedman_is_scipys_and_f_is_that_of_an_anova_on_ranks(w, v, seed):
    scores = pd.DataFrame(np.random.default_rng(seed).random((v, w)))
    ranks = rank_rows(scores)
    ours = rank_tests.friedman(ranks.mean(), v)
    assert (ours.chi2, ours.p) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T.to_numpy())))
    between = v * ranks.mean().var()
    within = ((ranks - ranks.mean()) ** 2).to_numpy().sum() / ((w - 1) * (v - 1))
    assert ours.f == pytest.approx(between / within)
    assert ours.f_p == pytest.approx(stats.f.sf(between / within, w - 1, (w - 1) * (v - 1)))


def test_full_agreement_has_its_exact_chance():
    assert rank_tests.friedman(pd.Series([1.0, 2.0, 3.0]), 3).f_p == pytest.approx(1 / 36)


def test_finner_against_a_control_by_hand():
    # The standard error is 0.5, so z is 1 and 2.
    tests = rank_tests.finner_against(pd.Series({"A": 1.5, "B": 2.0, "C": 2.5}), 8, "A")
    assert tests["finner_p"].to_dict() == pytest.approx({"B": 0.3173105, "C": 1 - (1 - 0.0455003) ** 2})


@pytest.mark.parametrize(("w", "q"), [(2, 1.960), (6, 2.850), (10, 3.164)])
def test_nemenyi_has_the_critical_values_of_demsars_table(w, q):
    assert rank_tests.nemenyi_p(np.array([0, -q]), w) == pytest.approx([1, 0.05], abs=2e-4)
    assert rank_tests.critical_difference(w, 14) == pytest.approx(q * (w * (w + 1) / 84) ** 0.5, rel=2e-4)


def test_groups_overlap_and_a_gap_of_exactly_the_difference_parts_them():
    ranks = pd.Series({"D": 5.0, "A": 1.0, "B": 1.5, "C": 2.0})
    assert rank_tests.nemenyi_groups(ranks, 1.0) == [["A", "B"], ["B", "C"], ["D"]]
