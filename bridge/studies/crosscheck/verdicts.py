"""The verdicts of a cross-check, from its stored predictions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bridge.arrays import Floats
from bridge.experiment.run import Fit, Result, Run
from bridge.studies.crosscheck.agreement import (
    FLOORS,
    PASSING,
    TOLERANCE,
    Agreement,
    Verdict,
    measure_agreement,
    overall,
    row_differences,
)
from bridge.studies.crosscheck.settings import PairRecord, settings_of

NOT_APPLICABLE = "not applicable"
LISTED_ROWS = 5
_FINDINGS = {
    "probability": "probabilities differ by {between:.4f} on average, where {allowed:.4f} is allowed",
    "worst_row": "the worst row differs by {between:.4f}, where {allowed:.4f} is allowed",
    "auc": "AUC differs by {between:.4f}, where {allowed:.4f} is allowed",
    "reverse": "the port varies less with the seed than the original does: it lies {between:.4f} from "
    "the original and {within:.4f} from itself",
}


@dataclass(frozen=True, eq=False)
class PairOnDataset:
    """One pair of learners on one dataset.

    Attributes
    ----------
    pair
        The pair's entry in the run's settings.
    n_datasets
        The number of datasets in the run, among which the error rate is divided.
    original_fits, port_fits
        One for each seed, all on the same rows. There are none if the dataset was skipped.
    """

    run: Run
    pair: PairRecord
    dataset: str
    n_datasets: int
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
        return measure_agreement(*self.probabilities, outcome, self.n_datasets)

    @property
    def verdict(self) -> Verdict:
        if self.agreement:
            return self.agreement.verdict
        statuses = {fit.result.status for fit in self.port_fits}
        return "different" if statuses == {"failed"} and not _failed(self.original_fits) else "inconclusive"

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
            return "; ".join(
                f"{fits[0].learner} gave no result in {len(failed)} of {len(fits)} fits: {failed[0].message}"
                for fits in (self.original_fits, self.port_fits)
                if (failed := _failed(fits))
            )
        measures = self.agreement.measures
        if self.verdict == "identical":
            return f"no probability differs by more than {TOLERANCE:g}"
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
        worst = np.argsort(-differences, kind="stable")[:LISTED_ROWS]
        test = self.original_fits[0].split.test
        return [
            int(row)
            for row in self.run.datasets[self.dataset].rows[test[worst[differences[worst] > TOLERANCE]]]
        ]


def cases_of(run: Run) -> dict[str, list[PairOnDataset]]:
    """For each pair, by the id of its original's fits, its cases in the order of the datasets."""
    fits = defaultdict(list)
    for fit in run.fits:
        fits[fit.dataset, fit.learner].append(fit)
    settings, cases = settings_of(run), {}
    for pair in settings.pairs:
        original, port = pair.fit_ids or (pair.learner, pair.port)
        cases[original] = [
            PairOnDataset(
                run=run,
                pair=pair,
                dataset=name,
                n_datasets=len(settings.datasets),
                original_fits=fits[name, original],
                port_fits=fits[name, port],
            )
            for name in settings.datasets
        ]
    return cases


def pair_verdict(cases: Sequence[PairOnDataset]) -> Verdict:
    """The worst verdict on any dataset that the original can run."""
    return overall(case.verdict for case in cases if case.status != NOT_APPLICABLE)


def decisive_case(cases: Sequence[PairOnDataset]) -> PairOnDataset:
    """Of the cases with the pair's verdict, the one that lies furthest out."""
    verdict = pair_verdict(cases)
    like = [case for case in cases if case.verdict == verdict and case.status != NOT_APPLICABLE]
    return max(like or cases, key=lambda case: np.nan_to_num(case.excess, nan=-1))


def verdict_table(cases: Mapping[str, Sequence[PairOnDataset]]) -> pd.DataFrame:
    """One row per pair and dataset, as in crosscheck.csv."""
    return pd.DataFrame([_case_row(case) for listed in cases.values() for case in listed])


def summary_table(cases: Mapping[str, Sequence[PairOnDataset]]) -> pd.DataFrame:
    """One row per pair, as in summary.csv."""
    return pd.DataFrame([_pair_row(listed) for listed in cases.values()])


def _failed(fits: Sequence[Fit]) -> list[Result]:
    return [fit.result for fit in fits if fit.result.status != "ok"]


def _stacked(fits: Sequence[Fit]) -> Floats:
    return np.stack([fit.result.test.probabilities for fit in fits if fit.result.test])


def _speed_ratio(cases: Sequence[PairOnDataset]) -> float:
    """The original's CPU time over the port's. Medians leave out a runtime's warming up."""
    original, port = (
        sum(float(np.median([fit.result.cpu_seconds for fit in fits])) for fits in side)
        for side in (
            [case.original_fits for case in cases if case.status == "ok"],
            [case.port_fits for case in cases if case.status == "ok"],
        )
    )
    return original / port if port else np.nan


def _case_row(case: PairOnDataset) -> dict[str, Any]:
    measures = case.agreement.measures if case.agreement else {}
    return {
        "dataset": case.dataset,
        "learner": case.pair.learner,
        "port": case.pair.port,
        "verdict": case.verdict,
        "status": case.status,
        "seeds": len(case.port_fits),
        "n_test": len(case.port_fits[0].split.test) if case.port_fits else 0,
        "largest_gap": case.agreement.largest_difference if case.agreement else np.nan,
        **{
            f"{name}_{part}": getattr(measures[name], part) if measures else np.nan
            for name in FLOORS
            for part in ("between", "within", "allowed", "low", "high")
        },
        "speed_ratio": _speed_ratio([case]),
        "disagreeing_rows": " ".join(map(str, case.disagreeing_rows)),
        "reason": case.reason,
        "missing_values": case.pair.missing.get(case.dataset, ""),
        "learner_is_port": case.pair.learner_is_port,
    }


def _pair_row(cases: Sequence[PairOnDataset]) -> dict[str, Any]:
    decisive, verdict = decisive_case(cases), pair_verdict(cases)
    pair = decisive.pair
    # A known difference must not stand in for the news that a fit failed.
    measured_apart = verdict not in PASSING and decisive.status == "ok"
    return {
        "learner": pair.learner,
        "port": pair.port,
        "verdict": verdict,
        "differs_on": ", ".join(case.dataset for case in cases if case.verdict == "different"),
        "not_applicable": ", ".join(case.dataset for case in cases if case.status == NOT_APPLICABLE),
        "decided_on": decisive.dataset,
        "reason": decisive.reason,
        "known_difference": pair.known_difference if measured_apart else "",
        "speed_ratio": _speed_ratio(cases),
        "notes": " ".join(pair.notes),
        "learner_is_port": pair.learner_is_port,
    }
