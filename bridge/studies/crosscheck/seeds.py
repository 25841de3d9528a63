"""Fit pairs of algorithms over more and more seeds, until each verdict is decided."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bridge.data.dataset import Dataset
from bridge.errors import InputError
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.run import Fit, Run
from bridge.experiment.runner import run_experiment
from bridge.studies.crosscheck.agreement import LOOKS
from bridge.studies.crosscheck.datasets import Holdout, holdout, protocol_for
from bridge.studies.crosscheck.pairs import CheckProtocol, Pair
from bridge.studies.crosscheck.scripts import ScriptFits
from bridge.studies.crosscheck.settings import SETTINGS, CrosscheckSettings, PairRecord
from bridge.studies.crosscheck.storing import STUDY, Additions
from bridge.studies.crosscheck.tables import Case, cases_of

MAX_SEEDS = 1000
# By the catalogue's cost of a fit, never by the clock, so that a verdict can be repeated: the most seeds
# for an undecided dataset, and the most once another dataset has shown that the pair differs.
SEED_LIMITS = ((0.05, 640, 40), (0.1, 640, 10), (1, 160, 10), (10, 80, 10), (float("inf"), 20, 10))
Place = tuple[Pair, Dataset]


@dataclass(frozen=True, eq=False)
class OverSeeds:
    """Checks pairs of algorithms. Each seed is a copy of the split with a new number.

    Attributes
    ----------
    settings
        The run's, but for its pairs.
    scripts
        The fits of each original that is an R script, which go to ``additions``.
    salt
        A user's class may change between calls, but its fits hold from one round of seeds to the next.
    """

    settings: CrosscheckSettings
    protocol: CheckProtocol | None
    seeds: int
    options: RunOptions
    study_file: Callable[[Path], str] | None = None
    additions: Additions = field(default_factory=Additions)
    scripts: Mapping[Place, ScriptFits] = field(default_factory=dict)
    salt: str = field(default_factory=lambda: uuid.uuid4().hex)

    def check(self, plan: Mapping[Pair, Sequence[Dataset]]) -> tuple[Run, list[PairRecord]]:
        """The engines' run, and a record for each pair. ``plan`` has the datasets of each."""
        held = {
            (pair, data): self._holdout(pair, data) for pair, datasets in plan.items() for data in datasets
        }
        counts = {place: self.seeds for place, rows in held.items() if not rows.skipped}
        if not counts:
            (_, first), rows = next(iter(held.items()))
            raise InputError(f"{first.name} cannot be checked: {rows.skipped and rows.skipped[1]}.")
        records = [self._record(pair, {data.name: held[pair, data] for data in plan[pair]}) for pair in plan]
        undecided, differing, fitted, options = list(counts), set(), 0, self.options
        others = list(self.additions.fits)
        for _ in range(LOOKS):
            self.additions.fits = [*others, *self._script_fits(held, counts)]
            run = run_experiment(
                [self._task(place, held[place], count) for place, count in counts.items()],
                study=STUDY,
                protocol="sound" if self.protocol == "sound" else "paper",
                options=options,
                settings=self._stored(records, engines_only=True),
                study_file=self.study_file,
            )
            options = replace(options, out=run.folder, retry_failed=False)
            fitted += run.fitted
            whole = self.additions.joined(run)
            cases = cases_of(replace(whole, manifest=whole.manifest | {"settings": self._stored(records)}))
            latest = {
                (pair, data): cases[pair.original.id][plan[pair].index(data)] for pair, data in undecided
            }
            differing |= {pair for (pair, _), case in latest.items() if case.verdict == "different"}
            undecided = [
                place for place, case in latest.items() if self._wants_seeds(case, place[0], differing)
            ]
            if not undecided:
                break
            counts |= {place: 2 * counts[place] for place in undecided}
        return replace(run, fitted=fitted), records

    def _stored(self, records: Sequence[PairRecord], engines_only: bool = False) -> dict[str, object]:
        """Until the run ends, its folder lacks the scripts' fits, and so must not list their pairs."""
        scripted = {pair.original.id for pair, _ in self.scripts} if engines_only else set()
        settings = replace(self.settings, pairs=[each for each in records if each.ids[0] not in scripted])
        return dict(SETTINGS.dump_python(settings, mode="json"))

    def _holdout(self, pair: Pair, dataset: Dataset) -> Holdout:
        script = self.scripts.get((pair, dataset))
        protocol = "raw" if script else protocol_for(dataset, self.protocol)
        limited = script.with_its_limits() if script else pair
        return holdout(dataset, limited, protocol, self.options.seed, self.options.timeout)

    def _task(self, place: Place, held: Holdout, count: int) -> Task:
        return Task(
            place[1],
            [replace(held.split, number=seed) for seed in range(count)],
            held.sides[1:] if place in self.scripts else held.sides,
            salt=self.salt,
            seed_shifts={held.sides[1].id: 1},
            protocol=held.protocol,
        )

    def _script_fits(self, held: Mapping[Place, Holdout], counts: Mapping[Place, int]) -> list[Fit]:
        return [
            Fit(data.name, replace(held[pair, data].split, number=seed), pair.original.id, result)
            for (pair, data), script in self.scripts.items()
            for seed, result in enumerate(script.results(held[pair, data].split, counts.get((pair, data), 0)))
        ]

    def _wants_seeds(self, case: Case, pair: Pair, differing: set[Pair]) -> bool:
        if case.status != "ok" or case.verdict != "inconclusive":
            return False
        size = max(1, len(case.port_fits[0].split.train) / 500)
        cost = max(side.cost * size**side.growth for side in pair.sides)
        most, once_different = next(limits for highest, *limits in SEED_LIMITS if cost <= highest)
        limit = max(once_different, 2 * self.seeds) if pair in differing else max(most, 4 * self.seeds)
        return 2 * len(case.port_fits) <= min(limit, MAX_SEEDS)

    def _record(self, pair: Pair, held: Mapping[str, Holdout]) -> PairRecord:
        return pair.record(
            missing={name: rows.missing for name, rows in held.items() if rows.missing},
            skipped={name: rows.skipped for name, rows in held.items() if rows.skipped},
            conditions={name: rows.condition for name, rows in held.items() if rows.condition},
            datasets=None if list(held) == self.settings.datasets else list(held),
        )
