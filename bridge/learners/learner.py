"""A learner as a row of data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from bridge.engines.records import Accepts, Engine, Options, Spec
from bridge.errors import InputError

ProtocolName = Literal["paper", "sound"]

NUMBERS = Accepts()
NUMBERS_WITH_GAPS = Accepts(missing=True)
COMPLETE_ROWS = Accepts(categories=True)
ANYTHING = Accepts(missing=True, categories=True)


def as_protocol(name: str) -> ProtocolName:
    """Check a protocol's name."""
    if name.lower() not in ("paper", "sound"):
        raise InputError(f"There is no protocol {name!r}. Choose paper or sound.")
    return "paper" if name.lower() == "paper" else "sound"


@dataclass(frozen=True)
class Learner:
    """What a learner is, where it runs, and how each protocol treats it.

    Attributes
    ----------
    options
        Set under both protocols, and over ``sound_options``. For Weka they replace those.
    sound_options, sound_implementation
        What ``sound`` puts in place of a default that is a known trap.
    scaled, learns_missing, flags_as_levels
        Under ``sound`` it gets: standardised inputs; missing values as they are; 0/1 inputs as categories.
    composite, pooled
        It is made of other learners, and gets the table unprepared; those may run on any engine.
    port_of
        The original that it imitates, if it is not itself the original.
    match
        How sure it is that the benchmark study used this implementation; empty for other learners.
    holds_rows
        A fitted model contains training rows.
    cost, growth
        Rough seconds for 500 rows and 30 inputs, and the power of the rows that they grow with.
        They only decide which fits start first.
    pair_bytes
        Memory needed for each pair of training rows, if it grows with their square.
    revision
        Raise it when a change to our code or to this row changes the predictions, so that stored fits
        are made again.
    reusable
        Stored fits may be reused. Not so for a user's Python class, whose code may have changed.
    salt
        Only fits that were stored with the same salt are reused.
    seed_shift
        Gives it other seeds than the other learners get on the same split.
    """

    id: str
    title: str
    family: str
    engine: Engine
    implementation: str
    accepts: Accepts = NUMBERS
    options: Options = field(default_factory=dict)
    sound_options: Options = field(default_factory=dict)
    sound_implementation: str | None = None
    scaled: bool = False
    learns_missing: bool = False
    flags_as_levels: bool = False
    composite: bool = False
    pooled: bool = False
    port_of: str | None = None
    match: str = ""
    holds_rows: bool = False
    cost: float = 0.02
    growth: float = 1.0
    pair_bytes: int = 0
    revision: int = 1
    reusable: bool = True
    salt: str = ""
    seed_shift: int = 0
    pickled: bytes | None = None

    def bytes_needed(self, rows: int) -> float:
        """The part of a fit's memory that grows with the square of the training rows."""
        return self.pair_bytes * float(rows) ** 2

    def require_classes(self, dataset: str, n_classes: int) -> None:
        """Refuse, before any fit, more classes than it takes."""
        if n_classes > 2 and not self.accepts.multiclass:
            raise InputError(
                f"{self.id} takes two classes, and {dataset} has {n_classes}. Choose another learner, "
                "or set one class against the rest with --positive."
            )

    def spec(self, protocol: ProtocolName) -> Spec:
        """What the engine is told under ``protocol``."""
        plain = Spec(self.engine, self.implementation, self.options, self.accepts, pickled=self.pickled)
        if self.composite:
            return replace(plain, missing="keep", composite=True)
        if protocol == "paper":
            return replace(plain, missing="keep" if self.accepts.missing else "drop")
        if self.sound_implementation:
            accepts = replace(self.accepts, probabilities=True)
            plain = replace(plain, implementation=self.sound_implementation, accepts=accepts)
        return replace(
            plain,
            options=merged(self.sound_options, self.options),
            missing="keep" if self.learns_missing else "impute",
            scaled=self.scaled,
            flags_as_levels=self.flags_as_levels,
        )

    def spec_for(self, protocol: ProtocolName, classes: Iterable[object], columns: Iterable[object]) -> Spec:
        """The spec for one table. Only a Python estimator with the user's own settings learns its names."""
        spec = self.spec(protocol)
        if (
            self.engine != "python"
            or self.composite
            or (self.reusable and not self.options and not self.pickled)
        ):
            return spec
        return replace(spec, classes=tuple(map(str, classes)), columns=tuple(map(str, columns)))


def label_of(learner_id: str, port_of: str | None) -> str:
    """The name to show wherever there is no column that marks ports."""
    return f"{learner_id} (port)" if port_of and not learner_id.endswith("-port") else learner_id


def merged(defaults: Options, given: Options) -> Options:
    """``given`` over ``defaults``. A Weka command line is taken whole."""
    if isinstance(defaults, Mapping) and isinstance(given, Mapping):
        return {**defaults, **given}
    return given or defaults
