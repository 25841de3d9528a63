"""The result of a cross-check, and the files that are drawn from a stored one."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bridge.analysis.measures.metrics import score_table
from bridge.experiment.folder import publish
from bridge.experiment.run import Run
from bridge.experiment.store import open_store
from bridge.report.exports import write_csv, write_fits
from bridge.studies.crosscheck.agreement import Verdict, overall
from bridge.studies.crosscheck.explain import Explanation
from bridge.studies.crosscheck.junit import write_junit
from bridge.studies.crosscheck.markdown import markdown
from bridge.studies.crosscheck.report import case_line, pair_title, write_html
from bridge.studies.crosscheck.settings import settings_of
from bridge.studies.crosscheck.storing import MADE_UP_NOTE
from bridge.studies.crosscheck.tables import cases_of, summary_table, verdict_table


@dataclass(frozen=True, eq=False)
class Crosscheck:
    """The verdicts of a cross-check. It is true only if every pair passed.

    Attributes
    ----------
    run : Run
        The stored predictions, and the ``folder``.
    summary : DataFrame
        A row for each pair, as in summary.csv.
    table : DataFrame
        A row for each pair and dataset, as in crosscheck.csv.
    made_up : DataFrame
        The made-up rows on which fitted sides differ. It holds values, so guard it as you do the data.
    """

    run: Run
    summary: pd.DataFrame
    table: pd.DataFrame
    made_up: pd.DataFrame

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of any pair."""
        return overall(self.summary["verdict"])

    @property
    def passed(self) -> bool:
        """Whether every pair is at least as close as ``require`` asks."""
        return self.verdict in settings_of(self.run).passing

    @property
    def explanations(self) -> list[Explanation]:
        """What ``explain`` found, for each pair that did not pass."""
        return [pair.explanation for pair in settings_of(self.run).pairs if pair.explanation]

    def to_json(self) -> str:
        """What ``--json`` prints: the run's ``verdict``, and the summary's rows with their datasets."""
        settings = settings_of(self.run)
        pairs = [
            row
            | {
                "datasets": _records(self._rows_of(row)),
                "explanation": pair.explanation and asdict(pair.explanation),
            }
            for row, pair in zip(_records(self.summary), settings.pairs, strict=True)
        ]
        whole = {
            "verdict": self.verdict,
            "passed": self.passed,
            "require": settings.require,
            "tolerance": settings.tolerance,
            "pairs": pairs,
            "report": str((self.run.folder / "report.html").absolute()),
        }
        return json.dumps(whole, indent=2, allow_nan=False)

    def __bool__(self) -> bool:
        """So that ``assert crosscheck(...)`` cannot pass a port that differs."""
        return self.passed

    def __str__(self) -> str:
        lines, settings = [], settings_of(self.run)
        for row, pair in zip(self.summary.to_dict("records"), settings.pairs, strict=True):
            short = (
                ", where identical is required"
                if row["verdict"] == "equivalent" and not row["passed"]
                else ""
            )
            lines.append(f"{pair_title(row)}: {row['verdict']}{short}. {row['notes']}".strip())
            lines += map(case_line, self._rows_of(row).to_dict("records"))
            lines += [f"\n{pair.explanation}"] if pair.explanation else []
        return "\n".join(lines)

    def _rows_of(self, pair: dict[Any, Any]) -> pd.DataFrame:
        rows: pd.DataFrame = self.table[
            (self.table["learner"] == pair["learner"]) & (self.table["port"] == pair["port"])
        ]
        return rows


def write_report(run: Run) -> Crosscheck:
    """Write the tables, the JUnit file, the Markdown summary and the report of a finished run."""
    cases, made_up = cases_of(run), pd.DataFrame()
    row_by_row = {found.stored_as for pair in settings_of(run).pairs for found in pair.fitted.values()}
    if row_by_row:
        with open_store(run.folder, writing=False) as store:
            made_up = pd.DataFrame(store.note(MADE_UP_NOTE))
    result = Crosscheck(run, summary_table(cases), verdict_table(cases), made_up)

    def write(folder: Path) -> None:
        _write_predictions(run, row_by_row, folder)
        if len(made_up):
            write_csv(made_up, folder / "predictions" / "made-up-rows.csv")
        write_csv(result.table, folder / "crosscheck.csv")
        write_csv(result.summary, folder / "summary.csv")
        (folder / "summary.md").write_text(markdown(cases), encoding="utf-8")
        write_junit(cases, folder / "junit.xml")
        write_html(folder, run, cases, result.summary)

    publish(run, write)
    return result


def _write_predictions(run: Run, row_by_row: set[str], folder: Path) -> None:
    """A comparison row by row has no outcome, and so no scores."""
    scores = score_table(run)
    scores.loc[scores["dataset"].isin(row_by_row), ["auc", "accuracy"]] = float("nan")
    scores.loc[scores["dataset"].isin(row_by_row) & (scores["status"] == "ok"), "message"] = ""
    write_fits(run, scores, folder)


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
