"""Run folders of every format, as their release wrote them. Never make these fixtures again.

NAME.tar.xz holds the store, the manifest and scores.csv; NAME.tables.tar.xz the other tables.
"""

import tarfile
from pathlib import Path

RUNS = Path(__file__).with_name("fixtures") / "runs"
STORED = sorted(
    f"{file.parent.name}/{file.name.partition('.')[0]}" for file in RUNS.glob("*/*.tables.tar.xz")
)


def unpack(name, folder):
    for suffix in ("tar.xz", "tables.tar.xz"):
        with tarfile.open(RUNS / f"{name}.{suffix}") as archive:
            archive.extractall(folder, filter="data")
    return folder
