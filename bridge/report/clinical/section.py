"""The clinical section of a report, for a comparison and for an external cohort alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from bridge.analysis.clinical.assessment import Assessment, stacked
from bridge.analysis.clinical.curves import FEWEST_ROWS
from bridge.analysis.measures.measure import Measure
from bridge.experiment.run import Run
from bridge.prose import listing
from bridge.report.clinical import tables
from bridge.report.clinical.figures import draw_curves, draw_intervals
from bridge.report.clinical.text import cautions, class_means, threshold_rule
from bridge.report.exports import file_stem, write_csv, write_latex
from bridge.report.figures import save_figure

CURVES_SHOWN = 5
MEASURES_ACROSS = 4
CAPTIONS = {
    "roc": "ROC curve. The dotted line is chance.",
    "calibration": "Calibration. On the dotted line, risks are right as stated.",
    "decision": "Decision curve. A model helps where it lies above both defaults.",
}


@dataclass(frozen=True, eq=False, kw_only=True)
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
        _section(
            folder, run, each, f"-{file_stem(each.outcomes.name)}-{file_stem(each.scheme)}" if several else ""
        )
        for each in assessments
    ]


def _section(folder: Path, run: Run, assessment: Assessment, suffix: str) -> Section:
    labels, footnotes = run.labels, tables.footnotes(assessment)
    measures = _measure_tables(assessment, labels) if assessment.outputs else {}
    if by_split := tables.split_table(assessment, labels):
        measures["splits"] = by_split
    comparisons, intervals = None, None
    if assessment.winner and len(assessment.comparisons):
        caption = (
            f"Each learner against {labels[assessment.winner.learner]} on the same test rows, with 95 % "
            "confidence intervals. Only the p-values are adjusted for the number of learners."
        )
        comparisons = tables.comparison_table(assessment, labels), caption
        size = (7.5, 0.8 + 0.24 * len(assessment.outputs))
        draw = partial(draw_intervals, assessment=assessment, labels=labels)
        intervals = save_figure(folder, f"{assessment.rank_by.name}{suffix}", size, draw)
    for name, (table, caption) in (measures | ({"comparisons": comparisons} if comparisons else {})).items():
        whole = " ".join([f"{assessment.outcomes.name}, {assessment.scheme}. {caption}", *footnotes])
        write_latex(table, folder / "tables" / f"{name}{suffix}.tex", whole)
    has_curves = assessment.auc["estimate"].notna().any()
    curves, about = _curve_figures(folder, assessment, labels, suffix) if has_curves else ([], "")
    return Section(
        assessment=assessment,
        measures=list(measures.values()),
        comparisons=comparisons,
        notes=[*footnotes, *cautions(assessment, labels)],
        intervals=intervals,
        curves=curves,
        about_curves=about,
    )


def _measure_tables(assessment: Assessment, labels: dict[str, str]) -> dict[str, tuple[pd.DataFrame, str]]:
    found = {
        name: (tables.measure_table(assessment, labels, measures), _caption(assessment, measures))
        for name, measures in _page_wide(tables.measures_in(assessment.measures))
    }
    if len(assessment.by_class):
        best = assessment.by_class["learner"].iloc[0]
        caption = f"{labels[best]}: each class against the rest, with 95 % confidence intervals."
        for name, measures in _page_wide(tables.measures_in(assessment.by_class)):
            found[f"class-{name}"] = tables.class_table(assessment, best, measures), caption
    return found


def _page_wide(measures: Sequence[Measure]) -> Iterator[tuple[str, list[Measure]]]:
    """Named sets of measures that fit a page: those of the scores, then those of the classes called."""
    for name, of_calls in (("scores", False), ("classification", True)):
        chosen = [measure for measure in measures if (measure.needs == "calls") == of_calls]
        for part, start in enumerate(range(0, len(chosen), MEASURES_ACROSS), start=1):
            yield name if part == 1 else f"{name}-part{part}", chosen[start : start + MEASURES_ACROSS]


def _caption(assessment: Assessment, measures: Sequence[Measure]) -> str:
    sentences, two_classes = (
        ["Estimates with 95 % confidence intervals."],
        len(assessment.outcomes.classes) == 2,
    )
    if losses := [measure.label for measure in measures if not measure.higher_is_better]:
        sentences.append(f"Lower is better for the {listing(losses)}.")
    if measures[0].needs == "calls":
        sentences.append(threshold_rule(assessment) if two_classes else "The classes are each learner’s own.")
    if not two_classes:
        sentences += class_means(measures)
        sentences += [
            f"The {measure.label} runs from {bounds[0]:g} to {bounds[1]:g}."
            for measure in measures
            if (bounds := measure.multiclass_bounds)
        ]
    return " ".join(sentences)


def _curve_figures(
    folder: Path, assessment: Assessment, labels: dict[str, str], suffix: str
) -> tuple[list[tuple[str, str]], str]:
    points, outcomes, order = assessment.curves, assessment.outcomes, list(assessment.outputs)
    if len(outcomes.classes) == 2:
        by, shown = "learner", order[:CURVES_SHOWN]
        names = [labels[name] for name in shown]
        about = "" if shown == order else f"The {CURVES_SHOWN} best learners; curves.csv has all. "
    else:
        by, shown, names = "class", list(outcomes.classes), list(outcomes.classes)
        points = points[points["learner"] == order[0]]
        about = f"{labels[order[0]]}, each class against the rest. "
    figures, prevalence = [], assessment.test_counts[1] / sum(assessment.test_counts)
    for curve, caption in CAPTIONS.items():
        lines = [points[(points["curve"] == curve) & (points[by] == key)] for key in shown]
        if any(map(len, lines)):
            draw = partial(draw_curves, curve=curve, lines=lines, labels=names, prevalence=prevalence)
            figures.append((save_figure(folder, f"{curve}{suffix}", (3.3, 3.3), draw), caption))
    privacy = (
        f"Each step of a curve covers at least {FEWEST_ROWS} rows, so that no patient can be read from it."
    )
    if assessment.n_splits > 1:
        about += "The curves pool the splits, so the area under a ROC curve can differ from the AUC. "
    return figures, about + privacy
