"""Stored predictions made up for the clinical analyses, with no learner behind them."""

import numpy as np
from scipy.special import softmax

from bridge.analysis.measures.calls import CallRule
from bridge.analysis.measures.catalogue import listed_measures
from bridge.analysis.measures.held_out import hold_out
from bridge.engines.records import Prediction
from bridge.experiment.run import Fit, Outcomes, Result
from bridge.resampling.splits import Split, splits_of, stratified_folds


def outcomes_of(outcome, groups=None, classes=2):
    outcome = np.asarray(outcome)
    return Outcomes(
        "toy", tuple(f"c{code}" for code in range(classes)), 3, outcome, np.arange(len(outcome)), groups
    )


def noisy(rows=200, classes=2, signal=1.0, seed=0, digits=12):
    """Outcomes in which the first class is twice as common as the others, and a score for each class."""
    generator = np.random.default_rng(seed)
    outcome = np.arange(rows) % (classes + 1) % classes
    merit = (signal * np.eye(classes)[outcome] + generator.normal(size=(rows, classes))).round(digits)
    return outcomes_of(outcome, classes=classes), softmax(merit, axis=1)


def two_columns(positive_scores):
    return np.column_stack([1 - np.asarray(positive_scores), positive_scores])


def folds(outcomes, count=10):
    return splits_of(
        "10cv", stratified_folds(outcomes.outcome, outcomes.groups, count, 1), len(outcomes.outcome)
    )


def prediction(scores, split):
    return Prediction(split.test, scores[split.test], scores[split.test].argmax(axis=1))


def fits_of(scores_by_learner, splits):
    return [
        Fit("toy", split, name, Result("ok", test=prediction(scores, split)))
        for split in splits
        for name, scores in scores_by_learner.items()
    ]


def cross_validated(outcomes, scores, threshold=None, splits=None):
    splits = splits or folds(outcomes)
    return hold_out(outcomes, splits, [prediction(scores, split) for split in splits], CallRule(threshold))


def external(outcomes, scores, threshold=0.5):
    split = Split("external", 0, np.arange(0), np.arange(len(scores)))
    return hold_out(
        outcomes, [split], [prediction(scores, split)], CallRule(threshold, [0.5] * scores.shape[1])
    )


def measures(held):
    return {measure.name: measure.estimate(held) for measure in listed_measures(held.scores.shape[1])}


def no_skill(held):
    return {measure.name: measure.no_skill(held) for measure in listed_measures(held.scores.shape[1])}
