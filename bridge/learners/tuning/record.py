"""What a search found. Run folders and model files store it."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Trial:
    """How one candidate did on the inner splits.

    Attributes
    ----------
    values : dict of str to str
        Each tuned option's value, as written.
    auc : float or None
        The mean over the inner splits, or None if it failed on one.
    error : str
        Why it failed. This may quote a cell, so models do not keep it.
    """

    values: dict[str, str]
    auc: float | None
    error: str = ""

    @property
    def name(self) -> str:
        return ", ".join(f"{option}={value}" for option, value in self.values.items())


@dataclass(frozen=True)
class Tuning:
    """The search that chose a fit's options.

    Attributes
    ----------
    trials : tuple of Trial
        The candidates, in the order of the grid.
    best : int
        The position of the chosen one.
    n_splits : int
        The number of inner splits.
    chosen : dict of str to str
        The chosen value of each tuned option, as written.
    """

    trials: tuple[Trial, ...]
    best: int
    n_splits: int

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tuning":
        return cls(**{**stored, "trials": tuple(Trial(**trial) for trial in stored["trials"])})

    @property
    def chosen(self) -> dict[str, str]:
        return self.trials[self.best].values

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.auc is None]

    def without_errors(self) -> "Tuning":
        return replace(self, trials=tuple(replace(trial, error="") for trial in self.trials))
