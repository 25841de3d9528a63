"""``check``."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.data_options import with_data_options
from bridge.data.options import DataOptions

commands = typer.Typer()


@commands.command(epilog="Example: clinbridge check cohort.xlsx --target outcome")
@with_data_options
def check(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV, Excel, ARFF, Parquet, SPSS, Stata or SAS.")
    ],
    data: DataOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Show how a table would be read, and list its questions. Exits with 2 if it has any."""
    from rich.console import Console

    from bridge.data.cohort import check, render_check

    result = check(file, data)
    if as_json:
        print(json.dumps(result.to_json(), indent=2, ensure_ascii=False))
    else:
        Console().print(render_check(result))
        print(*(f"\nQuestion {number}: {text}" for number, text in enumerate(result.questions, 1)), sep="\n")
    if result.questions:
        raise typer.Exit(2)
