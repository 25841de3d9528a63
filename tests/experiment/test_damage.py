"""A damaged store is refused, or read exactly as it was written. No file is changed."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import bridge
from bridge.experiment.store import FORMAT_VERSION
from tests.stored_runs import unpack
from tests.tables import answers, run

FORMATS = [f"format-{version}/compare" for version in range(1, FORMAT_VERSION + 1)]


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "fits.sqlite")) as connection, connection:
        return connection.execute(statement).fetchall()


def contents(stored):
    outcomes = [
        (data.classes, data.outcome.tolist(), data.rows.tolist()) for data in stored.datasets.values()
    ]
    return (
        answers(stored),
        outcomes,
        [fit.split.train.tolist() for fit in stored.fits],
        {**stored.manifest, "command": ""},
    )


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kept", [-1, -700, -4096, 4096, 50, 0])
def test_a_store_that_lost_its_end_is_refused(name, kept, tmp_path):
    store = unpack(name, tmp_path) / "fits.sqlite"
    store.write_bytes(store.read_bytes()[:kept])
    before = files(tmp_path)
    for use in (bridge.redraw, lambda folder: run(folder, "NB-py")):
        with pytest.raises(bridge.InputError, match="is damaged"):
            use(tmp_path)
    assert files(tmp_path) == before


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("length", [1, 64], ids=["flipped", "zeroed"])
def test_changed_bytes_never_give_other_results(name, length, tmp_path):
    store = unpack(name, tmp_path) / "fits.sqlite"
    whole, expected = store.read_bytes(), contents(bridge.open_run(tmp_path))
    generator, refused = np.random.default_rng(0), 0
    for place in generator.choice(np.flatnonzero(np.frombuffer(whole, np.uint8)[:-length]), 150):
        changed = bytes([whole[place] ^ 1 << generator.integers(8)]) if length == 1 else bytes(length)
        store.write_bytes(whole[:place] + changed + whole[place + length :])
        try:
            assert contents(bridge.open_run(tmp_path)) == expected, place
        except bridge.InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM fits WHERE rowid = 3",
        "DELETE FROM notes WHERE name = 'manifest'",
        "UPDATE fits SET test_rows = zeroblob(length(test_rows)) WHERE rowid = 3",
        "UPDATE splits SET train = zeroblob(length(train)) WHERE rowid = 3",
        "UPDATE datasets SET groups = zeroblob(length(groups))",
        "PRAGMA user_version = 0",
    ],
)
def test_the_store_alone_shows_lost_rows_and_impossible_values(name, statement, tmp_path):
    (unpack(name, tmp_path) / "manifest.json").unlink()
    execute(tmp_path, statement)
    with pytest.raises(bridge.InputError, match="is damaged"):
        bridge.open_run(tmp_path)


def test_format_1_is_kept_by_a_redraw_and_upgraded_by_a_new_run(tmp_path):
    bridge.redraw(unpack("format-1/validation", tmp_path))
    assert execute(tmp_path, "PRAGMA user_version") == [(1,)]
    execute(tmp_path, """UPDATE notes SET json = '"test"' WHERE name = 'study'""")
    made = run(tmp_path, "NB-py")
    assert execute(tmp_path, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert execute(tmp_path, "SELECT count(*) FROM fits") == [(3,)]
    assert answers(bridge.open_run(tmp_path)) == answers(made)
