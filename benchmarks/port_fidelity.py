"""Compare the ported learners with their originals' recorded results.

Run as ``python -m benchmarks.port_fidelity FOLDER``, where FOLDER holds the integer-coded datasets.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from bridge import Classifier
from bridge.arrays import Floats

REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
STANDARDISED = " (inputs standardised)"
REFERENCE_SEEDS = 10


def out_of_fold(table: pd.DataFrame, learner: str, seed: int) -> Floats:
    """Each row's probability of ``pos`` from the model of the other folds."""
    inputs = table.drop(columns=["outcome", "fold"]).astype(float)
    name = learner.removesuffix(STANDARDISED)
    scores = np.empty(len(table))
    for fold in table["fold"].unique():
        test = (table["fold"] == fold).to_numpy()
        seen = inputs[~test]
        X = inputs if name == learner else (inputs - seen.mean()) / seen.std()
        # The Weka originals had one seed for all folds; in R, each fold drew new random numbers.
        state = 100 * seed + int(fold) if name == "SAEDNN" else seed
        model = Classifier(name, protocol="paper", random_state=state)
        scores[test] = model.fit(X[~test], table["outcome"][~test]).predict_proba(X[test])[:, 1]
    return scores


def mean_auc(table: pd.DataFrame, scores: Floats) -> float:
    folds = table.assign(score=scores).groupby("fold")
    return float(np.mean([roc_auc_score(rows["outcome"] == "pos", rows["score"]) for _, rows in folds]))


def originals() -> pd.DataFrame:
    """The originals' mean and standard deviation over seeds, indexed by dataset and learner."""
    return pd.read_csv(REFERENCE / "original_auc_over_seeds.csv", index_col=["dataset", "learner"])


def compare(folder: Path, dataset: str, learner: str, seeds: int = REFERENCE_SEEDS) -> dict[str, float]:
    """Mean AUCs over seeds, and the difference allowed: 3.5 standard errors of it, and at least 0.003."""
    table = pd.read_csv(folder / f"{dataset}.csv")
    aucs = pd.Series([mean_auc(table, out_of_fold(table, learner, seed)) for seed in range(1, seeds + 1)])
    mean, sd = originals().loc[[(dataset, learner)]].to_numpy()[0]
    error = np.sqrt(sd**2 / REFERENCE_SEEDS + aucs.var() / seeds)
    return {
        "original": mean,
        "port": aucs.mean(),
        "port_sd": aucs.std(),
        "difference": aucs.mean() - mean,
        "allowed": max(3.5 * error, 0.003),
    }


def cart_matches(folder: Path) -> pd.DataFrame:
    """For each row, whether CART with seed 1 gives SimpleCart's probability to nine decimals."""
    parts = []
    for dataset, rows in pd.read_csv(REFERENCE / "simplecart_probabilities.csv").groupby("dataset"):
        table = pd.read_csv(folder / f"{dataset}.csv")
        differences = out_of_fold(table, "CART", 1)[rows["row"]] - rows["p_pos"]
        parts.append(rows.assign(fold=table["fold"].to_numpy()[rows["row"]], match=differences.abs() < 1e-9))
    return pd.concat(parts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    pairs = originals().index
    results = pd.DataFrame([compare(folder, dataset, learner) for dataset, learner in pairs], index=pairs)
    results["agrees"] = results["difference"].abs() <= results["allowed"]
    print(results.round(4).to_string())
    matches = cart_matches(folder)
    print(matches.groupby("dataset")["match"].agg(["sum", "size", "mean"]).round(3).to_string())
    print(f"CART gives SimpleCart's probability for {matches['match'].mean():.1%} of rows.")
    return 0 if results["agrees"].all() else 1


if __name__ == "__main__":
    sys.exit(main())
