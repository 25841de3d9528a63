from dataclasses import replace

import numpy as np

from bridge.analysis.clinical.assessment import assess
from bridge.engines.records import Prediction
from bridge.experiment.run import Result
from tests.analysis.predictions import fits_of, folds, noisy

OUTCOMES, STRONG = noisy(300, signal=1.5)
WEAK = noisy(300, signal=0.2, seed=1)[1]


def test_only_a_clearly_worse_learner_is_told_from_the_best():
    near = 0.9 * STRONG + 0.1 * WEAK
    found = assess(
        OUTCOMES, fits_of({"weak": WEAK, "a": STRONG, "twin": STRONG, "near": near}, folds(OUTCOMES)), 1
    )
    assert {found.winner.learner, *found.contenders} == {"a", "twin", "near"}
    assert found.auc.index[-1] == "weak"


def test_a_learner_with_a_failed_fit_is_not_scored_on_the_rest():
    fits = fits_of({"strong": STRONG, "weak": WEAK}, folds(OUTCOMES))
    fits[0] = replace(fits[0], result=Result("timeout", "too slow"))
    found = assess(OUTCOMES, fits, 1)
    assert (found.winner.learner, found.failed) == ("weak", {"strong": 1})
    assert "strong" not in {*found.measures["learner"], *found.curves["learner"]}


def test_rows_that_a_learner_lost_are_counted():
    fits = fits_of({"strong": STRONG, "weak": WEAK}, folds(OUTCOMES))
    nothing = Prediction(np.arange(0), np.empty((0, 2)), np.arange(0))
    fits[0] = replace(fits[0], result=Result("ok", test=nothing))
    found = assess(OUTCOMES, fits, 1)
    assert (found.untested, found.left_out, found.winner.learner) == ({"strong": 30}, 1, "strong")
