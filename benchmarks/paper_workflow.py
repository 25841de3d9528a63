"""clinbridge against the papers' own workflow: same learners, rows, folds and seeds, all cores.

    python -m benchmarks.paper_workflow FOLDER [--learners A,B] [--out DIR]

FOLDER holds CSV files with numeric inputs, ``outcome`` (neg or pos) and ``fold``. Our time is that
of the whole `compare` command, start-up and report included. DL runs apart on both sides, so that the
ratio can be given with and without it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import bridge
from benchmarks.baseline.workflow import SEED, Workload, run_mlr, run_weka
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, resolve
from bridge.learners.learner import Learner

UNSEEDED_WEKA = ("k-NN", "1-R", "PART")


def seeded(name: str) -> Learner:
    """mlr and Weka give every fold the same seed, so we must too."""
    if name in UNSEEDED_WEKA:
        return resolve(name)
    return resolve(f"{name}(-S {SEED})" if resolve(name).engine == "weka" else f"{name}(seed={SEED})")


def ours(files: list[Path], learners: list[Learner], out: Path) -> tuple[float, pd.DataFrame, pd.DataFrame]:
    """Wall seconds, the predictions, and each learner's seconds in its fits."""
    command = [sys.executable, "-m", "bridge", "compare", *map(str, files), "--out", str(out)]
    command += ["--target", "outcome", "--positive", "pos", "--folds-from", "fold", "--protocol", "paper"]
    started = time.perf_counter()
    subprocess.run(
        [*command, "--learners", ",".join(row.id for row in learners)], check=True, capture_output=True
    )
    wall = time.perf_counter() - started
    predictions = pd.concat(
        pd.read_parquet(out / "predictions" / f"{file.stem}.parquet").assign(dataset=file.stem)
        for file in files
    )
    fits = [(fit.learner, fit.result.seconds, fit.result.cpu_seconds) for fit in bridge.open_run(out).fits]
    return wall, predictions, pd.DataFrame(fits, columns=["learner", "wall", "cpu"]).groupby("learner").sum()


def theirs(work: Workload, learners: list[Learner]) -> tuple[float, pd.DataFrame]:
    in_weka = [row for row in learners if row.engine == "weka"]
    in_mlr = [row for row in learners if row.engine != "weka"]
    started = time.perf_counter()
    found = [run(work, rows) for run, rows in ((run_mlr, in_mlr), (run_weka, in_weka)) if rows]
    return time.perf_counter() - started, pd.concat(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learners", default=",".join(BENCHMARK_IDS))
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the runs")
    arguments = parser.parse_args()
    out = arguments.out or Path(tempfile.mkdtemp())
    files = sorted(arguments.folder.glob("*.csv"))
    tables = {file.stem: pd.read_csv(file, engine="pyarrow") for file in files}
    cores = len(os.sched_getaffinity(0))
    names = arguments.learners.split(",")
    totals = []
    for part, chosen in {"without DL": set(names) - {"DL"}, "DL": set(names) & {"DL"}}.items():
        if not (learners := [seeded(name) for name in names if name in chosen]):
            continue
        folder = out.absolute() / part.replace(" ", "-")
        (folder / "baseline").mkdir(parents=True)
        our_wall, our_rows, spent = ours(files, learners, folder / "run")
        their_wall, their_rows = theirs(Workload(tables, range(10), folder / "baseline", cores), learners)
        both = their_rows.merge(our_rows, on=["learner", "dataset", "row"], how="outer", validate="1:1")
        both["difference"] = (both["score"] - both["p_pos"]).abs().fillna(1)
        table = both.groupby("learner").agg(
            theirs=("seconds", "first"), largest_difference=("difference", "max")
        )
        table["rows_apart"] = (both["difference"] > 1e-6).groupby(both["learner"]).mean()
        table["ours"] = spent["wall"] / cores
        table["ratio"] = table["theirs"] / table["ours"]
        print(table.sort_values("theirs", ascending=False).to_string(float_format="{:.3g}".format))
        print(
            f"{part}: {their_wall:.0f} s against our {our_wall:.0f} s, {their_wall / our_wall:.2f}x;", end=" "
        )
        print(
            f"our wall time is {our_wall * cores / spent['cpu'].sum():.2f}x the fits' CPU time per core\n",
            flush=True,
        )
        totals.append((their_wall, our_wall))
    their_wall, our_wall = map(sum, zip(*totals, strict=True))
    print(f"all: {their_wall:.0f} s against our {our_wall:.0f} s, {their_wall / our_wall:.2f}x")


if __name__ == "__main__":
    main()
