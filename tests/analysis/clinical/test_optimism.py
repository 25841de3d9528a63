import numpy as np
import pytest

from benchmarks.interval_coverage import Case, lucky_winners
from bridge.analysis.clinical.assessment import assess
from tests.analysis.predictions import fits_of, folds, noisy, outcomes_of


def test_with_shuffled_outcomes_the_winners_corrected_score_is_near_chance():
    found = lucky_winners(Case(200), repeats=20).mean()
    assert found["plain"] > 0.56
    assert found["corrected"] == pytest.approx(0.5, abs=0.035)
    assert found["covered"] >= 0.9


def test_groups_are_resampled_whole():
    # Were copies resampled one by one, the rows left out would repeat those that the pick was made on.
    rows, corrected = np.repeat(np.arange(60), 10), []
    outcomes = outcomes_of(noisy(60)[0].outcome[rows], rows)
    for repeat in range(6):
        guesses = {str(n): noisy(60, signal=0, seed=10 * repeat + n)[1][rows] for n in range(8)}
        winner = assess(outcomes, fits_of(guesses, folds(outcomes, 2)), 1).winner
        corrected.append((winner.auc, winner.corrected))
    plain, honest = np.mean(corrected, axis=0)
    assert plain - honest > 0.06


def test_a_clear_winner_loses_nothing():
    outcomes, strong = noisy(300, signal=2)
    winner = assess(
        outcomes, fits_of({"guess": noisy(300, signal=0)[1], "strong": strong}, folds(outcomes)), 1
    ).winner
    assert (winner.learner, winner.corrected) == ("strong", winner.auc)
