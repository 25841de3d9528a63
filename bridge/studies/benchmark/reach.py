"""Whether a learner's published mean rank can be reached at all, whatever a run lacks."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from bridge.analysis.ranks.ranking import Ranking
from bridge.studies.benchmark.paper import FAMILIES, published_ranks
from bridge.studies.benchmark.plan import STUDY

COLUMNS = ["scheme", "learner", "datasets", "mean_rank", "published", "best", "worst", "needed", "reachable"]
# The published ranks are stored to six decimals.
TOLERANCE = 1e-6


def reach_table(parts: Mapping[str, Ranking], ports: Collection[str]) -> pd.DataFrame:
    """As in reach.csv, from ``papers_part``.

    A learner could be first or last on each missing dataset, and ahead of or behind each missing learner.
    A score that is missing here counts as unknown too, since the paper's fit did not fail.
    """
    published, total, n_learners = published_ranks(), len(STUDY), len(FAMILIES)
    rows = []
    for scheme, part in parts.items():
        ranks = part.ranks.where(part.scores.notna())
        unknown = n_learners - part.scores.count(axis=1)
        for name in part.mean_ranks.index:
            own, paper = ranks[name].dropna(), published[scheme][name]
            n_missing, rivals = total - len(own), unknown[own.index].sum()
            best = (own.sum() + n_missing) / total
            worst = (own.sum() + rivals + n_missing * n_learners) / total
            needed = (total * paper - own.sum()) / n_missing if n_missing and not rivals else np.nan
            reachable = bool(best - TOLERANCE <= paper <= worst + TOLERANCE)
            rows.append((scheme, name, len(own), own.mean(), paper, best, worst, needed, reachable))
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(port=table["learner"].isin(list(ports)))
