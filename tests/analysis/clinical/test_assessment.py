from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.analysis.clinical.assessment import assess
from bridge.analysis.measures.catalogue import MEASURES
from bridge.engines.records import Prediction
from bridge.experiment.run import Fit, Result
from bridge.resampling.splits import splits_of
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


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(
    st.lists(st.integers(1, 9), min_size=2, max_size=5),
    st.sampled_from([2, 3]),
    st.sampled_from(MEASURES),
    st.integers(0, 99),
)
def test_tiny_folds_and_learners_that_answer_little_give_no_figure_out_of_range(
    sizes, classes, measure, seed
):
    outcomes, scores = noisy(sum(sizes) + 12, classes, seed=seed, digits=0)
    splits = splits_of("folds", np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1]), len(scores))
    learners = {
        "a": scores,
        "labels": np.eye(classes)[scores.argmax(axis=1)],
        "flat": 0 * scores + 1 / classes,
    }
    nothing = Result("ok", test=Prediction(np.arange(0), np.empty((0, classes)), np.arange(0)))
    fits = fits_of(learners, splits) + [Fit("toy", split, "silent", nothing) for split in splits]
    found = assess(outcomes, fits, 1, rank_by=measure)
    rows = found.measures.dropna()
    assert (rows["low"] <= rows["estimate"] + 1e-9).all() and (rows["estimate"] <= rows["high"] + 1e-9).all()
    assert np.isfinite(rows[["low", "high"]]).all(axis=None) and "silent" not in set(rows["learner"])
    assert found.comparisons["p"].between(0, 1).all()
    assert (
        found.winner is None or found.winner.low - 1e-9 <= found.winner.corrected <= found.winner.high + 1e-9
    )
