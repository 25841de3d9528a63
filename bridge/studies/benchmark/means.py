"""Each learner's mean and standard deviation on each dataset, as in the paper's Appendix B."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from bridge.analysis.measures.measure import Measure
from bridge.analysis.ranks.from_scores import dataset_scores, split_scores
from bridge.report.page import number


def means_table(
    fits: pd.DataFrame, measures: Sequence[Measure], ports: Collection[tuple[str, str]]
) -> pd.DataFrame:
    """As in means.csv. ``mean`` is the score that is ranked, and ``ports`` are pairs (dataset, learner)."""
    rows = []
    for measure in measures:
        splits = split_scores(fits, measure.name)
        for scheme, table in dataset_scores(fits, measure.name).items():
            for dataset, means in table.iterrows():
                by_split = splits.get((str(dataset), scheme), table.iloc[:0])
                sds = by_split.std(skipna=False).reindex(means.index).where(means.notna(), np.nan)
                rows += [
                    (dataset, scheme, name, measure.name, mean, sds[str(name)], (dataset, name) in ports)
                    for name, mean in means.items()
                ]
    return pd.DataFrame(rows, columns=["dataset", "scheme", "learner", "measure", "mean", "sd", "port"])


def formatted(means: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """One scheme's and measure's rows as text: learners, in the order of ``labels``, by datasets."""
    cells = [
        number(mean) if np.isnan(sd) else f"{number(mean)} ({number(sd)})"
        for mean, sd in means[["mean", "sd"]].to_numpy()
    ]
    wide = means.assign(text=cells).pivot(index="learner", columns="dataset", values="text")
    wide = wide.reindex(index=list(labels), columns=means["dataset"].unique())
    return wide.rename(index=labels).reset_index(names="Learner", allow_duplicates=True)
