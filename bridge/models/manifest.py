"""What a model file says of its model."""

from dataclasses import dataclass
from typing import Any

from pydantic import NonNegativeInt

from bridge.experiment.run import LearnerInfo
from bridge.learners.learner import ProtocolName
from bridge.models.origin import Origin


@dataclass(frozen=True)
class About:
    """All but the parts. ``FittedModel`` describes the fields that it shows.

    Attributes
    ----------
    schema : dict
        As ``Schema.to_json`` gives it.
    levels : tuple of int
        The number of levels of each coded input, 0 for a number.
    """

    learner: LearnerInfo
    protocol: ProtocolName
    seed: int
    schema: dict[str, Any]
    levels: tuple[NonNegativeInt, ...]
    counts: tuple[NonNegativeInt, ...]
    holds_rows: bool
    checksum: str
    versions: dict[str, str]
    origin: Origin
