"""The selection study's page and LaTeX tables."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from bridge.analysis.ranks.verdicts import DRAWS
from bridge.experiment.run import Run
from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.selection.grid import BASELINES
from bridge.report.exports import write_latex
from bridge.report.figures import save_figure
from bridge.report.page import number, write_page
from bridge.report.ranks.verdicts import VERDICT_RULE, chance
from bridge.studies.selection.figures import draw_best_pools, draw_gains
from bridge.studies.selection.findings import against_paper, against_single
from bridge.studies.selection.settings import settings_of
from bridge.studies.selection.tables import best_pools

Tables = Mapping[str, pd.DataFrame]


def write_html(folder: Path, run: Run, tables: Tables, paper: pd.DataFrame) -> None:
    """``tables`` are those of ``SelectionResult``, and ``paper`` is the published Tables A1 to A6."""
    means, gains, size = tables["means"], tables["gains"], (10, 2.8 * -(-len(run.datasets) // 3))
    cells = pd.concat([tables["selection"], tables["baselines"]])
    write_page(
        folder,
        Path(__file__).with_name("report.html"),
        run,
        settings=settings_of(run),
        methods=METHODS,
        baselines=BASELINES,
        answer=against_single(gains),
        agreement=against_paper(means, tables["claims"]),
        chance=chance,
        draws=DRAWS,
        verdict_rule=VERDICT_RULE,
        figure=save_figure(folder, "gains", size, lambda figure: draw_gains(figure, gains)),
        best_pools=_best_pool_figures(folder, tables["selection"], paper),
        rows={name: table.to_dict("records") for name, table in tables.items()},
        means=means.set_index(["dataset", "method"]).to_dict("index"),
        gains=gains.set_index(["dataset", "against", "method"]).to_dict("index"),
        tests=tables["method_tests"].set_index(["dataset", "against", "method"]).to_dict("index"),
        cells=cells.set_index(["dataset", "pool_id", "method"]).to_dict("index"),
        paper=paper.set_index(["dataset", "pool_id", "method"]).to_dict("index"),
        pools=dict(zip(paper["pool_id"], paper["pool"], strict=True)),
        static=_static(tables),
        ties=_ties(means),
        cases=_cases(tables["cases"]),
        noise=_noise(tables["repeats"]),
    )
    caption = "Mean accuracy in per cent over the 25 pools (SD over pools)."
    write_latex(_with_sd(means, "dataset"), folder / "tables" / "means.tex", caption)
    for name, of_dataset in tables["selection"].groupby("dataset"):
        caption = f"Accuracy in per cent on {name} (SD over folds)."
        write_latex(_with_sd(of_dataset, "pool"), folder / "tables" / f"accuracy-{name}.tex", caption)


def _wide(table: pd.DataFrame, index: str, columns: str, values: str = "accuracy") -> pd.DataFrame:
    """Pivot, keeping the order in which rows and columns first appear."""
    wide = table.pivot(index=index, columns=columns, values=values)
    return wide.reindex(index=table[index].unique(), columns=table[columns].unique())


def _shown(table: pd.DataFrame, digits: int = 2) -> pd.DataFrame:
    return table.map(lambda value: number(value, digits)).reset_index().rename(columns={"dataset": "Dataset"})


def _with_sd(table: pd.DataFrame, index: str) -> pd.DataFrame:
    pairs = zip(table["accuracy"], table["sd"], strict=True)
    text = table.assign(text=[f"{number(accuracy, 2)} ({number(sd, 2)})" for accuracy, sd in pairs])
    return _wide(text, index, "method", "text")[list(METHODS)].reset_index()


def _static(tables: Tables) -> pd.DataFrame:
    means, alone = (
        _wide(tables["means"], "dataset", "method"),
        _wide(tables["learners"], "dataset", "learner"),
    )
    methods = means[list(METHODS)]
    span = {"Worst method": methods.min(axis=1), "Best method": methods.max(axis=1)}
    return _shown(pd.DataFrame(span).join(means[list(BASELINES)].rename(columns=str.capitalize)).join(alone))


def _ties(means: pd.DataFrame) -> pd.DataFrame:
    wide = _wide(means, "dataset", "method")
    columns = {
        "OLA": wide["OLA"],
        "OLA by a vote of the tied": wide["OLA-vote"] - wide["OLA"],
        "LCA": wide["LCA"],
        "LCA by a vote of the tied": wide["LCA-vote"] - wide["LCA"],
        "LCA as precision": wide["LCA-precision"] - wide["LCA"],
    }
    return _shown(pd.DataFrame(columns))


def _cases(cases: pd.DataFrame) -> pd.DataFrame:
    names = {
        "case_1": "Case 1: none left",
        "case_2": "Case 2: one left",
        "case_3": "Case 3: several left",
        "region_size": "Mean rows in a region",
    }
    return _shown(
        cases.groupby("dataset", sort=False)[list(names)].mean(skipna=False).rename(columns=names), 1
    )


def _noise(repeats: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each measure, its mean and SD over the repeats."""
    titles = {
        "accuracy": "Accuracy",
        "over_ola": "Gain over OLA",
        "over_best_single": "Gain over the best single learner",
    }
    grouped = repeats.groupby(["dataset", "method"], sort=False)
    summaries = {
        title: pd.DataFrame(
            {"accuracy": grouped[measure].mean(skipna=False), "sd": grouped[measure].std(skipna=False)}
        )
        for measure, title in titles.items()
    }
    return {
        title: _with_sd(summary.reset_index(), "dataset").rename(columns={"dataset": "Dataset"})
        for title, summary in summaries.items()
    }


def _best_pool_figures(folder: Path, ours: pd.DataFrame, paper: pd.DataFrame) -> dict[str, str]:
    """Figure 3, for each dataset on which several of the paper's pools tie for the best accuracy."""
    figures = {}
    for name in ours["dataset"].unique():
        here, published = (cells[cells["dataset"] == name] for cells in (ours, paper))
        if len(best_pools(published)) > 1:
            draw = partial(draw_best_pools, ours=here, paper=published)
            figures[name] = save_figure(folder, f"best_pools_{name}", (10, 2.9), draw)
    return figures
