"""Time the GP port on seizure: beside kernlab's on 2,000 rows, and alone on a full 10cv split.

    CLINBRIDGE_DATA=folder python benchmarks/gp_port.py [--rows 2000] [--skip-full]

Both run in their engines, on one thread, with the same seed. A time covers the fit and the prediction
of the test rows, after the engine has started. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import time

import numpy as np

from bridge import Classifier, InputError
from bridge.analysis.measures.metrics import auc
from bridge.data.dataset import Dataset
from bridge.data.public.catalogue import load_public
from bridge.engines import toolchain
from bridge.resampling.schemes import make_splits

LEAST_RATIO = 10
MOST_SECONDS = 120


def timed(learner: str, data: Dataset, train: np.ndarray, test: np.ndarray) -> tuple[float, np.ndarray]:
    model = Classifier(learner, protocol="paper", random_state=1)
    model.fit(data.inputs.iloc[train[:100]], data.outcome[train[:100]])
    start = time.perf_counter()
    scores = model.fit(data.inputs.iloc[train], data.outcome[train]).predict_proba(data.inputs.iloc[test])
    seconds = time.perf_counter() - start
    size = f"{len(train):,} x {data.inputs.shape[1]}"
    print(f"{learner:6} {size}: {seconds:7.2f} s, AUC {auc(data.outcome[test], scores):.6f}", flush=True)
    return seconds, scores


def main(rows: int, full: bool) -> bool:
    data = load_public("seizure", protocol="paper", r_library=toolchain.ensure().r_library)
    split = make_splits(data, ["10cv"], seed=1)[0]
    train = np.random.default_rng(1).permutation(split.train)
    (slow, original), (fast, port) = (timed(name, data, train[:rows], split.test) for name in ("GP", "GP-py"))
    print(f"The port is {slow / fast:.1f} times as fast (target: {LEAST_RATIO}).")
    print(f"The largest difference in a probability is {np.abs(original - port).max():.1e}.")
    if not full:
        return slow / fast >= LEAST_RATIO
    seconds, _ = timed("GP-py", data, train, split.test)
    print(f"The full split took {seconds:.0f} s (target: under {MOST_SECONDS}).")
    return slow / fast >= LEAST_RATIO and seconds < MOST_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=2000, help="training rows for the comparison")
    parser.add_argument("--skip-full", action="store_true", help="leave out the full split")
    arguments = parser.parse_args()
    try:
        sys.exit(not main(arguments.rows, not arguments.skip_full))
    except InputError as error:
        parser.error(str(error))
