"""Plant mistakes in ports of fitted R and Weka models, and count what the cross-check makes of them.

Run it as ``python -m benchmarks.planted_mistakes [KIND...]``. docs/explaining.md has the method and figures.
The exit status is 1 if a verdict is wrong, or if under 80 % of the causes are named.
"""

import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

import bridge
from benchmarks.planted import originals, ports

REQUIRED = 0.8


class WrittenPort(ClassifierMixin, BaseEstimator):
    """A function of the table, as a fitted estimator."""

    def __init__(self, risk, cut_off=None):
        self.risk = risk
        self.cut_off = cut_off

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.feature_names_in_, self.n_features_in_ = X.columns.to_numpy(), X.shape[1]
        return self

    def predict_proba(self, X):
        risk = np.asarray(self.risk(X), dtype=float)
        return risk if risk.ndim == 2 else np.column_stack([1 - risk, risk])

    def predict(self, X):
        scores = self.predict_proba(X)
        chosen = scores.argmax(axis=1) if self.cut_off is None else scores[:, 1] >= self.cut_off
        return self.classes_[chosen.astype(int)]


def check(case, original, folder):
    """Cross-check one port through the public function, and judge the verdict and the cause."""
    folder.mkdir()
    port = WrittenPort(partial(case.risk, original.risk), case.cut_off)
    port.fit(original.inputs, original.table["outcome"])
    if case.decimals:
        scores = port.predict_proba(original.inputs).round(case.decimals)
        port = folder / "predictions.csv"
        pd.DataFrame(scores, columns=[f"p_{name}" for name in original.classes]).to_csv(port, index=False)
    result = bridge.crosscheck(
        port,
        original.file,
        original.table,
        target="outcome",
        explain=True,
        out=folder / "run",
        progress=False,
    )
    cause = result.table["cause"].fillna("").iloc[0]
    return {
        "verdict": result.verdict,
        "right": result.verdict == "different" if case.cause else result.passed,
        "cause": cause,
        "named": names_cause(cause, case.cause, original.inputs.columns),
        "verified": any(each.verified for each in result.explanations),
    }


def names_cause(cause, expected, columns):
    """It must hold every expected word. If these name columns, it must blame no other."""

    def holds(word):
        return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", cause))

    others = [name for name in columns if name not in expected] if set(expected) & set(columns) else []
    return bool(expected) and all(map(holds, expected)) and not any(map(holds, others))


def main(kinds):
    for module in (originals, ports):  # A port runs in a worker, which cannot import these.
        cloudpickle.register_pickle_by_value(module)
    groups = {"right": ports.RIGHT, "first": ports.MISTAKES, "later": ports.LATER_MISTAKES}
    known = {*groups, *(case.kind for cases in groups.values() for case in cases)}
    if not known.issuperset(kinds):
        return f"Choose from: {'; '.join(sorted(known))}."
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        fitted = originals.fit_originals(Path(scratch))
        for group, cases in groups.items():
            for case in (each for each in cases if not kinds or {each.kind, group} & set(kinds)):
                row = check(case, fitted[case.original], Path(scratch) / str(len(rows)))
                rows.append({"group": group, "kind": case.kind, **row})
                flags = "" if row["right"] else "WRONG VERDICT "
                flags += "NOT NAMED" if case.cause and not row["named"] else ""
                print(
                    f"{group:6}{case.original:9}{case.kind:31}{row['verdict']:11}{row['cause']} {flags}",
                    flush=True,
                )
    found = pd.DataFrame(rows)
    found["verified"] &= found["named"]
    counts = {"ports": ("kind", "size"), "kinds": ("kind", "nunique"), "right_verdict": ("right", "sum")}
    print(
        found.groupby("group", sort=False).agg(**counts, named=("named", "sum"), verified=("verified", "sum"))
    )
    named = found.loc[found["group"] != "right", "named"]
    return int(not found["right"].all() or named.mean() < REQUIRED)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
