"""Golden predictions: what every catalogue learner answers on one small table, under its present revisions.

Stored fits are reused for as long as the revisions stay, so a change of predictions must raise one.
After raising it, or adding a learner, run `python -m tests.experiment.golden`.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from bridge.data.dataset import Dataset
from bridge.engines.versions import REVISIONS, runtime_versions
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.lookup import catalogue, resolve
from bridge.resampling.splits import Split

FOLDER = Path(__file__).parents[1] / "fixtures" / "golden"
FILE = FOLDER / "predictions.json"
CASES = [("paper", "two classes"), ("sound", "two classes"), ("sound", "three classes")]
SPLIT = Split("golden", 0, np.arange(12, 96), np.arange(12))
# Above the rounding of single precision, which H2O, xgboost and some of R's packages work in.
TOLERANCE = 1e-5
# These stop iterating at a threshold, which rounding can move by a step. With OpenBLAS, NumPy and glibc kept
# from AVX and FMA, MDA-py moved by 2e-3, SMO-py by 3e-4, and no other learner by 1e-7.
ITERATIVE_TOLERANCES = {"MDA": 1e-2, "MDA-py": 1e-2, "SMO-py": 3e-3}
RENEW = "python -m tests.experiment.golden"


def learners():
    return [resolve(learner.id) for learner in catalogue()]


def revisions(learner):
    """The revisions that this learner's fit keys hold."""
    return {
        "learner": learner.revision,
        learner.engine: REVISIONS[learner.engine],
        "members": [revisions(member) for member in learner.members],
    }


def predict(chosen, protocol, outcome):
    """Each learner's rows, labels and scores, or None if it fails."""
    table = pd.read_csv(FOLDER / "table.csv")
    inputs = table.iloc[:, :5].astype({"treated": float, "smoking": "category"})
    classes = tuple(map(str, np.unique(table[outcome])))
    dataset = Dataset(
        "golden", inputs, table[outcome].to_numpy(), classes, np.arange(len(table)), seed_name="golden"
    )
    with tempfile.TemporaryDirectory() as folder:
        options = RunOptions(out=folder, jobs=1, progress=False)
        run = run_experiment(
            [Task(dataset, [SPLIT], chosen)], study="golden", protocol=protocol, options=options
        )
    return {
        fit.learner: (test := fit.result.test)
        and {
            "rows": test.rows.tolist(),
            "labels": test.labels.tolist(),
            "scores": test.scores.round(8).tolist(),
        }
        for fit in run.fits
    }


def same(name, found, golden):
    """Whether two answers differ by rounding alone. It may decide the label of a row whose scores tie."""
    if found is None or golden is None:
        return found is golden
    if found["rows"] != golden["rows"]:
        return False
    tolerance = ITERATIVE_TOLERANCES.get(name, TOLERANCE)
    second, first = np.sort(golden["scores"], axis=1)[:, -2:].T
    agreed = (np.array(found["labels"]) == golden["labels"]) | (first - second < 2 * tolerance)
    return bool(agreed.all()) and np.allclose(found["scores"], golden["scores"], rtol=0, atol=tolerance)


def renewed(golden, found, new_runtimes=()):
    """The entries to store. ValueError names the learners whose predictions changed under the same revisions.

    `new_runtimes` lists the learners whose packages have changed, which gives new keys as a revision does.
    """
    entries, refused = {}, []
    for name, entry in found.items():
        old = golden.get(name)
        if old and all(same(name, entry["cases"][case], answer) for case, answer in old["cases"].items()):
            entry = {**entry, "cases": {**entry["cases"], **old["cases"]}}
        elif old and old["revisions"] == entry["revisions"] and name not in new_runtimes:
            refused.append(name)
        entries[name] = entry
    if refused:
        raise ValueError(
            f"The predictions of {', '.join(refused)} have changed under the same revisions. If that is "
            "meant, raise `revision` in the catalogue, or the engine's in bridge/engines/versions.py."
        )
    return entries


def load():
    return json.loads(FILE.read_text(encoding="utf-8"))


def save(runtimes, entries):
    """A line for each learner, so that a diff names those that changed."""
    lines = ",\n".join(
        f"{json.dumps(name)}: {json.dumps(entry, separators=(',', ':'))}" for name, entry in entries.items()
    )
    FILE.write_text(
        f'{{"runtimes": {json.dumps(runtimes)},\n"learners": {{\n{lines}\n}}}}\n', encoding="utf-8"
    )


def main():
    parser = argparse.ArgumentParser(prog=RENEW, description=__doc__)
    parser.add_argument(
        "--new-packages", action="store_true", help="accept changes on engines whose package versions differ"
    )
    accept_packages = parser.parse_args().new_packages
    golden, chosen = load(), learners()
    runtimes = {engine: runtime_versions(engine) for engine in REVISIONS}
    moved = {
        engine for engine in runtimes if accept_packages and runtimes[engine] != golden["runtimes"][engine]
    }
    answers = {", ".join(case): predict(chosen, *case) for case in CASES}
    found = {
        learner.id: {
            "revisions": revisions(learner),
            "cases": {case: answers[case][learner.id] for case in answers},
        }
        for learner in chosen
    }
    try:
        save(runtimes, renewed(golden["learners"], found, [row.id for row in chosen if moved & row.engines]))
    except ValueError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
