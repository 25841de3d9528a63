"""The selection study's accuracy tables, in per cent. A figure that needs a failed fit is NaN."""

import numpy as np
import pandas as pd
from scipy import stats

from bridge.analysis.ranks.verdicts import DRAWS, urn_draws
from bridge.arrays import Floats, Ints
from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.selection.grid import BEST_SINGLE, HINDSIGHT, VOTE
from bridge.studies.selection.design import BASES, FOLDS, pools
from bridge.studies.selection.outcomes import SCORED, Replay


def accuracy_cells(outcomes: Replay) -> pd.DataFrame:
    """Pooled accuracy and the SD of the ten folds' accuracies, each averaged over the repeats."""
    by_fold = [
        [hits[folds == fold].mean(axis=0) for fold in range(FOLDS)]
        for hits, folds in zip(outcomes.hits, outcomes.fold, strict=True)
    ]
    cells = [(number, pool, method) for number, pool in pools().items() for method in SCORED]
    return pd.DataFrame(cells, columns=["pool_id", "pool", "method"]).assign(
        accuracy=100 * outcomes.hits.mean(axis=(0, 1)).ravel(),
        sd=100 * np.std(by_fold, axis=1, ddof=1).mean(axis=0).ravel(),
    )


def other_seeds(outcomes: Replay) -> Floats:
    """Draws of the accuracies at another seed, with shape (draws, pools, ``METHODS``).

    Each pools ten folds from an urn that starts with the run's own, those of all repeats. A fold brings its
    fits and its validation halves, and serves every pool and method alike.
    """
    folds = [
        hits[fold_of_row == fold][..., : len(METHODS)]
        for hits, fold_of_row in zip(outcomes.hits, outcomes.fold, strict=True)
        for fold in range(FOLDS)
    ]
    correct, sizes = np.array([hits.sum(axis=0) for hits in folds]), np.array(list(map(len, folds)))
    chosen = urn_draws(len(folds), FOLDS, DRAWS, np.random.default_rng(0))
    drawn: Floats = 100 * correct[chosen].sum(axis=1) / sizes[chosen].sum(axis=1)[:, None, None]
    return drawn


def learner_accuracy(outcomes: Replay) -> pd.DataFrame:
    return pd.DataFrame({"learner": list(BASES), "accuracy": 100 * outcomes.base_hits.mean(axis=(0, 1))})


def repeat_means(outcomes: Replay) -> pd.DataFrame:
    """Each repeat's mean over the pools, and its gain over OLA and over the best single learner."""
    means = pd.DataFrame(100 * outcomes.hits.mean(axis=(1, 2)), columns=SCORED).rename_axis("repeat")
    table = means[list(METHODS)].melt(var_name="method", value_name="accuracy", ignore_index=False)
    gains = {"over_ola": "OLA", "over_best_single": BEST_SINGLE}
    for column, reference in gains.items():
        table[column] = table["accuracy"].to_numpy() - means[reference].to_numpy()[table.index]
    return table.reset_index()


def case_percentages(outcomes: Replay) -> pd.DataFrame:
    """For each pool, the percentage of rows in each case, with the regions' mean size."""
    failed = np.isnan(outcomes.case).any(axis=(0, 1))
    percentages = {
        f"case_{case}": np.where(failed, np.nan, 100 * (outcomes.case == case).mean(axis=(0, 1)))
        for case in (1, 2, 3)
    }
    names = {"pool_id": list(pools()), "pool": list(pools().values())}
    return pd.DataFrame({**names, **percentages, "region_size": outcomes.region_size.mean()})


def paired_gains(outcomes: Replay) -> pd.DataFrame:
    """Each method's gain over a reference, averaged over pools and repeats, with an interval over rows.

    The eight intervals against one reference hold together at 95 % (Bonferroni).
    """
    by_row = dict(zip(SCORED, 100 * outcomes.hits.mean(axis=(0, 2)).T, strict=True))
    alone = 100 * outcomes.base_hits.mean(axis=0)
    by_row[HINDSIGHT] = alone[:, alone.mean(axis=0).argmax()]
    rows = [
        (method, against, *mean_interval(by_row[method] - by_row[against], outcomes.dataset.groups))
        for against in (BEST_SINGLE, HINDSIGHT, VOTE, "OLA", "LCA")
        for method in METHODS
        if method != against
    ]
    return pd.DataFrame(rows, columns=["method", "against", "gain", "low", "high"])


def mean_interval(
    values: Floats, groups: Ints | None, level: float = 1 - 0.05 / len(METHODS)
) -> tuple[float, float, float]:
    """The mean and its t interval, with a cluster-robust standard error if rows come in groups."""
    mean = float(values.mean())
    units = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    totals = np.bincount(units, values - mean)
    error = np.sqrt(len(totals) * totals.var(ddof=1)) / len(values)
    half_width = float(stats.t.ppf((1 + level) / 2, len(totals) - 1) * error)
    return mean, mean - half_width, mean + half_width


def by_pool(cells: pd.DataFrame) -> pd.DataFrame:
    """One dataset's accuracies with a row per pool id and a column per method."""
    wide = cells.pivot(index="pool_id", columns="method", values="accuracy")
    return wide.reindex(columns=cells["method"].unique())


def method_means(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 4: one dataset's mean and SD over the pools."""
    wide = by_pool(cells)
    return pd.DataFrame({"accuracy": wide.mean(skipna=False), "sd": wide.std(skipna=False)}).reset_index()


def best_cell(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 3: one dataset's highest accuracy, and the pools that reach it."""
    return pd.DataFrame(
        {"accuracy": [cells["accuracy"].max(skipna=False)], "pools": [", ".join(best_pools(cells))]}
    )


def best_pools(cells: pd.DataFrame) -> list[str]:
    """The pools in which some method reaches one dataset's highest accuracy."""
    best = cells["accuracy"].max(skipna=False)
    return list(cells.loc[np.isclose(cells["accuracy"], best, rtol=0, atol=1e-9), "pool"].unique())
