"""Print the table of counterparts for docs/crosscheck.md from finished cross-check runs.

    python benchmarks/counterpart_table.py runs/crosscheck runs/crosscheck-uci

A pair's verdict is its worst on any dataset of any of the runs.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bridge import InputError, open_run
from bridge.studies.crosscheck.report import explanation, original_label, speed_words
from bridge.studies.crosscheck.tables import Case, cases_of, summary_table

HEADINGS = ("Original", "Counterpart", "Verdict", "Why it differs", "Counterpart's speed")


def markdown_table(folders: Sequence[Path]) -> str:
    pooled: defaultdict[str, list[Case]] = defaultdict(list)
    for run in map(open_run, folders):
        if run.manifest["study"] != "crosscheck":
            raise InputError(f"{run.folder} holds a {run.manifest['study']} run, not a cross-check.")
        for original, cases in cases_of(run).items():
            pooled[f"{original} {cases[0].pair.port}"] += cases
    rows = [HEADINGS, ("---",) * len(HEADINGS)]
    for row, cases in zip(summary_table(pooled).to_dict("records"), pooled.values(), strict=True):
        port = cases[0].run.learners.get(row["port"])
        kind = f" (`{port.implementation.removeprefix('bridge.learners.')}`)" if port else ""
        speed = speed_words(row["speed_ratio"])
        rows.append((original_label(row), row["port"] + kind, row["verdict"], explanation(row), speed))
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="RUN")
    try:
        print(markdown_table(parser.parse_args().folders))
    except InputError as error:
        parser.error(str(error))
