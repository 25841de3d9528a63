from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from bridge.analysis.measures.catalogue import MEASURES, as_measure
from bridge.errors import InputError
from bridge.resampling.splits import splits_of
from tests.analysis.predictions import (
    cross_validated,
    external,
    folds,
    measures,
    no_skill,
    noisy,
    outcomes_of,
    two_columns,
)


def values(held):
    return {name: estimate.value for name, estimate in measures(held).items()}


@given(st.integers(0, 999), st.sampled_from([0, 1, 12]), st.floats(0.3, 0.7))
def test_two_classes_agree_with_scikit_learn(seed, digits, threshold):
    outcomes, scores = noisy(90, seed=seed, digits=digits)
    y, p = outcomes.outcome, scores[:, 1]
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, p >= threshold)
    assert values(cross_validated(outcomes, scores, threshold, folds(outcomes, 2))) == pytest.approx(
        {
            "auc": np.mean([metrics.roc_auc_score(y[s.test], p[s.test]) for s in folds(outcomes, 2)]),
            "average_precision": metrics.average_precision_score(y, p),
            "brier": metrics.brier_score_loss(y, p),
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "ppv": tp / (tp + fp),
            "npv": tn / (tn + fn),
            "log_loss": metrics.log_loss(y, p),
            "mcc": metrics.matthews_corrcoef(y, p >= threshold),
            "f1": metrics.f1_score(y, p >= threshold),
        }
    )


def test_three_classes_agree_with_scikit_learn():
    outcomes, scores = noisy(200, classes=3)
    y, labels = outcomes.outcome, scores.argmax(axis=1)
    areas = [metrics.roc_auc_score(y[s.test], scores[s.test], multi_class="ovr") for s in folds(outcomes)]
    held = cross_validated(outcomes, scores)
    assert values(held) == pytest.approx(
        {
            "auc": np.mean(areas),
            "average_precision": metrics.average_precision_score(np.eye(3)[y], scores),
            "brier": metrics.brier_score_loss(y, scores),
            "accuracy": metrics.accuracy_score(y, labels),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, labels),
            "log_loss": metrics.log_loss(y, scores),
            "mcc": metrics.matthews_corrcoef(y, labels),
            "f1": metrics.f1_score(y, labels, average="macro"),
        }
    )
    assert list(no_skill(held).values()) == pytest.approx(
        [0.5, 1 / 3, 0.625, 0.5, 1 / 3, 1.5 * np.log(2), 0, None]
    )


def test_the_default_threshold_is_the_training_prevalence_whatever_the_test_rows_hold():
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
def test_what_is_no_probability_has_no_brier_score_and_keeps_its_labels(change, output):
    outcomes, scores = noisy()
    held = cross_validated(outcomes, change(scores))
    assert held.output == output
    assert np.isnan(values(held)["brier"])
    assert (held.called == scores[held.rows].argmax(axis=1)).all()


def test_leave_one_out_has_the_pooled_auc():
    outcomes, scores = noisy(30)
    held = cross_validated(outcomes, scores, splits=splits_of("folds", np.arange(30)[:, None], 30))
    assert values(held)["auc"] == pytest.approx(metrics.roc_auc_score(outcomes.outcome, scores[:, 1]))


def test_a_given_threshold_applies_to_scores_scaled_to_sum_to_one():
    outcomes, scores = noisy()
    held = cross_validated(outcomes, 0.5 * scores, threshold=0.3)
    assert (held.called == (scores[held.rows, 1] >= 0.3)).all()


def test_a_learner_that_is_certain_or_calls_one_class_scores_as_in_scikit_learn():
    outcomes, scores = outcomes_of([0, 1, 1, 0]), two_columns([0, 0, 0.3, 0.2])
    found = values(external(outcomes, scores))
    assert (found["mcc"], found["f1"]) == (0, 0)
    assert found["log_loss"] == pytest.approx(metrics.log_loss(outcomes.outcome, scores))


def by_scikit_learn(name, y, scores, weights):
    many, labels = scores.shape[1] > 2, scores.argmax(axis=1)
    own, indicators = (scores, np.eye(3)[y]) if many else (scores[:, 1], y)
    average = {"average": "macro" if many else "binary"}
    return {
        "auc": partial(metrics.roc_auc_score, indicators, own),
        "average_precision": partial(metrics.average_precision_score, indicators, own),
        "brier": partial(metrics.brier_score_loss, y, own),
        "sensitivity": partial(metrics.recall_score, y, labels, **average),
        "ppv": partial(metrics.precision_score, y, labels, **average),
        "accuracy": partial(metrics.accuracy_score, y, labels),
        "balanced_accuracy": partial(metrics.balanced_accuracy_score, y, labels),
        "log_loss": partial(metrics.log_loss, y, scores),
        "mcc": partial(metrics.matthews_corrcoef, y, labels),
        "f1": partial(metrics.f1_score, y, labels, **average),
    }[name](sample_weight=weights)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", [m.name for m in MEASURES if m.name not in ("specificity", "npv")])
def test_reweighting_and_each_rows_influence_agree_with_scikit_learns_weights(name, classes):
    outcomes, scores = noisy(24, classes, digits=0)
    held, measure = external(outcomes, scores, threshold=0.501), as_measure(name)
    score = partial(by_scikit_learn, name, outcomes.outcome, scores)
    weights = np.random.default_rng(0).poisson(2, (24, 3)).astype(np.float32)
    assert measure.reweighted(held, weights) == pytest.approx([score(w) for w in weights.T], rel=1e-5)
    slopes = [(score(1 + 1e-6 * row) - score(None)) / 1e-6 for row in np.eye(24)]
    assert measure.estimate(held).by_unit == pytest.approx(slopes, abs=1e-6)


def test_an_unknown_measure_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no measure 'auroc'.*log_loss, mcc, f1"):
        as_measure("auroc")
