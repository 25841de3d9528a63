"""The files of ranks and rank tests, under the same names in every study."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from bridge.analysis.ranks.ranking import Ranking, bayes_table, control_table, omnibus_table, pair_table
from bridge.report.exports import file_stem, write_csv


def write_rank_tests(
    folder: Path, rankings: Mapping[str, Ranking], omnibus: pd.DataFrame | None = None
) -> None:
    """Write omnibus.csv, control.csv, pairs.csv and, if the rankings have a ``rope``, bayes.csv.

    ``omnibus`` is that table with a study's own columns.
    """
    write_csv(omnibus_table(rankings) if omnibus is None else omnibus, folder / "omnibus.csv")
    write_csv(control_table(rankings), folder / "control.csv")
    write_csv(pair_table(rankings), folder / "pairs.csv")
    if any(ranking.rope is not None for ranking in rankings.values()):
        write_csv(bayes_table(rankings), folder / "bayes.csv")


def for_scheme(stem: str, scheme: str | None) -> str:
    """The name of one scheme's table or diagram. A scheme in a user's table of scores may be any text."""
    return stem if scheme is None else f"{stem}_{file_stem(scheme).replace('.', '_')}"
