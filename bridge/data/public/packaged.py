"""Data frames that installed packages ship, read without starting R."""

import re
import zlib
from pathlib import Path
from typing import Any

import pandas as pd


def packaged_frame(package: str, name: str, r_library: Path) -> pd.DataFrame:
    """The data frame ``name`` of an R package, or scikit-learn's breast cancer table."""
    if package == "scikit-learn":
        from sklearn.datasets import load_breast_cancer

        return pd.DataFrame(load_breast_cancer(as_frame=True).frame)

    import rdata

    # Installed packages keep data in a lazy-load database: an index, and records compressed one by one.
    folder = r_library / package / "data"
    index = rdata.read_rds(folder / "Rdata.rdx")
    database = (folder / "Rdata.rdb").read_bytes()

    def record(start: int, length: int) -> bytes:
        return zlib.decompress(database[start + 4 : start + length])

    def converted(serialised: bytes) -> Any:
        return rdata.conversion.convert(rdata.parser.parse_data(serialised, extension=".rds"))

    stored = record(*index["variables"][name])
    # An mlr task keeps its rows in an environment, which is a record of its own.
    if environment := re.search(rb"env::\d+", stored):
        frame = converted(record(*index["references"][environment[0].decode()]))["bindings"]["data"]
    else:
        frame = converted(stored)
    return pd.DataFrame(frame).rename(columns=str).reset_index(drop=True)
