"""Why a selector gave a row its label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.learners.selection.competence import Competence
from bridge.learners.selection.methods import POOL_ORDER, cases, choose


@dataclass(frozen=True, eq=False)
class Explanation:
    """One row's choice. It holds no input values.

    Attributes
    ----------
    rule
        The first rule that left one candidate, or ``"pool order"`` if none did.
    case
        1, 2 or 3 if removal left no learner, one or several. None for methods that remove none.
    removed
        The learners that the method removed for misclassifying a neighbour.
    neighbours
        The region, nearest first: ``row`` (a position in ``X``, or in ``X_val`` if that was given),
        ``distance``, ``truth``, and each learner's label.
    learners
        For each learner: its ``prediction``, its ``local_accuracy``, and the rule that it ``lost_on``.
    """

    prediction: Any
    learner: str
    rule: str
    case: int | None
    removed: tuple[str, ...]
    neighbours: pd.DataFrame
    learners: pd.DataFrame

    def __str__(self) -> str:
        removal = f" Removed: {', '.join(self.removed) or 'none'} (case {self.case})." if self.case else ""
        if self.case == 1:
            removal = " Every learner errs there, so all stayed candidates (case 1)."
        return (
            f"Predicted {self.prediction} by {self.learner}, chosen on {self.rule}. "
            f"Rows in the region: {len(self.neighbours)}.{removal}"
        )


@dataclass(frozen=True, eq=False)
class Explainer:
    """What a fitted selector's codes stand for, and its validation rows' positions and coordinates."""

    method: str
    names: Sequence[str]
    classes: Any
    rows: Ints
    coordinates: Floats

    def explain(self, competence: Competence, points: Floats) -> list[Explanation]:
        assert competence.predicted is not None
        names, pool = np.array(self.names), range(len(self.names))
        choice = choose(self.method, competence, pool)
        lost_on = np.array([*choice.rules, POOL_ORDER], dtype=object)[np.sum(choice.remaining, axis=0).T]
        lost_on[np.arange(len(points)), choice.learner] = None
        removes = "removal" in choice.rules
        decisions = zip(choice.learner, choice.deciding_rule, cases(competence, pool), strict=True)
        return [
            Explanation(
                self.classes[competence.predicted[row, chosen]],
                self.names[chosen],
                str(rule),
                int(case) if removes else None,
                tuple(names[~competence.survives[row]].tolist()) if removes else (),
                self._neighbours(competence, row, points[row]),
                pd.DataFrame(
                    {
                        "prediction": self.classes[competence.predicted[row]],
                        "local_accuracy": competence.local_accuracy[row],
                        "lost_on": lost_on[row],
                    },
                    index=pd.Index(names, name="learner"),
                ),
            )
            for row, (chosen, rule, case) in enumerate(decisions)
        ]

    def _neighbours(self, competence: Competence, row: int, point: Floats) -> pd.DataFrame:
        regions, record = competence.regions, competence.record
        members = regions.members[regions.starts[row] : regions.starts[row + 1]]
        columns = {
            "row": self.rows[members],
            "distance": np.linalg.norm(self.coordinates[members] - point, axis=1),
            "truth": self.classes[record.truth[members]],
            **dict(zip(self.names, self.classes[record.labels[members].T], strict=True)),
        }
        return pd.DataFrame(columns).sort_values("distance", kind="stable", ignore_index=True)
