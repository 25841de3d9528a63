"""Draw a run's tables and report again from its stored predictions."""

from pathlib import Path
from typing import Any

from bridge.errors import InputError
from bridge.experiment.folder import open_run
from bridge.studies.registry import STUDIES as KINDS

# The studies that write run folders, by the kind in their manifests.
STUDIES = {study.stored_as: study for study in KINDS if study.stored_as}


def redraw(folder: Path | str) -> Any:
    """Write a run folder's tables and report again from its stored predictions, with no fitting.

    Parameters
    ----------
    folder : str or Path
        The run folder.

    Returns
    -------
    Comparison, Benchmark, SelectionResult, Crosscheck or Validation
        The result of the study that made the run.

    Raises
    ------
    InputError
        If the folder holds no finished run.
    StorageError
        If the files cannot be written.

    Examples
    --------
    >>> import bridge
    >>> bridge.redraw("runs/benchmark").ranks  # doctest: +SKIP
    """
    run = open_run(folder)
    kind = run.manifest["study"]
    if kind not in STUDIES:
        raise InputError(f"{folder} holds a run of the kind {kind!r}, which this clinbridge cannot draw.")
    return STUDIES[kind].redraw(run)
