"""What a cross-check keeps in its manifest."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from bridge.experiment.run import Run
from bridge.learners.learner import label_of


@dataclass(frozen=True)
class PairRecord:
    """One pair of learners, as it was checked.

    Attributes
    ----------
    learner, port : str
        The ids of the original and of the learner that is checked against it.
    learner_is_port : bool
        One of our own ports stands in for the original.
    notes : list of str
        What was changed to make the two comparable.
    known_difference : str
        Why this counterpart is known to differ, if it is.
    missing : dict
        By dataset, what became of its missing values.
    skipped : dict
        By dataset, the status and the reason if it could not be checked.
    fit_ids : tuple of str, default=None
        The ids under which the two sides' fits are stored, if another pair has taken their own.
    """

    learner: str
    port: str
    learner_is_port: bool
    notes: list[str]
    known_difference: str
    missing: dict[str, str]
    skipped: dict[str, tuple[str, str]]
    fit_ids: tuple[str, str] | None = None

    @property
    def original_label(self) -> str:
        return label_of(self.learner, "port" if self.learner_is_port else None)

    @property
    def title(self) -> str:
        return f"{self.port} against {self.original_label}"


@dataclass(frozen=True)
class CrosscheckSettings:
    """The datasets' names, the notes on how they were read, and the pairs."""

    datasets: list[str]
    notes: list[str]
    pairs: list[PairRecord]


SETTINGS = TypeAdapter(CrosscheckSettings)


def settings_of(run: Run) -> CrosscheckSettings:
    return SETTINGS.validate_python(run.manifest["settings"])
