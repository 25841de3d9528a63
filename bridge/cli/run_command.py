"""``run``."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import bridge
from bridge.cli import benchmark_command, compare_command, crosscheck_command, selection_command
from bridge.cli.model_commands import show_model, show_predictions
from bridge.cli.output import conclude
from bridge.cli.run_options import RunKeywords, with_run_options
from bridge.errors import InputError

commands = typer.Typer()
# Each prints what the kind's own command prints. A kind with no command gets the path of its report.
_SHOW: dict[str, Callable[[Any], None]] = {
    "compare": compare_command.show,
    "benchmark": benchmark_command.show,
    "selection": selection_command.show,
    "crosscheck": crosscheck_command.show,
}


@commands.command(epilog="Example: clinbridge run study.toml --out runs/again")
@with_run_options
def run(
    file: Annotated[
        Path,
        typer.Argument(metavar="STUDY.toml", help="A study file. It can name code to run: trust its author."),
    ],
    options: RunKeywords,
) -> None:
    """Run the job that a study file describes. Options given here win over the file's.

    Every run folder has a study.toml that repeats it, and `clinbridge check --write` starts one.
    """
    study = bridge.read_study(file, **{name: value for name, value in options.items() if value is not None})
    out = dict(study).get("out")
    if study.kind == "fit":
        if out is None:
            raise InputError(
                f'{file} does not say where to save the model. Add out = "risk.model", or give --out.'
            )
        show_model(study.run(), out)
    elif study.kind == "predict":
        if out is None and dict(study)["target"] is None:
            raise InputError(
                f'{file} does not say where to write. Add out = "predictions.csv", or give --out.'
            )
        show_predictions(study.run(), out)
    else:
        _SHOW.get(study.kind, lambda result: conclude(result.run))(study.run())
