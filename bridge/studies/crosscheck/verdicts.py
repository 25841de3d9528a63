"""The verdict on two algorithms, from their stored predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.experiment.run import Fit, Result, Run
from bridge.studies.crosscheck.agreement import (
    FLOORS,
    TOLERANCE,
    Agreement,
    Verdict,
    label_agreement,
    measure_agreement,
    row_differences,
)
from bridge.studies.crosscheck.settings import CrosscheckSettings, PairRecord

NOT_APPLICABLE = "not applicable"
LISTED_ROWS = 5
_FINDINGS = {
    "probability": "probabilities differ by {between:.4f} on average, where {allowed:.4f} is allowed",
    "worst_row": "the worst row differs by {between:.4f}, where {allowed:.4f} is allowed",
    "auc": "AUC differs by {between:.4f}, where {allowed:.4f} is allowed",
    "reverse": "the port varies less with the seed than the original does: it lies {between:.4f} from "
    "the original and {within:.4f} from itself",
    "labels": "labels differ in {between:.1%} of the rows without the probabilities accounting for it",
}


@dataclass(frozen=True, eq=False)
class PairOnDataset:
    """One pair of learners on one dataset.

    Attributes
    ----------
    pair
        The pair's entry in the run's settings.
    original_fits, port_fits
        One for each seed, all on the same rows. There are none if the dataset was skipped.
    """

    run: Run
    settings: CrosscheckSettings
    pair: PairRecord
    dataset: str
    original_fits: Sequence[Fit]
    port_fits: Sequence[Fit]

    @cached_property
    def status(self) -> str:
        """``ok``, ``failed``, or why the dataset was skipped."""
        if not self.original_fits:
            return self.pair.skipped[self.dataset][0]
        return "failed" if _failed(self.original_fits) or _failed(self.port_fits) else "ok"

    @property
    def probabilities(self) -> tuple[Floats, Floats]:
        """The original's and the port's, each of shape (seeds, test rows, classes)."""
        return _stacked(self.original_fits), _stacked(self.port_fits)

    @cached_property
    def agreement(self) -> Agreement | None:
        if self.status != "ok":
            return None
        outcome = self.run.datasets[self.dataset].outcome[self.original_fits[0].split.test]
        return measure_agreement(
            *self.probabilities,
            outcome,
            len(self.pair.datasets or self.settings.datasets),
            labels=_labels([*self.original_fits, *self.port_fits]) if self.settings.rules > 1 else None,
            tolerance=self.settings.identical_within,
        )

    @property
    def verdict(self) -> Verdict:
        if self.agreement:
            return self.agreement.verdict
        statuses = {fit.result.status for fit in self.port_fits}
        if _failed(self.original_fits) or "failed" not in statuses:
            return "inconclusive"
        if self.settings.rules > 1:
            return "error"
        return "different" if statuses == {"failed"} else "inconclusive"

    @property
    def excess(self) -> float:
        """The largest distance as a multiple of its allowance; NaN without predictions."""
        measures = self.agreement.measures.values() if self.agreement else []
        return max((measure.between / measure.allowed for measure in measures), default=np.nan)

    @property
    def reason(self) -> str:
        if not self.original_fits:
            return self.pair.skipped[self.dataset][1]
        if not self.agreement:
            return why_failed(self.original_fits, self.port_fits)
        measures = self.agreement.measures
        if self.verdict == "identical":
            return f"no probability differs by more than {self.settings.identical_within:g}"
        if self.verdict == "equivalent":
            return "every distance is within its allowance"
        if self.verdict == "different":
            name = next(name for name, measure in measures.items() if measure.differs)
        else:
            name = max(measures, key=lambda name: measures[name].high / measures[name].allowed)
        finding = _FINDINGS[name].format(**vars(measures[name]))
        if self.verdict == "inconclusive" and name == "reverse":
            finding = "the port may vary less with the seed than the original does"
        if measures["reverse"].within <= TOLERANCE < measures["probability"].within:
            finding += "; the port gave one answer for every seed, and the original did not"
        return (
            finding if self.verdict == "different" else f"{len(self.port_fits)} seeds cannot tell: {finding}"
        )

    @property
    def disagreeing_rows(self) -> list[int]:
        """The numbers in their file of the test rows that disagree most, the worst first."""
        if self.status != "ok":
            return []
        differences = row_differences(*self.probabilities)
        if (
            self.agreement
            and "labels" in self.agreement.measures
            and self.agreement.measures["labels"].differs
        ):
            differences += (_labels(self.original_fits) != _labels(self.port_fits)).mean(axis=0)
        rows = self.run.datasets[self.dataset].rows[self.original_fits[0].split.test]
        return worst_rows(rows, differences, self.settings.identical_within)

    @property
    def figures(self) -> dict[str, Any]:
        """Its numbers in crosscheck.csv."""
        found: dict[str, Any] = {
            "seeds": len(self.port_fits),
            "n_test": len(self.port_fits[0].split.test) if self.port_fits else 0,
        }
        if not self.agreement:
            return found
        return found | {
            "largest_gap": self.agreement.largest_difference,
            "label_agreement": label_agreement(_labels(self.original_fits), _labels(self.port_fits)),
            **{
                f"{name}_{part}": value
                for name in FLOORS
                for part, value in vars(self.agreement.measures[name]).items()
            },
        }


def worst_rows(rows: Ints, differences: Floats, tolerance: float) -> list[int]:
    """The first few of ``rows`` by their difference, of those above the tolerance."""
    worst = np.argsort(-differences, kind="stable")[:LISTED_ROWS]
    return [int(row) for row in rows[worst[differences[worst] > tolerance]]]


def why_failed(*sides: Sequence[Fit]) -> str:
    """For each side with a failed fit, how many failed and the first cause, in words that may be shared."""
    return "; ".join(
        f"{fits[0].learner} gave no result in {len(failed)} of {len(fits)} fits: {failed[0].message}"
        if len(fits) > 1
        else f"{fits[0].learner} gave no result: {failed[0].message}"
        for fits in sides
        if (failed := _failed(fits))
    )


def _failed(fits: Sequence[Fit]) -> list[Result]:
    return [fit.result for fit in fits if fit.result.status != "ok"]


def _stacked(fits: Sequence[Fit]) -> Floats:
    return np.stack([fit.result.test.probabilities for fit in fits if fit.result.test])


def _labels(fits: Sequence[Fit]) -> Ints:
    return np.stack([fit.result.test.labels for fit in fits if fit.result.test])
