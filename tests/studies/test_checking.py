"""``check --write`` starts a study file that ``run`` accepts."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from bridge.data.cohort import load_cohort
from tests.patients import patients
from tests.tables import answers

CASES = Path(__file__).parents[1] / "cases" / "tables"
QUICK = {"learners": "NB-py", "schemes": "2cv", "jobs": 1, "progress": False}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().replace("never", "jamais fumé").to_csv("a.csv", index=False, encoding="windows-1252")


def test_the_file_has_the_decisions_and_gives_the_figures_of_compare():
    arguments = [
        "check",
        "a.csv",
        "--target",
        "outcome",
        "--drop",
        "age",
        "--json",
        "--write",
        "plans/s.toml",
    ]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0 and json.loads(done.stdout)["questions"] == []
    study = tomllib.loads(Path("plans/s.toml").read_text(encoding="utf-8"))
    assert (study["tables"], study["positive"], study["drop"]) == (["../a.csv"], "yes", ["age", "patient_id"])
    assert "1252" in study["encoding"]
    direct = bridge.compare("a.csv", "outcome", drop="age", out="direct", **QUICK).run
    assert answers(bridge.run("plans/s.toml", out="run", **QUICK).run) == answers(direct)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("returning-patients.csv", "died_1y"),
        ("blood-pressure.csv", "stroke"),
        ("first-names.csv", "died"),
        ("icd9.csv", "died"),
    ],
)
def test_written_decisions_change_nothing_in_the_dataset(name, target):
    bridge.check(CASES / name, target, write="s.toml")
    study = bridge.read_study("s.toml")
    (table,) = study.tables
    undecided = load_cohort(CASES / name, bridge.DataOptions(target=target)).dataset
    assert load_cohort(table.file, table.options(study)).dataset.checksum == undecided.checksum
    assert study.positive == undecided.classes[1]


def test_open_questions_are_comments_and_still_stop_the_run():
    shutil.copy(CASES / "follow-up-time.csv", "b.csv")
    done = CliRunner().invoke(app, ["check", "b.csv", "--target", "death", "--write", "s.toml"])
    assert done.exit_code == 2 and "# Question 1: " in Path("s.toml").read_text(encoding="utf-8")
    with pytest.raises(bridge.InputError, match="--drop"):
        bridge.run("s.toml", **QUICK)


def test_only_its_own_unedited_file_is_replaced():
    for positive in ("yes", "no"):
        bridge.check("a.csv", "outcome", positive=positive, write="s.toml")
    edited = Path("s.toml").read_text(encoding="utf-8") + 'learners = ["LR"]\n'
    Path("s.toml").write_text(edited, encoding="utf-8")
    study = bridge.read_study("s.toml")
    assert (study.positive, study.learners) == ("no", ("LR",))
    for name in ("s.toml", "a.csv"):
        before = Path(name).read_bytes()
        with pytest.raises(bridge.InputError, match="left alone"):
            bridge.check("a.csv", "outcome", write=name)
        assert Path(name).read_bytes() == before
