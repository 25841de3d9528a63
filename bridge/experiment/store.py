"""The SQLite file that holds a run folder's predictions. docs/formats.md describes it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bridge.arrays import Ints
from bridge.engines.records import Prediction
from bridge.errors import InputError, StorageError
from bridge.experiment.run import Fit, Outcomes, Result, Run, Status
from bridge.resampling.splits import Split

FILE_NAME = "fits.sqlite"
FORMAT_VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE fits (
    key TEXT PRIMARY KEY, status TEXT NOT NULL, message TEXT NOT NULL, seconds REAL, cpu_seconds REAL,
    test_rows BLOB, test_scores BLOB, test_labels BLOB,
    training_rows BLOB, training_scores BLOB, training_labels BLOB
);
CREATE TABLE datasets (name TEXT, classes TEXT, n_inputs INTEGER, outcome BLOB, rows BLOB, groups BLOB);
CREATE TABLE splits (dataset TEXT, scheme TEXT, split INTEGER, train BLOB, test BLOB);
CREATE TABLE plan (dataset TEXT, scheme TEXT, split INTEGER, learner TEXT, key TEXT);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# The dataset's name, the split, the learner's id, and the key of the fit.
PlanRow = tuple[str, Split, str, str]


class Store:
    """Every fit ever made in the folder, by key, and the plan of the last run that finished."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._db = connection
        self.folder = folder

    def note(self, name: str) -> Any:
        row = self._db.execute("SELECT json FROM notes WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else None

    def set_note(self, name: str, value: Any) -> None:
        with self._db:
            self._write_note(name, value)

    def endings(self) -> dict[str, tuple[Status, float]]:
        """The status and the seconds of each stored fit."""
        rows = self._db.execute("SELECT key, status, seconds FROM fits")
        return {key: (status, seconds) for key, status, seconds in rows}

    def put(self, key: str, result: Result) -> None:
        """Store one fit. It is on disk when this returns."""
        ending = (key, result.status, result.message, result.seconds, result.cpu_seconds)
        with self._db:
            self._db.execute(
                f"INSERT OR REPLACE INTO fits VALUES ({', '.join('?' * 11)})",
                (*ending, *_pack_prediction(result.test), *_pack_prediction(result.training)),
            )

    def finish(
        self, manifest: Mapping[str, Any], datasets: Iterable[Outcomes], plan: Sequence[PlanRow]
    ) -> None:
        """Make this the folder's run, all at once."""
        splits = {(dataset, split.scheme, split.number): split for dataset, split, _, _ in plan}
        with self._db:
            for table in ("datasets", "splits", "plan"):
                self._db.execute(f"DELETE FROM {table}")
            self._db.executemany(
                "INSERT INTO datasets VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (t.name, json.dumps(t.classes), t.n_inputs, *map(_pack, (t.outcome, t.rows, t.groups)))
                    for t in datasets
                ],
            )
            self._db.executemany(
                "INSERT INTO splits VALUES (?, ?, ?, ?, ?)",
                ((*place, _pack(split.train), _pack(split.test)) for place, split in splits.items()),
            )
            self._db.executemany(
                "INSERT INTO plan VALUES (?, ?, ?, ?, ?)",
                (
                    (dataset, split.scheme, split.number, learner, key)
                    for dataset, split, learner, key in plan
                ),
            )
            self._write_note("manifest", manifest)

    def read(self, fitted: int = 0) -> Run:
        manifest = self.note("manifest")
        if manifest is None:
            raise InputError(f"The run in {self.folder} is unfinished. Run its command again to resume it.")
        datasets = {
            name: Outcomes(
                name, tuple(json.loads(classes)), n_inputs, _ints(outcome), _ints(rows), _groups(groups)
            )
            for name, classes, n_inputs, outcome, rows, groups in self._db.execute(
                "SELECT * FROM datasets ORDER BY rowid"
            )
        }
        splits = {
            (dataset, scheme, number): Split(scheme, number, _ints(train), _ints(test))
            for dataset, scheme, number, train, test in self._db.execute("SELECT * FROM splits")
        }
        fits = []
        for row in self._db.execute("SELECT * FROM plan JOIN fits USING (key) ORDER BY plan.rowid"):
            width = len(datasets[row[0]].classes)
            result = Result(
                row[5], row[6], row[7], row[8], _prediction(row[9:12], width), _prediction(row[12:], width)
            )
            fits.append(Fit(row[0], splits[row[:3]], row[3], result))
        return Run(self.folder, manifest, datasets, fits, fitted)

    def _write_note(self, name: str, value: Any) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", [name, json.dumps(value)])


@contextmanager
def open_store(folder: Path, writing: bool) -> Iterator[Store]:
    """Open the folder's store. A writer must hold the folder's lock."""
    file = folder / FILE_NAME
    try:
        with closing(sqlite3.connect(file)) as connection:
            # Exclusive locking lets the write-ahead log work on network file systems too.
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise InputError(f"{folder} was made by a later clinbridge (format {version}). Upgrade it.")
            if version == 0:
                connection.executescript(SCHEMA)
            if writing:
                connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            yield Store(connection, folder)
            if writing:
                connection.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(f"{folder} is in use by a run. Wait for it to end.") from error
        if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise InputError(f"{file} is damaged ({error}). Name another folder with --out.") from error
        raise storage_error(folder, str(error)) from error


def storage_error(folder: Path, cause: str) -> StorageError:
    return StorageError(
        f"Cannot write to {folder}: {cause}. Finished fits are kept. Free some space or mend the "
        "folder's permissions, then run the same command again."
    )


def _pack(values: Ints | None) -> bytes | None:
    return None if values is None else values.astype("<i4").tobytes()


def _ints(packed: bytes) -> Ints:
    return np.frombuffer(packed, "<i4").astype(int)


def _groups(packed: bytes | None) -> Ints | None:
    return None if packed is None else _ints(packed)


def _pack_prediction(prediction: Prediction | None) -> tuple[bytes | None, ...]:
    if prediction is None:
        return None, None, None
    return _pack(prediction.rows), prediction.scores.astype("<f8").tobytes(), _pack(prediction.labels)


def _prediction(packed: tuple[Any, ...], n_classes: int) -> Prediction | None:
    rows, scores, labels = packed
    if rows is None:
        return None
    return Prediction(_ints(rows), np.frombuffer(scores, "<f8").reshape(-1, n_classes), _ints(labels))
