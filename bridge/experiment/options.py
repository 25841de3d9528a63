"""The options that every command which runs fits shares."""

from dataclasses import dataclass
from pathlib import Path

from bridge.errors import InputError


@dataclass(frozen=True)
class RunOptions:
    """Where and how fits run. Each field is the command-line option of the same name.

    Parameters
    ----------
    out : str or Path, default=None
        The run folder. Fits that it already holds are reused. By default, a folder under ``runs``.
    seed : int, default=1
        Seeds the splits and the learners. No other field changes a fit's result.
    jobs : int, default=None
        The number of fits at a time. By default, as many as the cores and the memory allow.
    timeout : float, default=3600
        The time limit for one fit, in seconds.
    scheduler : str, default=None
        The address of a Dask scheduler. The data is sent to its workers.
    allow_unencrypted : bool, default=False
        Use a scheduler on another machine without TLS.
    retry_failed : bool, default=False
        Run again the fits that failed or timed out.
    progress : bool, default=True
        Show each table's check and a progress bar on standard error.

    Raises
    ------
    InputError
        If ``jobs`` or ``timeout`` is out of range.

    Examples
    --------
    >>> RunOptions(out="runs/trial", jobs=2).seed
    1
    """

    out: Path | str | None = None
    seed: int = 1
    jobs: int | None = None
    timeout: float = 3600
    scheduler: str | None = None
    allow_unencrypted: bool = False
    retry_failed: bool = False
    progress: bool = True

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be at least 1, not {self.jobs}.")
        if not 0 < self.timeout <= 2e6:
            raise InputError(f"--timeout must be above 0 and at most 2000000 seconds, not {self.timeout:g}.")
