"""Does the benchmark study's ranking survive fair tuning?

    python benchmarks/tuned_ranking.py [--out runs/tuned-ranking] [--scheme 10cv] [--protocol paper]

Each learner is fitted as the study had it and as ``tuned:ID``, on the same splits of the packaged datasets.
The two sets are ranked apart. Running the command again resumes it.

The ranking survives if the 95 % interval for the Spearman correlation of the two sets' mean ranks lies above
0.8, and does not if it lies below. Intervals resample each dataset's splits. They take the datasets as given,
and are somewhat narrow because training sets overlap.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from scipy.stats import rankdata, spearmanr

import bridge
from bridge.data.public.catalogue import PACKAGED
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, resolve_all
from bridge.learners.catalogue.spaces import SPACES
from bridge.report.exports import write_csv

SURVIVES = 0.8
RESAMPLES = 2000


def mean_ranks(aucs: np.ndarray) -> np.ndarray:
    """From AUCs of shape (datasets, splits, learners). Rank 1 is the best."""
    return rankdata(-aucs.mean(axis=1).round(12), axis=1).mean(axis=0)


def resampled_ranks(plain: np.ndarray, tuned: np.ndarray) -> np.ndarray:
    """Shape (resamples, 2, learners). Both sets get the same splits in each resample."""
    n_datasets, n_splits, _ = plain.shape
    draws = np.random.default_rng(1).integers(n_splits, size=(RESAMPLES, n_datasets, n_splits, 1))
    return np.array(
        [[mean_ranks(np.take_along_axis(aucs, draw, axis=1)) for aucs in (plain, tuned)] for draw in draws]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", default="runs/tuned-ranking")
    parser.add_argument("--scheme", default="10cv")
    parser.add_argument("--protocol", default="paper")
    parser.add_argument("--datasets", default=",".join(PACKAGED))
    parser.add_argument("--learners", default=",".join(BENCHMARK_IDS), help="Catalogue ids.")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    ids = [learner.id for learner in resolve_all(given.learners)]
    tuned_ids = [f"tuned:{name}" if name in SPACES else name for name in ids]
    result = bridge.replicate_benchmark(
        datasets=given.datasets,
        learners=list(dict.fromkeys([*ids, *tuned_ids])),
        schemes=[given.scheme],
        protocol=given.protocol,
        out=given.out,
        jobs=given.jobs,
    )
    scores = result.scores.pivot(index=["dataset", "split"], columns="learner", values="auc")
    if lacking := list(scores.columns[scores.isna().any()]):
        print(f"No answer: {', '.join(lacking)} lack an AUC on some split. See the report in {given.out}.")
        return 1
    shape = (len(result.run.datasets), -1, len(ids))
    plain, tuned = (scores[names].to_numpy().reshape(shape) for names in (ids, tuned_ids))
    resampled = resampled_ranks(plain, tuned)
    low, high = np.quantile(resampled[:, 1] - resampled[:, 0], [0.025, 0.975], axis=0)
    table = pd.DataFrame(
        {
            "learner": [result.run.labels[name] for name in ids],
            "published_rank": result.published.loc[ids].iloc[:, 0].to_numpy(),
            "rank": mean_ranks(plain),
            "tuned_rank": mean_ranks(tuned),
            "change_low": low,
            "change_high": high,
            "auc": plain.mean(axis=(0, 1)),
            "tuned_auc": tuned.mean(axis=(0, 1)),
        }
    ).sort_values("tuned_rank")
    write_csv(table, result.run.folder / "tuned_ranking.csv")
    print(table.round(3).to_string(index=False))
    with_published = table[["rank", "tuned_rank"]].corrwith(table["published_rank"], method="spearman")
    print("\nSpearman with the published ranks: {:.2f} untuned, {:.2f} tuned.".format(*with_published))
    least, most = np.nanquantile([spearmanr(*pair).statistic for pair in resampled], [0.025, 0.975])
    between = spearmanr(table["rank"], table["tuned_rank"]).statistic
    print(f"Spearman between untuned and tuned: {between:.2f} ({least:.2f} to {most:.2f}).")
    verdict = (
        "survives"
        if least > SURVIVES
        else "does not survive"
        if most < SURVIVES
        else "may or may not survive"
    )
    print(f"On {', '.join(result.run.datasets)}, the ranking {verdict} tuning.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
