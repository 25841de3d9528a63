"""Mean AUC and mean rank of the ensemble and other learners, on files that bring their own folds.

Each CSV file in the folder has its inputs, ``outcome`` (``pos`` or ``neg``) and ``fold``.

    python benchmarks/ensemble_accuracy.py FOLDER [--learners LR,ET,RF] [--out DIR] [--jobs N]
"""

import argparse
from pathlib import Path

import pandas as pd

import bridge
from bridge.learners.catalogue.lookup import catalogue, resolve_all


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learners", help="the rivals; by default the catalogue, less Python counterparts")
    parser.add_argument("--protocol", default="sound")
    parser.add_argument("--out", default="runs/ensemble-accuracy")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    listed = [learner for learner in catalogue() if not learner.id.endswith("-py")]
    rivals = resolve_all(given.learners) if given.learners else listed
    result = bridge.compare(
        sorted(given.folder.glob("*.csv")),
        "outcome",
        positive="pos",
        folds_from="fold",
        learners=["ensemble", *(learner for learner in rivals if learner.id != "ensemble")],
        protocol=given.protocol,
        options=bridge.RunOptions(out=given.out, jobs=given.jobs),
    )
    # A learner with a failed fold has no mean for that dataset.
    areas = result.scores.groupby(["learner", "dataset"])["auc"].mean(skipna=False).unstack()
    summary = pd.DataFrame(
        {
            "mean_auc": areas.mean(axis="columns", skipna=False),
            "mean_rank": result.ranks.set_index("learner")["mean_rank"],
            "seconds_per_fit": result.scores.groupby("learner")["seconds"].mean(),
        }
    ).sort_values("mean_rank")
    for table in (areas.loc[summary.index], summary):
        labels = {name: learner.label for name, learner in result.run.learners.items()}
        print(table.rename(index=labels).round(4).to_string(), end="\n\n")
    print(f"{len(result.run.failures)} of {len(result.run.fits)} fits failed.")


if __name__ == "__main__":
    main()
