"""Run a cross-check's pairs, each in the way that its sides call for, and store them as one run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from bridge.data.dataset import Dataset
from bridge.errors import InputError
from bridge.experiment.location import RUNS, choose_folder, question_of
from bridge.experiment.options import RunOptions
from bridge.experiment.run import Run
from bridge.prose import listed
from bridge.scratch import Scratch
from bridge.studies.crosscheck.datasets import protocol_for
from bridge.studies.crosscheck.explain import Explanation, explain_algorithms
from bridge.studies.crosscheck.fitted.running import RowByRow
from bridge.studies.crosscheck.pairs import CheckProtocol, Pair, make_pairs
from bridge.studies.crosscheck.raw_tables import UserTable
from bridge.studies.crosscheck.scripts import ScriptFits
from bridge.studies.crosscheck.seeds import OverSeeds
from bridge.studies.crosscheck.settings import SETTINGS, CrosscheckSettings, PairRecord
from bridge.studies.crosscheck.storing import STUDY, Additions, empty_run, store_run
from bridge.studies.crosscheck.tables import cases_of, verdict_table
from bridge.studies.crosscheck.verdicts import NOT_APPLICABLE


@dataclass(frozen=True, eq=False)
class Checker:
    """``settings`` has the datasets' names and what a port is held to. Its pairs and notes are found here."""

    tables: Sequence[UserTable]
    public: Sequence[Dataset]
    settings: CrosscheckSettings
    protocol: CheckProtocol | None
    seeds: int
    explain: bool
    options: RunOptions
    study_file: Callable[[Path], str]
    additions: Additions = field(default_factory=Additions)

    def run(self, pairs: Mapping[Pair, Sequence[str] | None]) -> Run:
        """Check each pair on the datasets of those names, or on all that it can take."""
        chosen = {pair: self._chosen(pair, names) for pair, names in pairs.items()}
        plan = {
            pair: [*(table.dataset for table in tables), *public]
            for pair, (tables, public) in chosen.items()
            if not pair.row_by_row
        }
        fitted = {pair: tables for pair, (tables, _) in chosen.items() if pair.row_by_row}
        datasets = list(dict.fromkeys(data for each in plan.values() for data in each))
        checksums = sorted({table.checksum for tables in fitted.values() for table in tables})
        question = question_of(datasets, *checksums, *sorted({pair.names[0] for pair in fitted}))
        options = replace(self.options, out=choose_folder(self.options.out, RUNS / STUDY, question))
        row_by_row = RowByRow(
            self.additions, self.settings, options, self.explain, [d.name for d in datasets]
        )
        records = {pair: row_by_row.check(pair, tables) for pair, tables in fitted.items()}
        run = empty_run(Path(str(options.out)), options.seed)
        if plan:
            run, found = self._over_seeds(plan, options)
            records |= found
        protocols = [
            protocol_for(data, self.protocol) for pair in plan for data in plan[pair] if not _whole(pair)
        ]
        notes = [note for table in self.tables for note in table.notes]
        return store_run(
            run,
            self.additions,
            replace(self.settings, pairs=[records[pair] for pair in pairs], notes=notes),
            protocols=sorted({*protocols, *("raw" for pair in pairs if _whole(pair))}),
            question=question,
            study_file=self.study_file,
        )

    def _chosen(self, pair: Pair, names: Sequence[str] | None) -> tuple[list[UserTable], list[Dataset]]:
        if unknown := [name for name in names or () if name not in self.settings.datasets]:
            raise InputError(
                f"The pair of {pair.names[1]} names the table {unknown[0]!r}, which the study lacks. Choose "
                f"from {listed(self.settings.datasets, 30)}."
            )
        tables = [table for table in self.tables if not names or table.name in names]
        if _whole(pair) and not tables:
            name = pair.names[1] if pair.row_by_row else pair.names[0]
            kind = "is fitted already, and is never refitted unasked" if pair.row_by_row else "is an R script"
            advice = " To check its algorithm, give sklearn.base.clone of it." if pair.row_by_row else ""
            raise InputError(f"{name} {kind}. Give it a table with its own columns.{advice}")
        return tables, [
            data for data in self.public if not _whole(pair) and (not names or data.name in names)
        ]

    def _over_seeds(
        self, plan: Mapping[Pair, Sequence[Dataset]], options: RunOptions
    ) -> tuple[Run, dict[Pair, PairRecord]]:
        by_name = {table.name: table for table in self.tables}
        scripts = {
            (pair, data): ScriptFits(pair, by_name[data.name], self.additions, options.seed, options.timeout)
            for pair in plan
            for data in plan[pair]
            if pair.given[0].is_script
        }
        fitter = OverSeeds(
            settings=self.settings,
            protocol=self.protocol,
            seeds=self.seeds,
            options=options,
            study_file=self.study_file,
            additions=self.additions,
            scripts=scripts,
        )
        run, found = fitter.check(plan)
        records = dict(zip(plan, found, strict=True))
        for pair in plan if self.explain else ():
            rows = self._rows(run, records[pair])
            if not rows.loc[rows["status"] != NOT_APPLICABLE, "verdict"].isin(self.settings.passing).all():
                records[pair] = replace(records[pair], explanation=self._explained(pair, plan[pair], rows))
        return run, records

    def _rows(self, run: Run, record: PairRecord) -> pd.DataFrame:
        """A pair's rows of crosscheck.csv."""
        settings = SETTINGS.dump_python(replace(self.settings, pairs=[record]), mode="json")
        whole = self.additions.joined(run) if record.ids[0] in self.additions.learners else run
        return verdict_table(cases_of(replace(whole, manifest=whole.manifest | {"settings": settings})))

    def _explained(self, pair: Pair, datasets: Sequence[Dataset], rows: pd.DataFrame) -> Explanation:
        if pair.given[0].is_script:
            advice = "Fit the port on the whole table and give it fitted, to have the cause found row by row."
            return Explanation("", False, [f"A script's options cannot be read. {advice}"])
        original, port = (side.learner for side in pair.given)
        with Scratch() as scratch:
            options = replace(self.options, out=scratch, progress=False)
            fitter = OverSeeds(self.settings, self.protocol, self.seeds, options)

            def check(candidate: Any, subset: Sequence[Dataset]) -> pd.DataFrame:
                (tried,) = make_pairs([(candidate, original)], [], self.protocol)
                run, (record,) = fitter.check({tried: list(subset)})
                return self._rows(run, record)

            protocol = protocol_for(datasets[0], self.protocol)
            return explain_algorithms(
                original, port, datasets, rows, check, protocol=protocol, passing=self.settings.passing
            )


def _whole(pair: Pair) -> bool:
    """Whether a side takes a user's table whole."""
    return any(side.source is not None for side in pair.given)
