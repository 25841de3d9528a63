"""The report of a cross-check."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bridge.arrays import Floats
from bridge.experiment.run import Run
from bridge.learners.learner import label_of
from bridge.report.exports import file_stem
from bridge.report.figures import MUTED, PALETTE, save_figure
from bridge.report.page import write_page
from bridge.studies.crosscheck import agreement
from bridge.studies.crosscheck.fitted.rows import EQUIVALENT
from bridge.studies.crosscheck.fitted.verdicts import FittedOnTable
from bridge.studies.crosscheck.probes import PROBES
from bridge.studies.crosscheck.settings import settings_of
from bridge.studies.crosscheck.tables import Case, Cases, decisive_case
from bridge.studies.crosscheck.verdicts import NOT_APPLICABLE, PairOnDataset

MOST_POINTS = 400


def original_label(pair: Mapping[Any, Any]) -> str:
    """The original's id, marked if our own port stands in for it."""
    return label_of(str(pair["learner"]), "port" if pair["learner_is_port"] else None)


def pair_title(pair: Mapping[Any, Any]) -> str:
    return f"{pair['port']} against {original_label(pair)}"


def speed_words(ratio: float) -> str:
    """The port's speed, given the original's time over its own.

    >>> speed_words(12.3), speed_words(0.5)
    ('12× faster', '2.0× slower')
    """
    if not ratio > 0:
        return "–"
    times = max(ratio, 1 / ratio)
    return f"{times:.{0 if times >= 10 else 1}f}× {'faster' if ratio >= 1 else 'slower'}"


def explanation(pair: Mapping[Any, Any]) -> str:
    """Why a row of the summary did not pass: the known cause if there is one, else what was measured."""
    if pair["passed"]:
        return ""
    if pair["verdict"] in agreement.PASSING:
        return f"It is not identical on {pair['decided_on']}."
    return str(pair["known_difference"] or f"On {pair['decided_on']}, {pair['reason']}.")


def case_line(row: Mapping[Any, Any]) -> str:
    """A row of crosscheck.csv for a terminal or a failed assertion."""
    verdict = NOT_APPLICABLE if row["status"] == NOT_APPLICABLE else row["verdict"]
    parts = [f"  {row['dataset']}: {verdict}"]
    if verdict not in agreement.PASSING or not row["seeds"]:
        parts.append(row["reason"])
    if verdict == "different" and row["disagreeing_rows"]:
        parts.append(f"see rows {row['disagreeing_rows']}")
    if row["missing_values"]:
        parts.append(f"missing values: {row['missing_values']}")
    return "; ".join(parts) + (f"\n    made-up rows: {row['made_up']}" if row["made_up"] else "")


def write_html(folder: Path, run: Run, cases: Cases, summary: pd.DataFrame) -> None:
    settings = settings_of(run)
    rows = zip(summary.to_dict("records"), cases.items(), strict=True)
    pairs = [_section(folder, f"scatter-{file_stem(key)}", row, listed) for row, (key, listed) in rows]
    counts = Counter(summary["verdict"])
    write_page(
        folder,
        Path(__file__).with_name("report.html"),
        run,
        pairs=pairs,
        counts=[f"{counts[verdict]} {verdict}" for verdict in agreement.VERDICTS if counts[verdict]],
        probes={name: PROBES[name] for name in settings.datasets if name in PROBES},
        notes=settings.notes,
        rules=agreement,
        settings=settings,
        fitted_floor=EQUIVALENT,
        not_applicable=NOT_APPLICABLE,
    )


def _short(name: str) -> str:
    """A learner's name without its engine and package, for a heading or an axis."""
    return re.sub(r"^\w+:(\w+\.)*", "", name)


def _section(folder: Path, figure_name: str, row: Mapping[Any, Any], cases: Sequence[Case]) -> dict[str, Any]:
    measured = [case for case in cases if case.status == "ok" and _has_points(case)]
    shown = decisive_case(measured) if measured else None
    verdicts = {case.dataset: case.verdict for case in cases}
    probes = [name for name in PROBES if verdicts.get(name) == "different"]
    return {
        **row,
        "title": f"{_short(row['port'])} against {_short(original_label(row))}",
        "original": original_label(row),
        "speed": speed_words(row["speed_ratio"]),
        "explanation": explanation(row),
        "cases": cases,
        "record": cases[0].pair,
        "shown": shown,
        "figure": save_figure(folder, figure_name, (9, 3.1), partial(_scatters, shown)) if shown else None,
        "exposing": probes,
        "control": verdicts.get("probe-plain"),
    }


def _has_points(case: Case) -> bool:
    return isinstance(case, PairOnDataset) or bool(case.rows.has_probabilities and case.rows.both.any())


def _points(case: Case) -> tuple[Floats, Floats]:
    """Each side's probabilities by seed, for the rows that disagree most and an even spread of the others."""
    if isinstance(case, FittedOnTable):
        original, port = (side.scores[None, case.rows.both] for side in (case.rows.original, case.rows.port))
    else:
        original, port = case.probabilities
    order = np.argsort(-agreement.row_differences(original, port), kind="stable")
    rows = np.union1d(order[:20], order[:: math.ceil(len(order) / MOST_POINTS)])
    classes = slice(1, None) if original.shape[2] == 2 else slice(None)
    return original[:, rows, classes], port[:, rows, classes]


def _scatters(case: Case, figure: Figure) -> None:
    original, port = _points(case)
    names = _short(case.pair.original_label)[:34], _short(case.pair.port)[:34]
    if isinstance(case, FittedOnTable):
        both, apart = figure.subplots(1, 2, width_ratios=(1, 2))
        _scatter(both, original, port, "Probabilities", *names, PALETTE[0])
        apart.axhline(0, color=MUTED, linewidth=0.6)
        apart.plot(
            original.ravel(), (port - original).ravel(), "o", markersize=3.5, markeredgewidth=0, alpha=0.5
        )
        apart.set(title="The port less the original", xlabel=names[0], xlim=(0, 1))
        return
    one, own, mean = figure.subplots(1, 3)
    _scatter(one, original[0], port[0], "One fit of each", *names, PALETTE[0])
    _scatter(own, original[0], original[1], "The original against itself", names[0], "another seed", MUTED)
    title = f"Mean of {len(port)} seeds"
    _scatter(mean, original.mean(axis=0), port.mean(axis=0), title, *names, PALETTE[0])


def _scatter(axes: Axes, x: Floats, y: Floats, title: str, x_name: str, y_name: str, colour: str) -> None:
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6)
    axes.plot(x.ravel(), y.ravel(), "o", color=colour, markersize=3.5, markeredgewidth=0, alpha=0.5)
    axes.set(
        title=title, xlabel=x_name, ylabel=y_name, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], aspect="equal"
    )
