"""The clinical section of a report, for a comparison and for an external cohort alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from bridge.analysis.clinical.assessment import Assessment, stacked
from bridge.analysis.clinical.curves import FEWEST_ROWS
from bridge.experiment.run import Run
from bridge.report.clinical import tables
from bridge.report.clinical.figures import draw_curves, draw_intervals
from bridge.report.clinical.text import cautions, threshold_rule
from bridge.report.exports import file_stem, write_csv, write_latex
from bridge.report.figures import save_figure

CURVES_SHOWN = 5
CAPTIONS = {
    "roc": "ROC curve. The dotted line is chance.",
    "calibration": "Calibration. On the dotted line, risks are right as stated.",
    "decision": "Decision curve. A model helps where it lies above both defaults.",
}


@dataclass(frozen=True, eq=False)
class Section:
    """What the macros of clinical.html show. Tables come with their captions, figures as data addresses."""

    assessment: Assessment
    measures: list[tuple[pd.DataFrame, str]]
    comparisons: tuple[pd.DataFrame, str] | None
    notes: list[str]
    intervals: str | None
    curves: list[tuple[str, str]]
    about_curves: str


def write_sections(folder: Path, run: Run, assessments: Sequence[Assessment]) -> list[Section]:
    """Write the tables as CSV and LaTeX, and the figures. Returns a section for each assessment."""
    ports = {name: info.port_of is not None for name, info in run.learners.items()}
    for name in ("measures", "by_class", "comparisons", "curves"):
        if len(table := stacked(assessments, name)):
            port = table["learner"].map(lambda learner: ports.get(learner, False))
            write_csv(table.assign(port=port), folder / f"{name}.csv")
    several = len(assessments) > 1
    return [
        _section(folder, run, each, f"-{file_stem(each.truth.name)}-{each.scheme}" if several else "")
        for each in assessments
    ]


def _section(folder: Path, run: Run, assessment: Assessment, suffix: str) -> Section:
    labels = {name: info.label for name, info in run.learners.items()}
    footnotes = tables.footnotes(assessment)
    measures = _measure_tables(run, assessment) if assessment.outputs else {}
    comparisons, intervals = None, None
    if assessment.winner and len(assessment.comparisons):
        caption = (
            f"Each learner against {labels[assessment.winner.learner]} on the same splits, with 95 % "
            "intervals. The p-values, but not the intervals, are adjusted for the number of learners."
        )
        comparisons = tables.comparison_table(assessment, run.learners), caption
        size = (7.5, 0.8 + 0.24 * len(assessment.outputs))
        draw = partial(draw_intervals, assessment=assessment, labels=labels)
        intervals = save_figure(folder, f"auc{suffix}", size, draw)
    for name, (table, caption) in (measures | ({"comparisons": comparisons} if comparisons else {})).items():
        whole = " ".join([f"{assessment.truth.name}, {assessment.scheme}. {caption}", *footnotes])
        write_latex(table, folder / "tables" / f"{name}{suffix}.tex", whole)
    curves, about = _curve_figures(folder, assessment, labels, suffix) if assessment.winner else ([], "")
    notes = [*footnotes, *cautions(assessment, labels)]
    return Section(assessment, list(measures.values()), comparisons, notes, intervals, curves, about)


def _measure_tables(run: Run, assessment: Assessment) -> dict[str, tuple[pd.DataFrame, str]]:
    whole = tables.measure_table(assessment, run.learners)
    of_scores, of_calls = tables.halves(whole)
    first = "Estimates with 95 % intervals. A lower Brier score is better."
    if len(assessment.truth.classes) == 2:
        called = f"Estimates with 95 % intervals. {threshold_rule(run, assessment)}"
        return {"scores": (of_scores, first), "classification": (of_calls, called)}
    means = "AUC and average precision are means over the classes; the Brier score runs from 0 to 2."
    found = {
        "scores": (of_scores, f"{first} {means}"),
        "classification": (of_calls, "Each learner’s own classes, with 95 % intervals."),
    }
    if len(assessment.by_class):
        best = assessment.by_class["learner"].iloc[0]
        caption = f"{run.learners[best].label}: each class against the rest, with 95 % intervals."
        of_scores, of_calls = tables.halves(tables.class_table(assessment, best))
        found |= {"class-scores": (of_scores, caption), "class-classification": (of_calls, caption)}
    return found


def _curve_figures(
    folder: Path, assessment: Assessment, labels: dict[str, str], suffix: str
) -> tuple[list[tuple[str, str]], str]:
    points, truth, order = assessment.curves, assessment.truth, list(assessment.outputs)
    if len(truth.classes) == 2:
        by, shown = "learner", order[:CURVES_SHOWN]
        names = [labels[name] for name in shown]
        about = f"The {CURVES_SHOWN} learners with the highest AUC; curves.csv has all. " * (shown != order)
    else:
        by, shown, names = "class", list(truth.classes), list(truth.classes)
        points = points[points["learner"] == order[0]]
        about = f"{labels[order[0]]}, each class against the rest. "
    figures = []
    for curve, caption in CAPTIONS.items():
        lines = [points[(points["curve"] == curve) & (points[by] == key)] for key in shown]
        if any(map(len, lines)):
            draw = partial(
                draw_curves, curve=curve, lines=lines, labels=names, prevalence=truth.outcome.mean()
            )
            figures.append((save_figure(folder, f"{curve}{suffix}", (3.3, 3.3), draw), caption))
    privacy = (
        f"Each step of a curve covers at least {FEWEST_ROWS} rows, so that no patient can be read from it."
    )
    return figures, about + privacy
