"""How well one seed's verdicts on the selection paper's claims foretell the other seeds.

    clinbridge replicate selection --datasets cleveland,wbc --repeats 8 --out runs/seeds
    python benchmarks/selection_verdicts.py runs/seeds

Each repeat is judged as if it were the whole run. Nothing is fitted.
"""

import sys
from dataclasses import fields, replace

import pandas as pd

from bridge.experiment.folder import open_run
from bridge.studies.selection.claims import claims
from bridge.studies.selection.design import published
from bridge.studies.selection.outcomes import replay
from bridge.studies.selection.tables import accuracy_cells, other_seeds


def main(folder: str) -> None:
    run, tables = open_run(folder), []
    for name in run.datasets:
        whole, paper = replay(run, name), published("accuracy").query("dataset == @name")
        arrays = [field.name for field in fields(whole) if field.name != "dataset"]
        for repeat in range(len(whole.hits)):
            one = replace(whole, **{array: getattr(whole, array)[[repeat]] for array in arrays})
            tables.append(claims(name, accuracy_cells(one), paper, other_seeds(one)).assign(dataset=name))
    table = pd.concat(tables).astype({"holds_here": float})
    by_claim = table.groupby(["dataset", "claim"], sort=False)
    print(by_claim.agg(holds=("holds_here", "mean"), probability=("probability", "mean")).to_string())
    print(pd.crosstab([table["dataset"], table["claim"]], table["verdict"]).to_string())


if __name__ == "__main__":
    main(sys.argv[1])
