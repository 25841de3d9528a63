"""``compare``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bridge.cli.data_options import with_data_options
from bridge.cli.output import conclude, print_table
from bridge.cli.run_options import with_run_options
from bridge.data.options import DataOptions
from bridge.experiment.options import RunOptions

if TYPE_CHECKING:
    from bridge.analysis.clinical.assessment import Assessment
    from bridge.analysis.ranks.ranking import Ranking
    from bridge.experiment.run import Run

commands = typer.Typer()
# With these the table fits 80 columns.
SHORT_HEADINGS = {
    "AUC": "AUC (95 % interval)",
    "Average precision": "AP",
    "Brier score": "Brier",
    "Sensitivity": "Sens",
    "Specificity": "Spec",
    "Balanced accuracy": "Balanced",
}


@commands.command(epilog="Example: clinbridge compare cohort.xlsx --target outcome")
@with_run_options
@with_data_options
def compare(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="CSV, Excel, ARFF, Parquet, SPSS, Stata or SAS.")
    ],
    data: DataOptions,
    options: RunOptions,
    learners: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="See `clinbridge learners`. [default: about ten, by the table's size]"
        ),
    ] = None,
    schemes: Annotated[
        str | None, typer.Option(metavar="A,B", help="Of 10cv, 10ho and 5x2cv. [default: 10cv]")
    ] = None,
    protocol: Annotated[
        str, typer.Option(metavar="sound|paper", help="paper keeps the benchmark study's shortcuts.")
    ] = "sound",
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="P", help="Call a row positive from this probability. [default: the training prevalence]"
        ),
    ] = None,
) -> None:
    """Compare learners on your own tables, and write a report for a clinical journal."""
    from bridge.studies.compare.recipe import compare

    result = compare(
        files,
        learners=learners,
        schemes=schemes,
        protocol=protocol,
        threshold=threshold,
        data=data,
        options=options,
    )
    for assessment in result.assessments:
        print_assessment(result.run, assessment)
    for scheme, ranking in result.rankings.items():
        if ranking.omnibus:
            _print_ranks(result.run, scheme, ranking)
    conclude(result.run, passed=all(assessment.winner for assessment in result.assessments))


def print_assessment(run: "Run", assessment: "Assessment") -> None:
    from bridge.report.clinical.tables import footnotes, measure_table
    from bridge.report.clinical.text import cautions, finding, threshold_rule

    print(f"\n{assessment.truth.name}, {assessment.scheme}\n")
    if assessment.outputs:
        table = measure_table(assessment, run.learners, intervals=False).rename(columns=SHORT_HEADINGS)
        headings = list(table.columns)
        print_table(headings, table.itertuples(index=False), numeric=headings[2:])
        labels = {name: info.label for name, info in run.learners.items()}
        rule = [threshold_rule(run, assessment)] if len(assessment.truth.classes) == 2 else []
        print("", *rule, *footnotes(assessment), *cautions(assessment, labels), "", sep="\n")
    print(*finding(run, assessment), sep="\n")


def _print_ranks(run: "Run", scheme: str, ranking: "Ranking") -> None:
    from bridge.report.ranks.text import rank_table, sentences

    labelled = ranking.renamed({name: info.label for name, info in run.learners.items()})
    table = rank_table(labelled, "AUC")
    print(f"\nAll tables, {scheme}\n")
    print_table(list(table.columns), table.itertuples(index=False), numeric=list(table.columns[1:]))
    print("", *sentences(labelled), sep="\n")
