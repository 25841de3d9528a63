"""What a cross-check keeps in its manifest."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from bridge.experiment.run import Run
from bridge.learners.learner import label_of
from bridge.studies.crosscheck.agreement import PASSING, TOLERANCE, Verdict
from bridge.studies.crosscheck.explain.explanation import Explanation

Requirement = Literal["identical", "equivalent"]


@dataclass(frozen=True)
class MadeUpFinding:
    """The made-up rows of one column and kind that count, or those that do not.

    Attributes
    ----------
    level : str
        The level's name, if the kind is a level and the name may be shared.
    n_differing : int
        The rows that differ in probability or label, or that only one side answers.
    n_crashed : int
        Of the rows that only the original answers, those for which the port raised an error.
    largest : float
        The largest difference in probability.
    """

    column: str
    kind: str
    level: str
    counts: bool
    n_rows: int
    n_differing: int
    n_only_original: int
    n_only_port: int
    n_crashed: int
    largest: float


@dataclass(frozen=True)
class FittedRecord:
    """What a run keeps of two fitted sides on one table, beside their predictions.

    Attributes
    ----------
    stored_as : str
        The table's name among the run's datasets. Each pair has its own, since each has its own classes.
    compares_labels : bool
        False if the port has no labels of its own.
    spread : float
        If the original was fitted here and varies with its seed, the largest mean difference in probability
        between two of its fits.
    """

    stored_as: str
    compares_labels: bool
    made_up: list[MadeUpFinding]
    spread: float = 0.0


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
    datasets : list of str, default=None
        Those that it was checked on, if not all.
    conditions : dict
        By dataset, what was put in front of the port. The verdict holds only with that.
    fitted : dict
        By table, the record of a comparison row by row. It is empty for a pair of algorithms.
    explanation : Explanation, default=None
        What ``explain`` found.
    """

    learner: str
    port: str
    learner_is_port: bool
    notes: list[str]
    known_difference: str
    missing: dict[str, str]
    skipped: dict[str, tuple[str, str]]
    fit_ids: tuple[str, str] | None = None
    datasets: list[str] | None = None
    conditions: dict[str, str] = field(default_factory=dict)
    fitted: dict[str, FittedRecord] = field(default_factory=dict)
    explanation: Explanation | None = None

    @property
    def ids(self) -> tuple[str, str]:
        return self.fit_ids or (self.learner, self.port)

    @property
    def original_label(self) -> str:
        return label_of(self.learner, "port" if self.learner_is_port else None)

    @property
    def title(self) -> str:
        return f"{self.port} against {self.original_label}"


@dataclass(frozen=True)
class CrosscheckSettings:
    """The datasets' names, the notes on how they were read, the pairs, and what they are held to.

    A run keeps the ``rules`` that it was made under. Under 1, labels do not count, and a port that always
    crashes is ``different``.
    """

    datasets: list[str]
    notes: list[str]
    pairs: list[PairRecord]
    rules: int = 1
    require: Requirement = "equivalent"
    tolerance: float | None = None

    @property
    def passing(self) -> tuple[Verdict, ...]:
        return PASSING[: PASSING.index(self.require) + 1]

    @property
    def identical_within(self) -> float:
        return TOLERANCE if self.tolerance is None else self.tolerance


RULES = 2
SETTINGS = TypeAdapter(CrosscheckSettings)


def settings_of(run: Run) -> CrosscheckSettings:
    return SETTINGS.validate_python(run.manifest["settings"])
