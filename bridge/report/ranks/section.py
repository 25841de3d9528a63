"""The rank section of a report: what the ``rank_section`` macro of ranks.html shows."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bridge.analysis.ranks.ranking import Ranking
from bridge.report.ranks.critical_difference import save_diagram
from bridge.report.ranks.text import posterior_caption, posterior_table, rank_table, sentences, table_caption


@dataclass(frozen=True, eq=False)
class RankSection:
    """``diagram`` is a data address, or empty if there is none."""

    ranking: Ranking
    sentences: list[str]
    table: pd.DataFrame
    caption: str
    diagram: str

    @property
    def posterior(self) -> pd.DataFrame:
        return posterior_table(self.ranking)

    @property
    def posterior_caption(self) -> str:
        return posterior_caption(self.ranking)


def rank_section(ranking: Ranking, folder: Path, figure: str | None) -> RankSection:
    """Words, a table and, if ``figure`` names one, a critical-difference diagram in ``folder``.

    Pass ``ranking.renamed(labels)``, so that ports are marked.
    """
    diagram = save_diagram(ranking, folder, figure) if figure and ranking.omnibus else ""
    return RankSection(ranking, sentences(ranking), rank_table(ranking), table_caption(ranking), diagram)
