"""``compare``."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.clinical_output import print_assessment, print_ranks
from bridge.cli.data_options import with_data_options
from bridge.cli.output import conclude
from bridge.cli.run_options import with_run_options
from bridge.data.options import DataOptions
from bridge.experiment.options import RunOptions

commands = typer.Typer()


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
            print_ranks(result.run, scheme, ranking)
    conclude(result.run, passed=all(assessment.winner for assessment in result.assessments))
