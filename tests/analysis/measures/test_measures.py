import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from bridge.analysis.measures.estimates import measures, no_skill
from bridge.resampling.splits import splits_of
from tests.analysis.predictions import cross_validated, external, folds, noisy, outcomes_of, two_columns


def values(held):
    return {name: estimate.value for name, estimate in measures(held).items()}


@given(st.integers(0, 999), st.sampled_from([0, 1, 12]), st.floats(0.3, 0.7))
def test_two_classes_agree_with_scikit_learn(seed, digits, threshold):
    truth, scores = noisy(90, seed=seed, digits=digits)
    y, p = truth.outcome, scores[:, 1]
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, p >= threshold)
    assert values(cross_validated(truth, scores, threshold, folds(truth, 2))) == pytest.approx(
        {
            "auc": np.mean([metrics.roc_auc_score(y[s.test], p[s.test]) for s in folds(truth, 2)]),
            "average_precision": metrics.average_precision_score(y, p),
            "brier": metrics.brier_score_loss(y, p),
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "ppv": tp / (tp + fp),
            "npv": tn / (tn + fn),
        }
    )


def test_three_classes_agree_with_scikit_learn():
    truth, scores = noisy(200, classes=3)
    y, labels = truth.outcome, scores.argmax(axis=1)
    areas = [metrics.roc_auc_score(y[s.test], scores[s.test], multi_class="ovr") for s in folds(truth)]
    held = cross_validated(truth, scores)
    assert values(held) == pytest.approx(
        {
            "auc": np.mean(areas),
            "average_precision": metrics.average_precision_score(np.eye(3)[y], scores),
            "brier": metrics.brier_score_loss(y, scores),
            "accuracy": metrics.accuracy_score(y, labels),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, labels),
        }
    )
    assert list(no_skill(held).values()) == pytest.approx([0.5, 1 / 3, 0.625, 0.5, 1 / 3])


def test_the_default_threshold_is_the_training_share_whatever_the_test_rows_hold():
    scores = two_columns([0.2, 0.3, 0.5, 0.9] * 2)
    first = splits_of("folds", [np.arange(4)], 8)
    for tested in ([0, 0, 0, 1], [1, 1, 1, 0]):
        held = cross_validated(outcomes_of([*tested, 0, 0, 0, 1]), scores, splits=first)
        assert held.called.tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("change", "output"),
    [
        (np.round, "labels"),
        (lambda scores: 0.8 * scores, "scores"),
        (lambda scores: 4 * scores - 1.5, "scores"),
    ],
)
def test_what_is_no_probability_has_no_brier_score_and_keeps_its_own_labels(change, output):
    truth, scores = noisy()
    held = cross_validated(truth, change(scores), threshold=0.1)
    assert held.output == output
    assert np.isnan(values(held)["brier"])
    assert (held.called == scores[held.rows].argmax(axis=1)).all()


def test_leave_one_out_has_the_pooled_auc():
    truth, scores = noisy(30)
    held = cross_validated(truth, scores, splits=splits_of("folds", np.arange(30)[:, None], 30))
    assert values(held)["auc"] == pytest.approx(metrics.roc_auc_score(truth.outcome, scores[:, 1]))


@pytest.mark.parametrize(
    ("name", "score"),
    [("auc", metrics.roc_auc_score), ("average_precision", metrics.average_precision_score)],
)
def test_a_rows_influence_is_the_derivative_by_its_weight(name, score):
    truth, scores = noisy(24, digits=0)
    estimate = measures(external(truth, scores))[name]
    nudged = [score(truth.outcome, scores[:, 1], sample_weight=1 + 1e-6 * row) for row in np.eye(24)]
    assert estimate.by_unit == pytest.approx((np.array(nudged) - estimate.value) / 1e-6, abs=1e-6)
