"""The selection study's figures."""

import pandas as pd
from matplotlib.figure import Figure

from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.selection.grid import BEST_SINGLE, HINDSIGHT
from bridge.report.figures import INK, MUTED, PALETTE
from bridge.studies.selection.tables import best_pools


def draw_best_pools(figure: Figure, ours: pd.DataFrame, paper: pd.DataFrame) -> None:
    """Figure 3, from one dataset's cells: a panel for each pool that reaches the paper's best accuracy."""
    pools, rows = best_pools(paper), range(len(METHODS))
    panels = figure.subplots(1, len(pools), sharex=True, sharey=True, squeeze=False)[0]
    for panel, pool in zip(panels, pools, strict=True):
        here, published = (
            cells[cells["pool"] == pool].set_index("method")["accuracy"][list(METHODS)]
            for cells in (ours, paper)
        )
        panel.hlines(rows, here, published, color=MUTED, linewidth=0.9)
        marks = panel.plot(published, rows, "o", markersize=6, color=PALETTE[1], markerfacecolor="white")
        marks += panel.plot(here, rows, "o", markersize=4, color=PALETTE[0])
        panel.set(yticks=rows, yticklabels=METHODS, ylim=(len(METHODS) - 0.4, -0.6), xlabel="Accuracy, %")
        panel.set_title(pool, fontsize=9)
        panel.locator_params("x", nbins=3)
        panel.grid(axis="x")
    figure.legend(marks, ["published", "this run"], loc="outside upper right", ncols=2)


def draw_gains(figure: Figure, gains: pd.DataFrame) -> None:
    """A panel for each dataset, with each method's gains over single learners."""
    names = gains["dataset"].unique()
    width = min(3, len(names))
    panels = figure.subplots(-(-len(names) // width), width, sharey=True, squeeze=False).ravel()
    labels = {
        BEST_SINGLE: "over the pool’s best on validation",
        HINDSIGHT: "over the best of five in hindsight",
    }
    for panel, name in zip(panels, names, strict=False):
        panel.axvline(0, color=INK, linewidth=0.8)
        for at, (against, label) in enumerate(labels.items()):
            rows = gains[(gains["dataset"] == name) & (gains["against"] == against)]
            places = [place - 0.16 + 0.32 * at for place in range(len(rows))]
            half_width = rows["high"] - rows["gain"]
            panel.errorbar(
                rows["gain"],
                places,
                xerr=half_width,
                fmt="os"[at],
                ms=3.5,
                lw=1,
                color=PALETTE[at],
                label=label,
            )
        panel.set(
            title=name, yticks=range(len(METHODS)), yticklabels=METHODS, ylim=(len(METHODS) - 0.4, -0.6)
        )
        panel.set_xlabel("Gain in accuracy, points")
        panel.grid(axis="x")
    for spare in panels[len(names) :]:
        spare.remove()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
