"""The scores.csv of a run that ranks its learners, from which the same ranks can be had again."""

import numpy as np
import pandas as pd

from bridge.analysis.measures.calls import CallRule
from bridge.analysis.measures.catalogue import AUC
from bridge.analysis.measures.held_out import hold_out_each
from bridge.analysis.measures.measure import Measure
from bridge.analysis.measures.metrics import score_table
from bridge.analysis.ranks.bayes import ROPE
from bridge.analysis.ranks.from_scores import COMBINED, RANKED_BY, dataset_scores
from bridge.analysis.ranks.ranking import Ranking
from bridge.experiment.run import Run

_RESULT = ["dataset", "scheme", "learner"]


def ranked_scores(run: Run, rank_by: Measure, rule: CallRule) -> pd.DataFrame:
    """``score_table``, with what ``dataset_scores`` needs to give the run's own AUC and ``rank_by``.

    That is each split's value of the measure and, unless the plain mean of the splits is the run's figure
    for every learner, that figure.
    """
    scores = score_table(run)
    held = {
        (dataset, scheme, learner): each
        for (dataset, scheme), fits in run.by_dataset_and_scheme.items()
        for learner, each in hold_out_each(run.datasets[dataset], fits, rule).items()
    }
    results = list(scores[_RESULT].itertuples(index=False, name=None))
    if rank_by is not AUC:
        scores[RANKED_BY] = rank_by.name
    if rank_by.name not in scores:
        by_split = {key: iter(each.by_split()) for key, each in held.items()}
        scores[rank_by.name] = [
            rank_by.estimate(next(by_split[key])).value if key in held else np.nan for key in results
        ]
    for measure in [AUC] if rank_by is AUC else [AUC, rank_by]:
        values = {key: measure.estimate(each).value for key, each in held.items()}
        means = dataset_scores(scores, measure.name)
        plain = np.array([means[scheme].at[dataset, learner] for dataset, scheme, learner in values], float)
        if not np.allclose(plain, list(values.values()), rtol=0, atol=1e-12, equal_nan=True):
            scores[COMBINED + measure.name] = [values.get(key, np.nan) for key in results]
    return scores


def rankings_by(scores: pd.DataFrame, measure: Measure) -> dict[str, Ranking]:
    """For each scheme of such a table, the learners ranked over the datasets."""
    return {
        scheme: Ranking(table, measure.higher_is_better, score=measure.label, rope=ROPE)
        for scheme, table in dataset_scores(scores, measure.name).items()
    }
