"""The clinical measures of held-out predictions, each with the parts that its interval needs."""

from dataclasses import replace

import numpy as np

from bridge.analysis.measures.held_out import Design, HeldOut
from bridge.analysis.measures.operating_point import drift_variances
from bridge.analysis.measures.uncertainty import Estimate, average, from_influence, undefined
from bridge.arrays import Bools, Floats, Ints

TWO_CLASS = ("auc", "average_precision", "brier", "sensitivity", "specificity", "ppv", "npv")
MANY_CLASS = ("auc", "average_precision", "brier", "accuracy", "balanced_accuracy")
# With this many positive rows, the upward bias of one test set's average precision is small.
AMPLE_POSITIVES = 50


def measures(held: HeldOut) -> dict[str, Estimate]:
    """Those of ``TWO_CLASS`` or ``MANY_CLASS``. Only probabilities have a Brier score."""
    design = held.design
    each = [class_measures(held, code) for code in held.targets]
    if held.two_classes:
        return {name: each[0][name] if name != "brier" else _brier(held) for name in TWO_CLASS}
    return {
        "auc": average([one["auc"] for one in each], design),
        "average_precision": average([one["average_precision"] for one in each], design),
        "brier": _brier(held),
        "accuracy": _mean(held.called == held.outcome, np.ones(len(held.rows), dtype=bool), design),
        # What one class's sensitivity gains by drift, another's loses.
        "balanced_accuracy": replace(average([one["sensitivity"] for one in each], design), hidden=0.0),
    }


def class_measures(held: HeldOut, code: int) -> dict[str, Estimate]:
    """The measures of one class against the rest."""
    design, positive, called = held.design, held.outcome == code, held.called == code
    ranked = positive.any() and not positive.all()
    scores = held.scores[:, code]
    calls = {
        "sensitivity": _mean(called, positive, design),
        "specificity": _mean(~called, ~positive, design),
        "ppv": _mean(positive, called, design),
        "npv": _mean(~positive, ~called, design),
    }
    if ranked and design.overlap:
        drifts = drift_variances(held, code, {name: each.value for name, each in calls.items()})
        calls = {name: replace(each, hidden=drifts[name]) for name, each in calls.items()}
    return {
        "auc": _auc(positive, scores, design) if ranked else undefined(design),
        "average_precision": _average_precision(positive, scores, design) if ranked else undefined(design),
        **calls,
    }


def no_skill(held: HeldOut) -> dict[str, float]:
    """What is scored by giving every row the classes' shares among the training rows."""
    if not len(held.rows):
        return {}
    brier = _brier(replace(held, scores=held.shares, output="probabilities")).value
    if held.two_classes:
        share = float(held.outcome.mean())
        return {"auc": 0.5, "average_precision": share, "brier": brier, "ppv": share, "npv": 1 - share}
    chance = 1 / len(held.targets)
    called = held.shares.argmax(axis=1)
    accuracy = float(np.mean(called == held.outcome))
    # An external cohort may lack the class that was commonest in training.
    balanced = chance * float(np.isin(called, held.targets).mean())
    return dict(zip(MANY_CLASS, (0.5, chance, brier, accuracy, balanced), strict=True))


def strata(positive: Bools, design: Design) -> list[Ints]:
    """The predictions that are ranked together: each split's, or all as one if a split lacks a class.

    Different models' scores need not be on one scale, so ranking across splits understates an AUC.
    """
    edges = np.searchsorted(design.split, np.arange(1, design.n_splits))
    parts: list[Ints] = [*np.split(np.arange(len(positive)), edges)]
    mixed = all(0 < positive[part].sum() < len(part) for part in parts)
    return parts if mixed else [np.arange(len(positive))]


def _mean(values: Floats | Bools, among: Bools, design: Design) -> Estimate:
    if not among.any():
        return undefined(design)
    value = float(values[among].mean())
    return from_influence(value, among * (values - value) / among.sum(), design.units_among(among), design)


def _brier(held: HeldOut) -> Estimate:
    if held.output != "probabilities":
        return undefined(held.design)
    errors = np.square(held.scores - np.eye(held.scores.shape[1])[held.outcome])
    losses = errors[:, 1] if held.two_classes else errors.sum(axis=1)
    estimate = _mean(losses, np.ones(len(losses), dtype=bool), held.design)
    return replace(estimate, top=1.0 if held.two_classes else 2.0)


def _tally(positive: Bools, scores: Floats) -> tuple[Ints, Floats, Floats]:
    """Each row's place among the distinct scores, rising, and the positives and negatives at each."""
    place = np.unique(scores, return_inverse=True)[1]
    return place, np.bincount(place, positive).astype(float), np.bincount(place, ~positive).astype(float)


def _auc(positive: Bools, scores: Floats, design: Design) -> Estimate:
    """The mean of the strata's AUCs. A row's placement is the share of the other class that it beats."""
    parts = strata(positive, design)
    placement, weight, areas = np.empty(len(scores)), np.empty(len(scores)), np.empty(len(parts))
    for number, part in enumerate(parts):
        own = positive[part]
        place, positives, negatives = _tally(own, scores[part])
        below = (negatives.cumsum() - negatives / 2) / negatives.sum()
        above = 1 - (positives.cumsum() - positives / 2) / positives.sum()
        placement[part] = np.where(own, below[place], above[place])
        weight[part] = 1 / (len(parts) * np.where(own, positives.sum(), negatives.sum()))
        areas[number] = positives @ below / positives.sum()
    value = float(areas.mean())
    cases = min(design.units_among(positive), design.units_among(~positive))
    estimate = from_influence(value, weight * (placement - value), cases, design)
    return replace(estimate, by_split=areas - value) if len(parts) > 1 else estimate


def _precision_terms(positive: Bools, scores: Floats) -> tuple[float, Floats]:
    """The mean precision at the positive rows' scores, and its derivative by each row's weight."""
    place, positives, negatives = _tally(positive, -scores)
    flagged, total = (positives + negatives).cumsum(), positives.sum()
    precision = positives.cumsum() / flagged
    value = float(positives @ precision / total)
    # A row also counts in the precision of every positive row that scores no higher.
    gain = (positives / flagged)[::-1].cumsum()[::-1]
    loss = (positives * precision / flagged)[::-1].cumsum()[::-1]
    return value, (positive * (precision - value + gain)[place] - loss[place]) / total


def _average_precision(positive: Bools, scores: Floats, design: Design) -> Estimate:
    """Of all predictions together, because a small test set's average precision is far too high.

    Pooling has its own bias, as it breaks a tree's ties and mixes models' scales. So the splits' mean is a
    rival estimate where the test sets are large, or where it is the lower in spite of its bias.
    """
    value, influence = _precision_terms(positive, scores)
    parts = strata(positive, design)
    by_split = float(np.mean([_precision_terms(positive[part], scores[part])[0] for part in parts]))
    ample = min(positive[part].sum() for part in parts) >= AMPLE_POSITIVES
    estimate = from_influence(value, influence, design.units_among(positive), design)
    # Few cases make the influence variance too small, so it is raised to the binomial one.
    shortfall = value * (1 - value) / estimate.cases - float(np.square(estimate.by_unit).sum())
    return replace(estimate, rival=by_split if ample or by_split < value else None, hidden=max(shortfall, 0))
