"""The tables, figures and page of the benchmark study."""

from pathlib import Path

from bridge.analysis.ranks.from_scores import FAILURE_RULE, MISSING_RULE
from bridge.analysis.ranks.ranking import by_scheme, control_table
from bridge.experiment.folder import publish
from bridge.experiment.run import Run
from bridge.report.exports import write_csv, write_fits, write_latex
from bridge.report.figures import save_figure
from bridge.report.page import number, write_page
from bridge.report.ranks.section import rank_section
from bridge.studies.benchmark import figures, text
from bridge.studies.benchmark.result import Benchmark, analyse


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
