"""The learners' scores with their intervals, and the ROC, calibration and decision curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bridge.analysis.clinical.assessment import Assessment
from bridge.report.figures import INK, MUTED, PALETTE

AXES = {
    "roc": ("1 − specificity", "Sensitivity"),
    "calibration": ("Predicted probability", "Observed proportion"),
    "decision": ("Threshold probability", "Net benefit"),
}
CORNERS: dict[str, Any] = {"roc": "lower right", "calibration": "upper left", "decision": "upper right"}


def short(name: str, most: int = 32) -> str:
    """A name that leaves room for the plot. Its end is kept, since that is where options differ."""
    return name if len(name) <= most else f"{name[: most // 3]}…{name[-(2 * most // 3) :]}"


def draw_intervals(figure: Figure, assessment: Assessment, labels: Mapping[str, str]) -> None:
    """Each learner's score and interval, the best first. Those shown to be worse than the best are grey."""
    measure, axes = assessment.rank_by, figure.subplots()
    scores = assessment.estimates(measure).dropna()
    level = {scores.index[0], *assessment.contenders}
    colours = [PALETTE[0] if name in level else "#98a2b3" for name in scores.index]
    places = np.arange(len(scores))
    axes.hlines(places, scores["low"], scores["high"], colors=colours, linewidth=2)
    axes.scatter(scores["estimate"], places, c=colours, s=28, zorder=3)
    if assessment.no_skill is not None:
        axes.axvline(assessment.no_skill, color=MUTED, linestyle=":", linewidth=1)
    axes.set_yticks(places, [short(labels[name]) for name in scores.index])
    title = measure.heading if measure.higher_is_better else f"{measure.heading} (lower is better)"
    axes.set(xlabel=title, ylim=(len(scores) - 0.4, -0.6))
    axes.grid(axis="x")


def draw_curves(
    figure: Figure, curve: str, lines: list[pd.DataFrame], labels: list[str], prevalence: float
) -> None:
    """A line for each table of ``x`` and ``y`` that has points. It has one colour in all the figures."""
    axes = figure.subplots()
    handles, names = [], []
    for place, (points, label) in enumerate(zip(lines, labels, strict=True)):
        if len(points):
            handles += axes.plot(
                points["x"],
                points["y"],
                color=PALETTE[place % len(PALETTE)],
                linestyle=("-", "--", ":")[place // len(PALETTE) % 3],
                linewidth=1.3,
                marker="o" if curve == "calibration" else "",
                markersize=3,
                zorder=3 + 1 / (place + 1),
            )
            names.append(short(label, 24))
    drawn = pd.concat(lines)
    if curve == "decision":
        handles += _treat_all_or_none(axes, float(drawn["x"].max()), prevalence)
        names += ["Treat all", "Treat none"]
    else:
        limit = 1.0 if curve == "roc" else min(1.0, 1.1 * float(drawn[["x", "y"]].to_numpy().max()) + 0.01)
        axes.plot([0, limit], [0, limit], color=MUTED, linestyle=":", linewidth=1)
        axes.set(xlim=(-0.02 * limit, 1.02 * limit), ylim=(-0.02 * limit, 1.02 * limit))
    axes.set(xlabel=AXES[curve][0], ylabel=AXES[curve][1])
    axes.grid()
    axes.legend(handles, names, loc=CORNERS[curve], fontsize=7.5, labelspacing=0.3, handlelength=1.5)


def _treat_all_or_none(axes: Axes, reach: float, prevalence: float) -> list[Line2D]:
    thresholds = np.linspace(0, reach, 50)
    benefit = prevalence - (1 - prevalence) * thresholds / (1 - thresholds)
    axes.set(xlim=(0, max(reach, 0.01)), ylim=(-0.15 * prevalence, 1.35 * prevalence))
    return [
        *axes.plot(thresholds, benefit, color=MUTED, linestyle="--", linewidth=1),
        axes.axhline(0, color=INK, linewidth=0.8),
    ]
