"""Replay every pool and method over a run's stored predictions, row by row."""

from dataclasses import dataclass

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.engines.records import Prediction
from bridge.experiment.run import Fit, Outcomes, Run
from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.selection.competence import Competence, CompetenceScores, ValidationResults
from bridge.learners.selection.grid import BASELINES, baseline_hits, selected_labels, tie_vote_labels
from bridge.learners.selection.methods import PRECISION, cases
from bridge.studies.selection.design import BASES, FOLDS, places, pools
from bridge.studies.selection.regions import unpack_regions
from bridge.studies.selection.settings import settings_of

TIE_VOTES = {"OLA-vote": "OLA", "LCA-vote": "LCA"}
SCORED = (*METHODS, *BASELINES, PRECISION, *TIE_VOTES)


@dataclass(frozen=True, eq=False)
class Replay:
    """What became of each row of a dataset. Whatever depends on a failed fit is NaN.

    Attributes
    ----------
    hits
        Shape (repeats, rows, pools, ``SCORED``): 1 if the row was classified correctly.
    base_hits
        Shape (repeats, rows, ``BASES``): the same for each learner alone.
    case
        Shape (repeats, rows, pools): 1, 2 or 3.
    fold, region_size
        Shape (repeats, rows).
    """

    dataset: Outcomes
    hits: Floats
    base_hits: Floats
    case: Floats
    fold: Ints
    region_size: Ints


def replay(run: Run, dataset: str) -> Replay:
    observed, packed = run.datasets[dataset], settings_of(run).regions[dataset]
    shape = (len(packed) // FOLDS, len(observed.outcome))
    outcomes = Replay(
        observed,
        np.full((*shape, len(pools()), len(SCORED)), np.nan),
        np.full((*shape, len(BASES)), np.nan),
        np.full((*shape, len(pools())), np.nan),
        np.empty(shape, dtype=int),
        np.empty(shape, dtype=int),
    )
    for number, regions in enumerate(packed):
        fits = [fit for fit in run.fits if fit.dataset == dataset and fit.split.number == number]
        _replay_split(outcomes, fits, regions)
    return outcomes


def _replay_split(outcomes: Replay, fits: list[Fit], packed: str) -> None:
    split, observed = fits[0].split, outcomes.dataset
    repeat, fold = divmod(split.number, FOLDS)
    fitted = np.array([fit.result.status == "ok" for fit in fits])
    held = observed.outcome[split.test]
    labels, probabilities = _stacked([fit.result.test for fit in fits], split.test, observed)
    answers = _stacked([fit.result.training for fit in fits], split.train, observed)
    training = CompetenceScores.of(observed.outcome[split.train], *answers)
    outcomes.fold[repeat, split.test] = fold
    outcomes.base_hits[repeat, split.test] = np.where(fitted, labels == held[:, None], np.nan)
    for tested, other, regions in unpack_regions(packed, len(held)):
        validation = CompetenceScores.of(held[other], labels[other], probabilities[other])
        record = ValidationResults(held[other], labels[other], validation, training)
        competence, rows = Competence(record, regions, labels[tested]), split.test[tested]
        outcomes.region_size[repeat, rows] = regions.sizes
        for at, pool in enumerate(map(places, pools().values())):
            if fitted[pool].all():
                outcomes.hits[repeat, rows, at] = _hits(competence, pool, probabilities[tested], held[tested])
                outcomes.case[repeat, rows, at] = cases(competence, pool)


def _hits(competence: Competence, pool: list[int], probabilities: Floats, outcome: Ints) -> Floats:
    hits = baseline_hits(competence, pool, probabilities, outcome)
    for method in (*METHODS, PRECISION):
        hits[method] = selected_labels(method, competence, pool) == outcome
    for name, method in TIE_VOTES.items():
        hits[name] = tie_vote_labels(method, competence, pool, probabilities) == outcome
    return np.column_stack([hits[name] for name in SCORED]).astype(float)


def _stacked(predictions: list[Prediction | None], rows: Ints, observed: Outcomes) -> tuple[Ints, Floats]:
    """A failed fit's column is a placeholder that no scored pool reads."""
    blank = Prediction(rows, np.zeros((len(rows), len(observed.classes))), np.full(len(rows), -1))
    filled = [prediction or blank for prediction in predictions]
    return (
        np.stack([prediction.labels for prediction in filled], axis=1),
        np.stack([prediction.probabilities for prediction in filled], axis=1),
    )
