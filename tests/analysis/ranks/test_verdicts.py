import numpy as np
import pytest

from bridge.analysis.ranks.verdicts import urn_draws, weigh


@pytest.mark.parametrize(
    ("here", "holding", "verdict"),
    [
        (True, 950, "reproduced"),
        (True, 949, "undecided"),
        (True, 0, "undecided"),
        (False, 1000, "undecided"),
        (False, 10, "undecided"),
        (False, 9, "not reproduced"),
    ],
)
def test_a_verdict_needs_both_the_run_and_the_draws(here, holding, verdict):
    found = weigh(np.array([here]), np.arange(1000)[:, None] < holding)
    assert (found.verdict, found.probability, found.holds_here) == (verdict, holding / 1000, here)


def test_one_of_many_equal_outcomes_is_improbable_but_not_refuted():
    drawn = np.random.default_rng(1).random((2000, 20)) < 0.5
    found = weigh(drawn[0], drawn)
    assert (found.verdict, found.probability) == ("undecided", 0)


def test_the_urn_has_the_variance_of_the_beta_binomial():
    firsts = (urn_draws(4, 10, 20_000, np.random.default_rng(1)) == 0).sum(axis=1)
    assert (firsts.mean(), firsts.var()) == pytest.approx((2.5, 10 * 3 / 16 * 14 / 5), rel=0.04)
