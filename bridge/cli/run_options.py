"""The options of every command that runs fits, declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from bridge.experiment.options import RunOptions

Command = Callable[..., None]
# Fields of ``RunOptions`` by name. One that was not given is None, so that a study file's value stays.
RunKeywords = dict[str, Any]


def option_group(name: str, build: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of ``build``, and their result as ``name``."""
    shared = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_group(**given: Any) -> None:
            built = build(**{option: given.pop(option) for option in shared})
            command(**given, **{name: built})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        listed = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
        with_group.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
        with_group.__annotations__ = {p.name: p.annotation for p in listed}
        return with_group

    return decorate


def _run_options(
    out: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="The run folder; an earlier one is resumed. [default: under runs/]"),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help=f"Seeds the splits and the learners. [default: {RunOptions.seed}]")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(help="Fits at a time. [default: as cores and memory allow]")
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help=f"The time limit for one fit. [default: {RunOptions.timeout}]"),
    ] = None,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Run again the fits that failed or timed out.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the data and fits to this Dask scheduler.")
    ] = None,
    allow_unencrypted: Annotated[
        bool, typer.Option("--allow-unencrypted", help="Use a scheduler on another machine without TLS.")
    ] = False,
) -> RunKeywords:
    return {
        "out": out,
        "seed": seed,
        "jobs": jobs,
        "timeout": timeout,
        "retry_failed": retry_failed or None,
        "scheduler": scheduler,
        "allow_unencrypted": allow_unencrypted or None,
    }


with_run_options = option_group("options", _run_options)
RANK_BY_HELP = "Rank by any measure of measures.csv, such as brier, log_loss or mcc."
RankBy = Annotated[str, typer.Option(metavar="MEASURE", help=RANK_BY_HELP)]
SCHEMES_HELP = "Kcv (10cv), RxKcv (5x2cv, 10x10cv) or 10ho."
