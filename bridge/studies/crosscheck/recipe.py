"""Check a port against its original: is it the same model, and if not, where does it differ?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from bridge.analysis.measures.metrics import score_table
from bridge.data.dataset import Dataset
from bridge.data.options import DataOptions
from bridge.errors import InputError
from bridge.experiment.folder import publish
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.run import Run
from bridge.experiment.runner import run_experiment
from bridge.learners.learner import ProtocolName, as_protocol
from bridge.report.exports import write_csv, write_fits
from bridge.studies.crosscheck.agreement import LOOKS, MIN_SEEDS, PASSING, Verdict, overall
from bridge.studies.crosscheck.datasets import Holdout, holdout, load_datasets
from bridge.studies.crosscheck.junit import write_junit
from bridge.studies.crosscheck.pairs import Pair, make_pairs
from bridge.studies.crosscheck.report import case_line, pair_title, write_html
from bridge.studies.crosscheck.verdicts import Case, cases_of, summary_table, verdict_table

MAX_SEEDS = 1000
# By the catalogue's cost of a fit, never by the clock, so that a verdict can be repeated: the most seeds
# for an undecided dataset, and the most once another dataset has shown that the pair differs.
SEED_LIMITS = ((0.05, 640, 40), (0.1, 640, 10), (1, 160, 10), (10, 80, 10), (float("inf"), 20, 10))


@dataclass(frozen=True, eq=False)
class Crosscheck:
    """``summary`` has a row for each pair of learners, and ``table`` one for each pair and dataset."""

    run: Run
    summary: pd.DataFrame
    table: pd.DataFrame

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of any pair."""
        return overall(self.summary["verdict"])

    @property
    def passed(self) -> bool:
        return self.verdict in PASSING

    def __bool__(self) -> bool:
        """So that ``assert crosscheck(...)`` cannot pass a port that differs."""
        return self.passed

    def __str__(self) -> str:
        lines = []
        for pair in self.summary.to_dict("records"):
            lines.append(f"{pair_title(pair)}: {pair['verdict']}. {pair['notes']}".strip())
            lines += map(case_line, self.table[self.table["learner"] == pair["learner"]].to_dict("records"))
        return "\n".join(lines)


def crosscheck(
    port: Any = None,
    against: Any = None,
    data: Any = None,
    *,
    target: str | None = None,
    data_options: DataOptions | None = None,
    datasets: str | Iterable[str] | None = None,
    learners: str | Iterable[str] | None = None,
    protocol: str = "paper",
    seeds: int = MIN_SEEDS,
    options: RunOptions | None = None,
) -> Crosscheck:
    """Fit both sides on the same rows over several seeds, and give a verdict and a report.

    Parameters
    ----------
    port, against
        Any two learners: ids, ``mlr:``, ``weka:`` or ``py:`` names, or estimators.
    data
        A file, a data frame or a ``Dataset``, a list of those, or a tuple ``(X, y)``.
    target, data_options
        The outcome column of a file or data frame, and how else to read it.
    datasets
        Public datasets and probes, by name. With no ``data``, the packaged datasets and all probes.
    learners
        In place of ``port`` and ``against``: originals to check against their Python counterparts.
        With none of the three, all are checked.
    seeds
        The seeds that each side starts with. They are doubled on a dataset that is undecided.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> crosscheck(GaussianNB(), "LDA").verdict  # doctest: +SKIP
    'different'
    """
    checked = as_protocol(protocol)
    if not MIN_SEEDS <= seeds <= MAX_SEEDS:
        raise InputError(f"--seeds must be from {MIN_SEEDS} to {MAX_SEEDS}, not {seeds}.")
    reading = data_options or DataOptions()
    pairs = make_pairs(port, against, learners, checked)
    loaded, notes = load_datasets(data, datasets, replace(reading, target=target or reading.target), checked)
    return write_report(_fit_until_decided(pairs, loaded, notes, checked, seeds, options or RunOptions()))


def assert_equivalent(
    port: Any, against: Any, data: Any = None, *, options: RunOptions | None = None, **settings: Any
) -> Crosscheck:
    """Raise ``AssertionError`` unless ``crosscheck`` finds the two identical or equivalent.

    It takes the arguments of ``crosscheck``, and keeps no files unless ``options`` names a folder.
    """
    __tracebackhide__ = True
    options = options or RunOptions(progress=False)
    with TemporaryDirectory() as scratch:
        result = crosscheck(
            port, against, data, options=replace(options, out=options.out or scratch), **settings
        )
    if not result.passed:
        report = f"\nReport: {result.run.folder / 'report.html'}" if options.out else ""
        raise AssertionError(f"{result}{report}")
    return result


def write_report(run: Run) -> Crosscheck:
    """Write the tables, the JUnit file and the report of a finished run."""
    cases = cases_of(run)
    result = Crosscheck(run, summary_table(cases), verdict_table(cases))

    def write(folder: Path) -> None:
        write_fits(run, score_table(run), folder)
        write_csv(result.table, folder / "crosscheck.csv")
        write_csv(result.summary, folder / "summary.csv")
        write_junit(cases, folder / "junit.xml")
        write_html(folder, run, cases, result.summary)

    publish(run, write)
    return result


def _fit_until_decided(
    pairs: Sequence[Pair],
    datasets: Sequence[Dataset],
    notes: list[str],
    protocol: ProtocolName,
    seeds: int,
    options: RunOptions,
) -> Run:
    """Double the seeds wherever the verdict is open. Each seed is a copy of the split with a new number."""
    held = {(pair, data): holdout(data, pair, protocol, options.seed) for pair in pairs for data in datasets}
    counts = {place: seeds for place, rows in held.items() if not rows.skipped}
    if not counts:
        (_, first), rows = next(iter(held.items()))
        raise InputError(f"{first.name} cannot be checked: {rows.skipped and rows.skipped[1]}.")
    settings = {
        "datasets": [dataset.name for dataset in datasets],
        "notes": notes,
        "pairs": [_record(pair, {data.name: held[pair, data] for data in datasets}) for pair in pairs],
    }
    undecided, differing, fitted = list(counts), set(), 0
    for _ in range(LOOKS):
        tasks = [
            Task(data, [replace(held[pair, data].split, number=seed) for seed in range(count)], pair.sides)
            for (pair, data), count in counts.items()
        ]
        run = run_experiment(tasks, study="crosscheck", protocol=protocol, options=options, settings=settings)
        fitted += run.fitted
        cases = cases_of(run)
        latest = {(pair, data): cases[pair.original.id][datasets.index(data)] for pair, data in undecided}
        differing |= {pair for (pair, _), case in latest.items() if case.verdict == "different"}
        undecided = [
            (pair, data)
            for (pair, data), case in latest.items()
            if _wants_seeds(case, pair, seeds, pair in differing)
        ]
        if not undecided:
            break
        counts |= {place: 2 * counts[place] for place in undecided}
    return replace(run, fitted=fitted)


def _wants_seeds(case: Case, pair: Pair, first: int, differs: bool) -> bool:
    if case.status != "ok" or case.verdict != "inconclusive":
        return False
    size = max(1, len(case.port_fits[0].split.train) / 500)
    cost = max(side.cost * size**side.growth for side in pair.sides)
    most, once_different = next(limits for highest, *limits in SEED_LIMITS if cost <= highest)
    limit = max(once_different, 2 * first) if differs else max(most, 4 * first)
    return 2 * len(case.port_fits) <= min(limit, MAX_SEEDS)


def _record(pair: Pair, held: Mapping[str, Holdout]) -> dict[str, Any]:
    return {
        "learner": pair.original.id,
        "port": pair.port.id,
        "learner_is_port": pair.original.port_of is not None,
        "notes": list(pair.notes),
        "known_difference": pair.known_difference,
        "missing": {name: rows.missing for name, rows in held.items() if rows.missing},
        "skipped": {name: list(rows.skipped) for name, rows in held.items() if rows.skipped},
    }
