"""Ask two fitted models for the same rows, real and made up."""

import time
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.studies.crosscheck.fitted.classes import AlignedModel, Alignment, Answers
from bridge.studies.crosscheck.fitted.made_up import BEYOND, COMBINED, MISSING, WITHIN, made_up_rows
from bridge.studies.crosscheck.fitted.rows import EQUIVALENT, RowComparison
from bridge.studies.crosscheck.settings import MadeUpFinding

# A made-up row lies further out than the real ones, so rounding in a coefficient moves it further.
MADE_UP_FACTOR = 5
# A combination also breaks the correlations under which such errors cancel.
COMBINED_FACTOR = 100
MOST_LISTED = 1000


@dataclass(frozen=True, eq=False)
class FittedComparison:
    """What two fitted sides answered.

    Attributes
    ----------
    real : RowComparison
        For the table's rows.
    seconds : tuple of float
        The time that each side took for those.
    findings : list of MadeUpFinding
        The made-up rows by column and kind. They hold no value but the names of levels.
    differing : DataFrame
        The made-up rows that differ, as a real row's number, a column and its new value. It is private.
    counting : DataFrame or None
        The made-up rows that count, whole.
    """

    real: RowComparison
    seconds: tuple[float, float]
    findings: list[MadeUpFinding] = field(default_factory=list)
    differing: pd.DataFrame = field(default_factory=pd.DataFrame)
    counting: pd.DataFrame | None = None


def compare_fitted(sides: Alignment, table: pd.DataFrame, tolerance: float | None = None) -> FittedComparison:
    """Compare the real rows and, if both sides can predict new rows, made-up ones."""
    original, first = _timed(sides.original, table, [])
    port, second = _timed(sides.port, table, [original.answered.astype(int)])
    real = RowComparison(original, port, sides.port.has_own_labels)
    if not (sides.original.can_predict_new_rows and sides.port.can_predict_new_rows and real.both.any()):
        return FittedComparison(real, (first, second))
    rows = made_up_rows(sides, table, real)
    groupings = rows.groupings
    compared = RowComparison(
        sides.original.answers(rows.table, groupings, made_up=True),
        sides.port.answers(rows.table, groupings, made_up=True),
        real.compares_labels,
    )
    judged = _judged(rows.about, compared, table, _allowed(rows.about, real, tolerance))
    return FittedComparison(
        real=real,
        seconds=(first, second),
        findings=_findings(judged),
        differing=_listed(judged),
        counting=rows.table[judged["counts"].to_numpy()],
    )


def _timed(model: AlignedModel, table: pd.DataFrame, groupings: list[Ints]) -> tuple[Answers, float]:
    start = time.perf_counter()
    answers = model.answers(table, [*groupings, *model.missing_patterns(table)])
    return answers, time.perf_counter() - start


def _allowed(about: pd.DataFrame, real: RowComparison, tolerance: float | None) -> Floats | float:
    largest = float(real.differences.max())
    if tolerance is not None:
        return tolerance
    factors = np.where(about["kind"] == COMBINED, COMBINED_FACTOR, MADE_UP_FACTOR)
    return np.maximum(EQUIVALENT, factors * largest) if largest <= EQUIVALENT else EQUIVALENT


def _judged(
    about: pd.DataFrame, compared: RowComparison, table: pd.DataFrame, allowed: Floats | float
) -> pd.DataFrame:
    """A row counts if the data could hold it and the original answers it.

    A port may refuse what lies outside the table's experience, since nobody is misled by that.
    """
    original, port = compared.original, compared.port
    missing = about["kind"] == MISSING
    complete = [name for name in about["column"][missing].unique() if not table[name].hasnans]
    unseen = about["kind"].isin((BEYOND, WITHIN, COMBINED)) | (missing & about["column"].isin(complete))
    return about.assign(
        counts=about["possible"] & original.answered & (port.answered | ~unseen),
        difference=compared.differences,
        differs=(compared.differences > allowed) | compared.wrong_labels | compared.one_sided,
        only_original=original.answered & ~port.answered,
        only_port=port.answered & ~original.answered,
        crashed=port.crashed & original.answered,
        p_original=original.scores[:, -1],
        p_port=port.scores[:, -1],
    )


def _findings(judged: pd.DataFrame) -> list[MadeUpFinding]:
    totals = (
        judged.astype({"column": str})
        .groupby(["column", "kind", "level", "counts"], sort=False)
        .agg(
            n_rows=("differs", "size"),
            n_differing=("differs", "sum"),
            n_only_original=("only_original", "sum"),
            n_only_port=("only_port", "sum"),
            n_crashed=("crashed", "sum"),
            largest=("difference", "max"),
        )
    )
    return [MadeUpFinding(**row) for row in totals.reset_index().to_dict("records")]  # type: ignore[arg-type]


def _listed(judged: pd.DataFrame) -> pd.DataFrame:
    differing = judged[judged["differs"]].sort_values(["counts", "difference"], ascending=False)
    columns = ["base", "column", "value", "kind", "counts", "p_original", "p_port"]
    return differing[columns].rename(columns={"base": "row"}).head(MOST_LISTED)
