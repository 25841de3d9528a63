"""All that is reported of one dataset under one scheme, from its stored predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.analysis.clinical.curves import curves
from bridge.analysis.clinical.optimism import optimism
from bridge.analysis.measures.estimates import class_measures, measures, no_skill, strata
from bridge.analysis.measures.held_out import HeldOut, Output, hold_out
from bridge.analysis.measures.uncertainty import Estimate, difference, interval, shifted
from bridge.analysis.ranks.rank_tests import finner
from bridge.errors import InputError
from bridge.experiment.run import Fit, Outcomes, Run
from bridge.resampling.splits import derive_seed

BASELINE = "no skill"
ALPHA = 0.05
_BOUNDS = ["estimate", "low", "high"]


@dataclass(frozen=True)
class Winner:
    """The learner with the highest AUC. ``corrected`` allows for its having been picked among many."""

    learner: str
    auc: float
    corrected: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Assessment:
    """Learners are in falling order of AUC. One with a failed fit is in ``failed`` and nowhere else.

    Attributes
    ----------
    measures
        ``learner, measure, estimate, low, high``, ending with the baseline, which has no intervals.
    by_class
        ``learner, class, measure, estimate, low, high``, if there are more than two classes.
    comparisons
        ``learner, difference, low, high, p, finner_p, worse``: the winner's AUC less each other's.
    curves
        ``learner, class, curve, x, y``.
    outputs
        What each learner's scores can be read as.
    untested
        The learners that the protocol kept from predicting some rows, and how many rows.
    pooled
        Some test set lacks a class, so AUCs are of all predictions together.
    """

    truth: Outcomes
    scheme: str
    threshold: float | None
    measures: pd.DataFrame
    by_class: pd.DataFrame
    comparisons: pd.DataFrame
    curves: pd.DataFrame
    winner: Winner | None
    outputs: dict[str, Output]
    failed: dict[str, int]
    untested: dict[str, int]
    pooled: bool

    @property
    def auc(self) -> pd.DataFrame:
        """``estimate, low, high`` by learner."""
        rows = self.measures[(self.measures["measure"] == "auc") & (self.measures["learner"] != BASELINE)]
        return rows.set_index("learner")[_BOUNDS]

    @property
    def contenders(self) -> list[str]:
        """The learners that cannot be told from the winner."""
        return list(self.comparisons["learner"][~self.comparisons["worse"]])


def check_threshold(threshold: float | None, dataset: str, classes: Sequence[str]) -> None:
    """Refuse a threshold that is no probability, or that has no positive class to apply to."""
    if threshold is None:
        return
    if not 0 < threshold < 1:
        raise InputError(f"--threshold is a probability above 0 and below 1, such as 0.2, not {threshold:g}.")
    if len(classes) > 2:
        raise InputError(
            f"{dataset} has {len(classes)} classes, and --threshold needs two. Leave it out, or fit "
            "with --positive to set one class against the rest."
        )


def assess_run(run: Run) -> list[Assessment]:
    """One for each dataset and scheme, by the ``threshold`` and any ``training_shares`` in the settings."""
    parts: dict[tuple[str, str], list[Fit]] = {}
    for fit in run.fits:
        parts.setdefault((fit.dataset, fit.split.scheme), []).append(fit)
    settings, seed = run.manifest["settings"], run.manifest["seed"]
    return [
        assess(run.datasets[name], fits, seed, settings["threshold"], settings.get("training_shares"))
        for (name, _), fits in parts.items()
    ]


def assess(
    truth: Outcomes,
    fits: Sequence[Fit],
    seed: int,
    threshold: float | None = None,
    training_shares: Sequence[float] | None = None,
) -> Assessment:
    """``fits`` are every learner's on the splits of one scheme."""
    held, failed = {}, {}
    for name in dict.fromkeys(fit.learner for fit in fits):
        own = [fit for fit in fits if fit.learner == name]
        tests = [fit.result.test for fit in own if fit.result.test]
        if len(tests) < len(own):
            failed[name] = len(own) - len(tests)
        else:
            held[name] = hold_out(truth, [fit.split for fit in own], tests, threshold, training_shares)
    found = {name: measures(each) for name, each in held.items()}
    order = sorted(held, key=lambda name: -np.nan_to_num(round(found[name]["auc"].value, 12), nan=-1))
    held = {name: held[name] for name in order}
    areas = {name: found[name]["auc"] for name in order if not np.isnan(found[name]["auc"].value)}

    rows = [(name, *row) for name in order for row in _with_intervals(found[name], held[name])]
    if fullest := max(held.values(), key=lambda each: len(each.rows), default=None):
        rows += [(BASELINE, measure, value, np.nan, np.nan) for measure, value in no_skill(fullest).items()]
    tested = len(
        np.unique(np.concatenate([fit.split.test for fit in fits if fit.learner == fits[0].learner]))
    )
    lost = {name: tested - int(np.count_nonzero(np.bincount(each.rows))) for name, each in held.items()}
    scheme = fits[0].split.scheme
    return Assessment(
        truth,
        scheme,
        threshold,
        pd.DataFrame(rows, columns=["learner", "measure", *_BOUNDS]),
        _by_class(held, truth),
        _comparisons(areas, held),
        _curves(held, truth, threshold),
        _winner(areas, held, len(truth.outcome), derive_seed(seed, truth.name, scheme, "bootstrap")),
        {name: each.output for name, each in held.items()},
        failed,
        {name: count for name, count in lost.items() if count},
        any(map(_is_pooled, held.values())),
    )


def stacked(assessments: Iterable[Assessment], table: str) -> pd.DataFrame:
    """One of the assessments' tables, all in one, after the columns ``dataset`` and ``scheme``."""
    parts = {(each.truth.name, each.scheme): getattr(each, table) for each in assessments}
    joined: pd.DataFrame = pd.concat(parts, names=["dataset", "scheme", None])
    return joined.reset_index(["dataset", "scheme"]).reset_index(drop=True)


def _with_intervals(found: Mapping[str, Estimate], held: HeldOut) -> list[tuple[str, float, float, float]]:
    return [(name, estimate.value, *interval(estimate, held.design)) for name, estimate in found.items()]


def _is_pooled(held: HeldOut) -> bool:
    return any(len(strata(held.outcome == code, held.design)) < held.design.n_splits for code in held.targets)


def _by_class(held: Mapping[str, HeldOut], truth: Outcomes) -> pd.DataFrame:
    rows = [
        (name, truth.classes[code], *row)
        for name, each in held.items()
        if not each.two_classes
        for code in each.targets
        for row in _with_intervals(class_measures(each, code), each)
    ]
    return pd.DataFrame(rows, columns=["learner", "class", "measure", *_BOUNDS])


def _comparisons(areas: Mapping[str, Estimate], held: Mapping[str, HeldOut]) -> pd.DataFrame:
    names = list(areas)
    rows = [difference(areas[names[0]], areas[name], held[name].design) for name in names[1:]]
    table = pd.DataFrame(rows, columns=["difference", "low", "high", "p"], dtype=float)
    table.insert(0, "learner", pd.Series(names[1:], dtype=str))
    adjusted = finner(table["p"].to_numpy())
    return table.assign(finner_p=adjusted, worse=adjusted < ALPHA)


def _curves(held: Mapping[str, HeldOut], truth: Outcomes, threshold: float | None) -> pd.DataFrame:
    rows = [
        (name, truth.classes[code], curve, *point)
        for name, each in held.items()
        for code in each.targets
        for curve, x, y in curves(each, code, threshold)
        for point in zip(x, y, strict=True)
    ]
    return pd.DataFrame(rows, columns=["learner", "class", "curve", "x", "y"]).round(4)


def _winner(
    areas: Mapping[str, Estimate], held: Mapping[str, HeldOut], n_rows: int, seed: int
) -> Winner | None:
    if not areas:
        return None
    name, best = next(iter(areas.items()))
    corrected = shifted(best, -optimism([held[learner] for learner in areas], n_rows, seed))
    return Winner(name, best.value, corrected.value, *interval(corrected, held[name].design))
