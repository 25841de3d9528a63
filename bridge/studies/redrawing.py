"""Draw a run's tables and report again from its stored predictions."""

from pathlib import Path
from typing import Any

from bridge.errors import InputError
from bridge.experiment.folder import open_run
from bridge.studies import registry
from bridge.studies.arguments import suggesting_keywords

# The studies that write run folders, by the kind in their manifests.
STUDIES = {study.stored_as: study for study in registry.STUDIES if study.stored_as}


@suggesting_keywords
def redraw(folder: Path | str, *, rank_by: str | None = None) -> Any:
    """Write a run folder's tables and report again from its stored predictions, with no fitting.

    Parameters
    ----------
    folder : str or Path
        The run folder.
    rank_by : str, default=None
        For a comparison or a benchmark, another measure to rank by than the run's own. The folder's
        study.toml still describes the run as it was made.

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
    if rank_by is None:
        return STUDIES[kind].redraw(run)
    if "rank_by" not in STUDIES[kind].model_fields:
        raise InputError(f"{folder} holds a {kind} run, which ranks no learners. Leave --rank-by out.")
    return STUDIES[kind].redraw(run, rank_by=rank_by)
