"""What a run of the selection study keeps in its manifest."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from bridge.experiment.run import Run


@dataclass(frozen=True)
class SelectionSettings:
    """The settings of one run.

    Attributes
    ----------
    repeats : int
        The number of cross-validations.
    cap : int or None
        The most rows in a region.
    unavailable : dict
        The datasets that could not be had, each with the way to get it.
    regions : dict
        For each dataset, the packed regions of each split.
    weka_folds : bool, default=False
        The folds are Weka's own.
    """

    repeats: int
    cap: int | None
    unavailable: dict[str, str]
    regions: dict[str, list[str]]
    weka_folds: bool = False


def settings_of(run: Run) -> SelectionSettings:
    return TypeAdapter(SelectionSettings).validate_python(run.manifest["settings"])
