"""The benchmark study of Tama and Lim, Mathematics 8(10):1814, 2020."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bridge.analysis.ranks.from_scores import FAILURE_RULE, MISSING_RULE
from bridge.analysis.ranks.ranking import by_scheme, control_table
from bridge.data.public.catalogue import PACKAGED
from bridge.experiment.folder import publish
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.public_data import load_datasets
from bridge.experiment.run import Run
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, resolve_all
from bridge.learners.catalogue.originals import added_originals
from bridge.learners.learner import as_protocol
from bridge.learners.options import split_name
from bridge.prose import listing
from bridge.report.exports import write_csv, write_fits, write_latex
from bridge.report.figures import save_figure
from bridge.report.page import number, write_page
from bridge.report.ranks.section import rank_section
from bridge.resampling.splits import SCHEMES, as_schemes, make_splits
from bridge.studies.benchmark import figures, text
from bridge.studies.benchmark.plan import (
    STUDY,
    Names,
    dataset_names,
    require_verified,
    swaps_of,
)
from bridge.studies.benchmark.result import Benchmark, analyse

DEFAULT_OPTIONS = RunOptions()


def replicate_benchmark(
    *,
    quick: bool = False,
    datasets: Names | None = None,
    learners: str | Iterable[Any] | None = None,
    schemes: Names | None = None,
    protocol: str = "paper",
    ports: Names = (),
    options: RunOptions = DEFAULT_OPTIONS,
) -> Benchmark:
    """Run the study, write its run folder, and set the result beside the published one.

    Parameters
    ----------
    quick
        Unless others are named, use the four packaged datasets and 5x2cv.
    datasets
        Ids, or ``small`` for the 11 small public ones; each must be at hand. By default, all of the
        study's that can be had; the others are named in the output.
    learners, schemes
        By default, the paper's 25 and its three.
    ports
        Learners to swap for their verified Python ports: ``GP``, or ``GP@seizure`` on one dataset.
    """
    protocol = as_protocol(protocol)
    names = list(PACKAGED if quick else STUDY) if datasets is None else dataset_names(datasets)
    schemes = (["5x2cv"] if quick else SCHEMES) if schemes is None else as_schemes(schemes)
    chosen = resolve_all(BENCHMARK_IDS if learners is None else learners)
    swaps = swaps_of(ports, chosen, names)
    loaded, unavailable = load_datasets(names, protocol, required=datasets is not None)
    require_verified(swaps, loaded, protocol)
    if unavailable and options.progress:
        print(
            f"Running without {listing(list(unavailable))}; the result says how to get them.", file=sys.stderr
        )
    tasks = [
        Task(
            data, make_splits(data, schemes, options.seed), [swaps.get((x.id, data.name), x) for x in chosen]
        )
        for data in loaded
    ]
    fitted = dict.fromkeys(learner.id for task in tasks for learner in task.learners)
    settings = {
        "unavailable": unavailable,
        "ports": {port.id: name for (name, dataset), port in swaps.items() if dataset not in unavailable},
        "originals": [name for name in fitted if split_name(name)[0] in added_originals()],
    }
    folder = "benchmark" + "-quick" * quick + "-sound" * (protocol == "sound")
    return write_report(
        run_experiment(
            tasks,
            study="benchmark",
            protocol=protocol,
            options=options,
            settings=settings,
            default_folder=folder,
        )
    )


def write_report(run: Run) -> Benchmark:
    """Write the run folder's tables, figures and report from the stored predictions."""
    result = analyse(run)
    publish(run, lambda folder: _write(result, folder))
    return result


def _write(result: Benchmark, folder: Path) -> None:
    labels, table = result.labels, text.rank_table(result)
    rankings = {scheme: ranking.renamed(labels) for scheme, ranking in result.rankings.items()}
    winners = [labels[name] for name in result.winners.values()]
    write_fits(result.run, result.scores, folder)
    write_csv(result.ranks, folder / "ranks.csv")
    write_csv(result.claims, folder / "claims.csv")
    write_csv(result.tests, folder / "omnibus.csv")
    write_csv(control_table(rankings), folder / "control.csv")
    write_csv(by_scheme(rankings, lambda ranking: ranking.pairs), folder / "pairs.csv")
    write_latex(table, folder / "tables" / "ranks.tex", "Mean ranks, with the published ones in brackets.")
    write_page(
        folder,
        Path(__file__).with_name("report.html"),
        result.run,
        result=result,
        finding=text.finding(result),
        gaps=text.gaps(result),
        departures=text.departures(result),
        rule=f"{FAILURE_RULE} {MISSING_RULE}",
        ranks=table,
        datasets=text.dataset_table(result),
        unequal_rows=text.unequal_rows(result),
        figures=_figures(result, folder),
        sections={scheme: rank_section(ranking, folder, None) for scheme, ranking in rankings.items()},
        winners=[f"{family}, {labels[name]}" for family, name in result.winners.items()],
        winner_sections={
            scheme: rank_section(ranking.among(winners), folder, f"critical_difference_{scheme}")
            for scheme, ranking in rankings.items()
            if len(winners) > 1
        },
    )


def _figures(result: Benchmark, folder: Path) -> dict[str, str]:
    labels = result.labels
    ours, published = result.mean_ranks.rename(index=labels), result.published
    if ours.isna().all(axis=None):
        return {}
    scores = {key: r.scores[list(labels)].rename(columns=labels) for key, r in result.rankings.items()}
    wide, narrow = figures.size_for(len(ours), len(scores)), figures.size_for(len(ours), 1)
    saved = {"auc": save_figure(folder, "auc", wide, lambda figure: figures.box_plots(figure, scores))}
    if len(ours) > 1:
        saved["ranks"] = save_figure(folder, "mean_ranks", narrow, lambda f: figures.mean_ranks(f, ours))
    if len(published.dropna()) > 1:
        agreement = zip(scores, result.tests["spearman"], strict=True)
        titles = [f"{scheme}: Spearman {number(value)}" for scheme, value in agreement]
        saved["published"] = save_figure(
            folder, "published_ranks", wide, lambda f: figures.beside_published(f, ours, published, titles)
        )
    return saved
