"""The AUC and the accuracy of each fit, as in scores.csv."""

import numpy as np
import pandas as pd

from bridge.analysis.measures.discrimination import binary_auc
from bridge.arrays import Floats, Ints
from bridge.experiment.run import Fit, Outcomes, Run

NO_AUC = "no AUC: the test rows that were predicted do not hold two classes"


def auc(outcome: Ints, scores: Floats) -> float:
    """Of two classes, the second one's AUC. Of more, the mean of each present class against the rest."""
    if scores.shape[1] == 2:
        return binary_auc(outcome == 1, scores[:, 1])
    each = [binary_auc(outcome == code, scores[:, code]) for code in np.unique(outcome)]
    return float(np.mean(each)) if each else np.nan


def score_table(run: Run) -> pd.DataFrame:
    """One row per fit, as in scores.csv. A fit that failed has no scores."""
    rows = [
        (
            *(fit.dataset, fit.split.scheme, fit.split.number, fit.learner, fit.result.status),
            *_scores(fit, run.datasets[fit.dataset]),
            run.learners[fit.learner].port_of is not None,
            fit.result.seconds,
        )
        for fit in run.fits
    ]
    columns = ["dataset", "scheme", "split", "learner", "status", "n_test", "auc", "accuracy", "message"]
    return pd.DataFrame(rows, columns=[*columns, "port", "seconds"])


def _scores(fit: Fit, outcomes: Outcomes) -> tuple[int, float, float, str]:
    test = fit.result.test
    if test is None:
        return 0, np.nan, np.nan, fit.result.message
    outcome = outcomes.outcome[test.rows]
    area = auc(outcome, test.scores)
    accuracy = float(np.mean(test.labels == outcome)) if len(outcome) else np.nan
    return len(outcome), area, accuracy, NO_AUC if np.isnan(area) else ""
