"""The AUCs with their intervals, and the ROC, calibration and decision curves."""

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
    "calibration": ("Predicted probability", "Observed share"),
    "decision": ("Threshold probability", "Net benefit"),
}
CORNERS: dict[str, Any] = {"roc": "lower right", "calibration": "upper left", "decision": "upper right"}


def short(name: str, most: int = 32) -> str:
    """A name that leaves room for the plot. Its end is kept, since that is where options differ."""
    return name if len(name) <= most else f"{name[: most // 3]}…{name[-(2 * most // 3) :]}"


def draw_intervals(figure: Figure, assessment: Assessment, labels: Mapping[str, str]) -> None:
    """Each learner's AUC and interval, best on top. Those shown to be worse than the best are grey."""
    areas, axes = assessment.auc.dropna(), figure.subplots()
    level = {areas.index[0], *assessment.contenders}
    colours = [PALETTE[0] if name in level else "#98a2b3" for name in areas.index]
    places = np.arange(len(areas))
    axes.hlines(places, areas["low"], areas["high"], colors=colours, linewidth=2)
    axes.scatter(areas["estimate"], places, c=colours, s=28, zorder=3)
    axes.axvline(0.5, color=MUTED, linestyle=":", linewidth=1)
    axes.set_yticks(places, [short(labels[name]) for name in areas.index])
    axes.set(xlabel="AUC", xlim=(min(0.48, areas["low"].min() - 0.02), 1.005), ylim=(len(areas) - 0.4, -0.6))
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
        top = 1.0 if curve == "roc" else min(1.0, 1.1 * float(drawn[["x", "y"]].to_numpy().max()) + 0.01)
        axes.plot([0, top], [0, top], color=MUTED, linestyle=":", linewidth=1)
        axes.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top))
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
