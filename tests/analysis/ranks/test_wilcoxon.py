import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bridge.analysis.ranks.wilcoxon import Wilcoxon, signed_rank_z, wilcoxon


@given(st.integers(1, 80), st.integers(0, 1000))
def test_without_ties_it_is_scipys(n, seed):
    first, second = np.random.default_rng(seed).random((2, n))
    ours = wilcoxon(first, second)
    assert (ours.statistic, ours.p) == pytest.approx(tuple(stats.wilcoxon(first, second)))


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=10).filter(any))
def test_with_ties_it_counts_every_choice_of_signs(steps):
    steps = np.array(steps)
    base = np.linspace(0.05, 0.95, len(steps)).round(2)
    unequal = steps[steps != 0]
    ranks = stats.rankdata(np.abs(unequal))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(ranks)))) @ ranks
    assert wilcoxon(base + steps / 100, base).p == pytest.approx(
        np.mean(np.abs(sums) >= abs(np.sign(unequal) @ ranks))
    )
    normal = stats.wilcoxon(steps, method="approx").pvalue
    assert 2 * stats.norm.sf(abs(signed_rank_z(steps))) == pytest.approx(normal)


def test_equal_values_show_no_difference():
    assert wilcoxon([0.1 + 0.2, 0], [0.3, 0]) == Wilcoxon(0, 1, 0, 2, 0)
    assert signed_rank_z(np.zeros(3)) == 0


def test_a_missing_value_is_the_greatest_loss():
    assert wilcoxon([5, 6, 7, np.nan, np.nan], [4, 4, 4, 4, np.nan]) == wilcoxon(
        [5, 6, 7, -99, 0], [4, 4, 4, 4, 0]
    )
