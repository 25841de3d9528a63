"""What a model file says of its model."""

from dataclasses import dataclass

from pydantic import NonNegativeInt

from bridge.data.schema import Schema
from bridge.experiment.run import LearnerInfo
from bridge.learners.learner import ProtocolName
from bridge.learners.tuning.record import Tuning
from bridge.models.origin import Origin


@dataclass(frozen=True)
class About:
    """All but the parts. ``FittedModel`` describes the fields that it shows.

    Attributes
    ----------
    levels : tuple of int
        The number of levels of each coded input, 0 for a number.
    """

    learner: LearnerInfo
    protocol: ProtocolName
    seed: int
    schema: Schema
    levels: tuple[NonNegativeInt, ...]
    counts: tuple[NonNegativeInt, ...]
    holds_rows: bool
    checksum: str
    versions: dict[str, str]
    origin: Origin
    tuning: Tuning | None = None
