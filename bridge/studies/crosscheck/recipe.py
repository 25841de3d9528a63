"""Check a port against its original: is it the same model, and if not, where does it differ?"""

import uuid
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import BeforeValidator, field_validator, model_validator

from bridge.analysis.measures.metrics import score_table
from bridge.data.dataset import Dataset
from bridge.data.options import DataOptions
from bridge.data.public.catalogue import PACKAGED
from bridge.errors import InputError
from bridge.experiment.folder import publish
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.run import Run
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.counterparts import COUNTERPARTS
from bridge.learners.learner import ProtocolName
from bridge.report.exports import write_csv, write_fits
from bridge.scratch import Scratch
from bridge.studies.arguments import with_keywords_of
from bridge.studies.crosscheck.agreement import LOOKS, MIN_SEEDS, PASSING, Verdict, overall
from bridge.studies.crosscheck.datasets import Holdout, holdout, named_datasets
from bridge.studies.crosscheck.junit import write_junit
from bridge.studies.crosscheck.pairs import Pair, make_pairs
from bridge.studies.crosscheck.report import case_line, pair_title, write_html
from bridge.studies.crosscheck.settings import SETTINGS, CrosscheckSettings, PairRecord
from bridge.studies.crosscheck.verdicts import PairOnDataset, cases_of, summary_table, verdict_table
from bridge.studies.keys import Keys, NameOrObject, Names, Protocol, as_items
from bridge.studies.study import RunKeys, Study
from bridge.studies.tables import ReadingKeys, Tables, TablesLike, load_tables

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
            own = (self.table["learner"] == pair["learner"]) & (self.table["port"] == pair["port"])
            lines += map(case_line, self.table[own].to_dict("records"))
        return "\n".join(lines)


class NamedPair(Keys):
    """An entry of ``pairs``: the learner to check, and its original."""

    port: NameOrObject
    against: NameOrObject

    @model_validator(mode="before")
    @classmethod
    def _from_two(cls, value: Any) -> Any:
        is_two = isinstance(value, list | tuple) and len(value) == 2
        return {"port": value[0], "against": value[1]} if is_two else value


class CrosscheckStudy(Study[Crosscheck], RunKeys, ReadingKeys):
    """The arguments of ``crosscheck``."""

    kind = stored_as = "crosscheck"

    tables: Tables = ()
    datasets: Names | None = None
    port: NameOrObject | None = None
    against: NameOrObject | None = None
    learners: Names | None = None
    pairs: Annotated[tuple[NamedPair, ...], BeforeValidator(as_items)] | None = None
    protocol: Protocol = "paper"
    seeds: int = MIN_SEEDS

    @staticmethod
    def redraw(run: Run) -> Crosscheck:
        return write_report(run)

    @field_validator("seeds")
    @classmethod
    def _within_limits(cls, seeds: int) -> int:
        if not MIN_SEEDS <= seeds <= MAX_SEEDS:
            raise InputError(f"--seeds must be from {MIN_SEEDS} to {MAX_SEEDS}, not {seeds}.")
        return seeds

    @model_validator(mode="after")
    def _one_way_to_name_pairs(self) -> Self:
        if (self.port is None) != (self.against is None):
            raise InputError("--port and --against go together: the learner to check, and its original.")
        if self.port is not None and self.learners is not None:
            raise InputError("Give either --learners, to check their counterparts, or --port and --against.")
        if self.port is not None and self.pairs is not None:
            raise InputError("Give either pairs, or one port and against. Make that one an entry of pairs.")
        if () in (self.learners, self.pairs):
            raise InputError("No learner is named. Leave learners and pairs out to check all counterparts.")
        return self

    def _run(self) -> Crosscheck:
        named = [(pair.port, pair.against) for pair in self.pairs or ()]
        named += [] if self.port is None else [(self.port, self.against)]
        every = tuple(row.id.removesuffix("-py") for row in COUNTERPARTS)
        originals = self.learners or (() if named else every)
        pairs = make_pairs(named, originals, self.protocol)
        tables = load_tables(self.tables, self)
        usual = () if tables else (*PACKAGED, "probes")
        public = named_datasets(usual if self.datasets is None else self.datasets, self.protocol)
        if not (tables or public):
            raise InputError(
                "No dataset is named. Leave the data out to use the packaged datasets and probes."
            )
        run = _fit_until_decided(
            pairs,
            [*(dataset for dataset, _ in tables), *public],
            notes=[f"{dataset.name}: {note}" for dataset, check in tables if check for note in check.notes],
            protocol=self.protocol,
            seeds=self.seeds,
            options=self.options,
            study_file=self.repeating(learners=originals, datasets=tuple(dataset.name for dataset in public)),
        )
        return write_report(run)


@with_keywords_of(DataOptions, RunOptions)
def crosscheck(
    port: Any = None,
    against: Any = None,
    sources: TablesLike | None = None,
    *,
    target: str | None = None,
    datasets: str | Iterable[str] | None = None,
    learners: str | Iterable[str] | None = None,
    pairs: Iterable[tuple[Any, Any] | Mapping[str, Any]] | None = None,
    protocol: str = "paper",
    seeds: int = MIN_SEEDS,
    data: DataOptions | None = None,
    options: RunOptions | None = None,
    **keywords: Any,
) -> Crosscheck:
    """Fit a port and its original on the same rows over several seeds, and give a verdict and a report.

    Parameters
    ----------
    port, against : str or estimator, default=None
        The learner to check, and its original: catalogue ids, ``mlr:``, ``weka:`` or ``py:`` names, or
        scikit-learn estimators.
    sources : str, Path, data frame, Dataset, tuple (X, y), or a list of these, default=None
        Your tables, as in ``compare``.
    target : str, default=None
        The outcome column of a file or data frame.
    datasets : str or list of str, default=None
        Public datasets and probes, by name. With no ``sources``, the packaged datasets and all probes.
    learners : str or list of str, default=None
        Originals to check against their Python counterparts. With no ``port`` and no ``pairs``, all.
    pairs : list of (port, against), default=None
        Several pairs in one run, in place of ``port`` and ``against``.
    protocol : {"paper", "sound"}, default="paper"
        Under ``"sound"``, both sides get the original's imputation, coding and scaling.
    seeds : int, default=5
        The number of seeds that each side starts with. It is doubled on a dataset that is undecided.
    data : DataOptions, default=None
        How to read the tables.
    options : RunOptions, default=None
        Where and how the fits run.
    **keywords
        Fields of ``DataOptions`` and ``RunOptions``, such as ``drop``, ``out`` and ``seed``. They win over
        ``data`` and ``options``.

    Returns
    -------
    Crosscheck
        The ``verdict``, the evidence as data frames, and the ``run``. It is true only if every pair passed.

    Raises
    ------
    InputError
        If a table, a learner or a keyword cannot be used.
    ToolchainError
        If R or Java is needed and cannot be installed or started.
    StorageError
        If the run folder cannot be written.

    Examples
    --------
    >>> import bridge
    >>> from sklearn.naive_bayes import GaussianNB
    >>> bridge.crosscheck(GaussianNB(), "LDA").verdict  # doctest: +SKIP
    'different'
    """
    if sources is None and not isinstance(data, DataOptions | None):
        warnings.warn("Give crosscheck its tables as sources=, not data=.", DeprecationWarning, stacklevel=2)
        sources, data = data, None
    if "data_options" in keywords:
        warnings.warn("Give crosscheck its DataOptions as data=.", DeprecationWarning, stacklevel=2)
        data = keywords.pop("data_options")
    return CrosscheckStudy.from_keywords(
        keywords,
        data,
        options,
        port=port,
        against=against,
        tables=sources,
        target=target,
        datasets=datasets,
        learners=learners,
        pairs=pairs,
        protocol=protocol,
        seeds=seeds,
    ).run()


def assert_equivalent(
    port: Any,
    against: Any,
    sources: TablesLike | None = None,
    *,
    options: RunOptions | None = None,
    **keywords: Any,
) -> Crosscheck:
    """Fail a test unless ``crosscheck`` finds a port identical or equivalent to its original.

    Parameters
    ----------
    port, against : str or estimator
        The learner to check, and its original.
    sources : str, Path, data frame, Dataset, tuple (X, y), or a list of these, default=None
        Your tables. By default, the packaged datasets and the probes.
    options : RunOptions, default=None
        Where and how the fits run. By default, with no progress bar.
    **keywords
        The other keywords of ``crosscheck``. No files are kept unless ``out`` names a folder.

    Returns
    -------
    Crosscheck
        The result, if it passed.

    Raises
    ------
    AssertionError
        With each dataset's finding, if the verdict is ``different`` or ``inconclusive``.
    InputError
        If a table, a learner or a keyword cannot be used.

    Examples
    --------
    >>> import bridge
    >>> from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    >>> bridge.assert_equivalent(LinearDiscriminantAnalysis(), "LDA", datasets="pima")  # doctest: +SKIP
    """
    __tracebackhide__ = True
    options = options or RunOptions(progress=False)
    out = keywords.pop("out", None) or options.out
    with Scratch() as scratch:
        result = crosscheck(port, against, sources, options=options, out=out or scratch, **keywords)
    if not result.passed:
        report = f"\nReport: {result.run.folder / 'report.html'}" if out else ""
        # The verdicts hold only what is safe to share, which may leave out why a fit failed.
        causes = dict.fromkeys(f"\n{fit.learner}: {fit.result.detail}" for fit in result.run.failures)
        raise AssertionError(f"{result}{''.join(causes)}{report}")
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
    *,
    notes: list[str],
    protocol: ProtocolName,
    seeds: int,
    options: RunOptions,
    study_file: Callable[[Path], str],
) -> Run:
    """Double the seeds wherever the verdict is open. Each seed is a copy of the split with a new number."""
    held = {(pair, data): holdout(data, pair, protocol, options.seed) for pair in pairs for data in datasets}
    counts = {place: seeds for place, rows in held.items() if not rows.skipped}
    if not counts:
        (_, first), rows = next(iter(held.items()))
        raise InputError(f"{first.name} cannot be checked: {rows.skipped and rows.skipped[1]}.")
    records = [_record(pair, {data.name: held[pair, data] for data in datasets}) for pair in pairs]
    settings = CrosscheckSettings([dataset.name for dataset in datasets], notes, records)
    undecided, differing, fitted = list(counts), set(), 0
    # A user's class may change between calls, but its fits hold from one round of seeds to the next.
    salt = uuid.uuid4().hex
    for _ in range(LOOKS):
        tasks = [
            Task(
                data,
                [replace(held[pair, data].split, number=seed) for seed in range(count)],
                pair.sides,
                salt=salt,
                seed_shifts={pair.port.id: 1},
            )
            for (pair, data), count in counts.items()
        ]
        run = run_experiment(
            tasks,
            study="crosscheck",
            protocol=protocol,
            options=options,
            settings=SETTINGS.dump_python(settings, mode="json"),
            study_file=study_file,
        )
        options = replace(options, out=run.folder, retry_failed=False)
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


def _wants_seeds(case: PairOnDataset, pair: Pair, first: int, differs: bool) -> bool:
    if case.status != "ok" or case.verdict != "inconclusive":
        return False
    size = max(1, len(case.port_fits[0].split.train) / 500)
    cost = max(side.cost * size**side.growth for side in pair.sides)
    most, once_different = next(limits for highest, *limits in SEED_LIMITS if cost <= highest)
    limit = max(once_different, 2 * first) if differs else max(most, 4 * first)
    return 2 * len(case.port_fits) <= min(limit, MAX_SEEDS)


def _record(pair: Pair, held: Mapping[str, Holdout]) -> PairRecord:
    fit_ids = (pair.original.id, pair.port.id)
    return PairRecord(
        learner=pair.names[0],
        port=pair.names[1],
        learner_is_port=pair.original.port_of is not None,
        notes=list(pair.notes),
        known_difference=pair.known_difference,
        missing={name: rows.missing for name, rows in held.items() if rows.missing},
        skipped={name: rows.skipped for name, rows in held.items() if rows.skipped},
        fit_ids=None if fit_ids == pair.names else fit_ids,
    )
