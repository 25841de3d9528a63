"""``crosscheck``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import bridge
from bridge.cli.data_options import with_data_options
from bridge.cli.output import conclude, print_table
from bridge.cli.run_options import RunKeywords, with_run_options
from bridge.data.options import DataOptions

if TYPE_CHECKING:
    from bridge.studies.crosscheck.recipe import Crosscheck

commands = typer.Typer()


@commands.command(
    epilog="Example: clinbridge crosscheck --port py:sklearn.naive_bayes.GaussianNB --against NB"
)
@with_run_options
@with_data_options
def crosscheck(
    data: DataOptions,
    options: RunKeywords,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Your tables. [default: the packaged datasets and the probes]"
        ),
    ] = None,
    port: Annotated[
        str | None, typer.Option(metavar="LEARNER", help="The learner to check, such as py:module.Class.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="ID", help="The original to check it against.")
    ] = None,
    learners: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Check these against their Python counterparts. [default: all]"),
    ] = None,
    datasets: Annotated[
        str | None, typer.Option(metavar="A,B", help="Public datasets and probes by name; probes means all.")
    ] = None,
    protocol: Annotated[
        str, typer.Option(metavar="paper|sound", help="With sound, both sides get imputed and coded inputs.")
    ] = "paper",
    seeds: Annotated[int, typer.Option(help="Seeds to start with; undecided datasets get more.")] = 5,
) -> None:
    """Is a port the same model as its original, and if not, where does it differ?

    Exits with 0 only if every verdict is identical or equivalent.
    """
    result = bridge.crosscheck(
        port,
        against,
        files or None,
        data=data,
        datasets=datasets,
        learners=learners,
        protocol=protocol,
        seeds=seeds,
        **options,
    )
    show(result)


def show(result: "Crosscheck") -> None:
    """Print each pair's verdict."""
    from bridge.studies.crosscheck.report import explanation, original_label, speed_words

    if len(result.summary) == 1:
        print(result, end="\n\n")
    print_table(
        ["Original", "Port", "Verdict", "Port's speed", "Why it differs"],
        [
            [
                original_label(row),
                row["port"],
                row["verdict"],
                speed_words(row["speed_ratio"]),
                explanation(row),
            ]
            for row in result.summary.to_dict("records")
        ],
        numeric=["Port's speed"],
    )
    conclude(result.run, result.passed)
