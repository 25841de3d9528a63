import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.interval_coverage import Case, lucky_winners
from bridge.analysis.clinical.assessment import assess
from bridge.analysis.clinical.optimism import weighted_auc
from tests.analysis.predictions import external, fits_of, folds, noisy, outcomes_of


@pytest.mark.parametrize("classes", [2, 3])
def test_the_weighted_auc_agrees_with_scikit_learn(classes):
    truth, scores = noisy(80, classes, digits=0)
    weights = np.random.default_rng(0).poisson(1, (80, 3)).astype(np.float32)
    own = scores[:, 1] if classes == 2 else scores
    expected = [
        roc_auc_score(truth.outcome, own, sample_weight=each, multi_class="ovr") for each in weights.T
    ]
    assert weighted_auc(external(truth, scores), weights) == pytest.approx(expected)


def test_with_shuffled_outcomes_the_winners_corrected_score_is_near_chance():
    found = lucky_winners(Case(200), repeats=20).mean()
    assert found["plain"] > 0.56
    assert found["corrected"] == pytest.approx(0.5, abs=0.035)
    assert found["covered"] >= 0.9


def test_groups_are_resampled_whole():
    # Were copies resampled one by one, the rows left out would repeat those that the pick was made on.
    rows, corrected = np.repeat(np.arange(60), 10), []
    truth = outcomes_of(noisy(60)[0].outcome[rows], rows)
    for repeat in range(6):
        guesses = {str(n): noisy(60, signal=0, seed=10 * repeat + n)[1][rows] for n in range(8)}
        winner = assess(truth, fits_of(guesses, folds(truth, 2)), 1).winner
        corrected.append((winner.auc, winner.corrected))
    plain, honest = np.mean(corrected, axis=0)
    assert plain - honest > 0.06


def test_a_clear_winner_loses_nothing():
    truth, strong = noisy(300, signal=2)
    winner = assess(
        truth, fits_of({"guess": noisy(300, signal=0)[1], "strong": strong}, folds(truth)), 1
    ).winner
    assert (winner.learner, winner.corrected) == ("strong", winner.auc)
