"""Draw a run's tables and report again from its stored predictions."""

from importlib import import_module
from pathlib import Path
from typing import Any

from bridge.errors import InputError
from bridge.experiment.folder import open_run

STUDIES = ("benchmark", "selection", "compare", "crosscheck", "validation")


def redraw(folder: Path | str) -> Any:
    """Rewrite the folder's files with no fitting. Returns what the study that made the run returns."""
    run = open_run(folder)
    study = run.manifest["study"]
    if study not in STUDIES:
        raise InputError(f"{folder} holds a run of the kind {study!r}, which this clinbridge cannot draw.")
    return import_module(f"bridge.studies.{study}.recipe").write_report(run)
