"""Data frames that installed packages ship."""

import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

# One line for each column. Hexadecimal keeps every bit of a number.
_PRINT_COLUMNS = r"""
given <- commandArgs(trailingOnly = TRUE)
found <- get(data(list = given[[2]], package = given[[1]], lib.loc = given[[3]]))
frame <- if (is.data.frame(found)) found else found$env$data
for (name in names(frame)) {
  column <- frame[[name]]
  cells <- if (is.numeric(column)) sprintf("%a", as.double(column)) else as.character(column)
  cells[is.na(column)] <- ""
  writeLines(paste(c(name, is.numeric(column), cells), collapse = "\t"))
}
"""


def packaged_frame(package: str, name: str, r_library: Path) -> pd.DataFrame:
    """The data frame or mlr task ``name`` of an R package, or scikit-learn's breast cancer table."""
    if package == "scikit-learn":
        from sklearn.datasets import load_breast_cancer

        return pd.DataFrame(load_breast_cancer(as_frame=True).frame)

    columns: dict[str, pd.Series] = {}
    for line in _printed_by_r(package, name, r_library).splitlines():
        title, numeric, *cells = line.split("\t")
        if numeric == "TRUE":
            columns[title] = pd.Series([float.fromhex(cell) if cell else np.nan for cell in cells])
        else:
            columns[title] = pd.Series([cell or None for cell in cells], dtype="str")
    return pd.DataFrame(columns)


@cache
def _printed_by_r(package: str, name: str, r_library: Path) -> str:
    # R's own library lies in its home folder, beside its programs.
    rscript = r_library.parent / "bin" / "Rscript"
    return subprocess.run(
        [rscript, "--vanilla", "--default-packages=utils", "-", package, name, r_library],
        input=_PRINT_COLUMNS,
        env={key: value for key, value in os.environ.items() if not key.startswith("R_")},
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
