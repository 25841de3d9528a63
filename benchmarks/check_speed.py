"""Time the check of 1,000,000 x 20 tables beside pandas.read_csv: python benchmarks/check_speed.py"""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv

from bridge.data.cohort import DataOptions, check

ROWS = 1_000_000


def tables() -> dict[str, dict[str, np.ndarray]]:
    generator = np.random.default_rng(0)
    decimals = {f"x{at}": generator.normal(50, 10, ROWS).round(2) for at in range(19)}
    whole = {f"n{at}": generator.integers(0, (2, 5, 90, 300)[at % 4], ROWS) for at in range(19)}
    words = {f"w{at}": generator.choice(["never", "former", "current"], ROWS) for at in range(4)}
    patient = {"patient": np.char.add("P", generator.integers(0, ROWS // 3, ROWS).astype(str))}
    mixed = patient | words | dict(list(decimals.items())[:9]) | dict(list(whole.items())[:5])
    outcome = {"outcome": generator.integers(0, 2, ROWS)}
    return {
        "decimals": decimals | outcome,
        "whole numbers": whole | outcome,
        "IDs, words and numbers": mixed | outcome,
    }


def main(file: Path) -> None:
    for name, columns in tables().items():
        pyarrow.csv.write_csv(pyarrow.table(columns), file)
        plain = min(timeit.repeat(partial(pd.read_csv, file), number=1, repeat=3))
        for remark in ("", "Exported on 4 January 2027\n"):
            with file.open("a") as text:
                text.write(remark)
            checked = min(timeit.repeat(partial(check, file, DataOptions("outcome")), number=1, repeat=3))
            label = f"{name}, with a remark" if remark else name
            print(f"{label}: {checked:.1f} s, {checked / plain:.1f} times pandas")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "large.csv"))
