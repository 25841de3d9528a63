"""Default folders, and the places that users name."""

import os
from pathlib import Path

import pytest

import bridge
from bridge.experiment import runner
from bridge.experiment.location import RUNS, question_of
from bridge.experiment.location import choose_folder as choose
from tests.patients import patients
from tests.stored_runs import unpack
from tests.tables import blobs, dataset, run


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compare(source, target="outcome", **keywords):
    options = bridge.RunOptions(jobs=1, progress=False)
    return bridge.compare(source, target, learners="NB-py", options=options, **keywords).run


def test_another_file_target_or_positive_class_gets_a_folder_of_its_own(capsys):
    for seed, site in enumerate(["north", "south"]):
        Path(site).mkdir()
        patients(80, seed).assign(relapse=[0, 0, 1, 1] * 20).to_csv(f"{site}/cohort.csv", index=False)
    first = compare("north/cohort.csv")
    report = (first.folder / "report.html").read_bytes()
    others = [
        compare("south/cohort.csv"),
        compare("north/cohort.csv", "relapse"),
        compare("north/cohort.csv", positive="no"),
    ]
    assert [str(made.folder) for made in (first, *others)] == [
        f"runs/compare-cohort{end}" for end in ("", "-2", "-3", "-4")
    ]
    assert (first.folder / "report.html").read_bytes() == report
    assert "this run goes to runs/compare-cohort-2" in capsys.readouterr().err
    again = compare("north/cohort.csv", "relapse")
    assert (again.folder, again.fitted) == (others[1].folder, 0)


def test_a_table_in_memory_finds_its_folder_again():
    tables = [dataset(seed=0), dataset(seed=1)]
    assert [run(None, "NB-py", table).folder.name for table in tables] == ["test", "test-2"]
    # More learners and another seed ask the same question, also of a copy that lacks the hidden files.
    (RUNS / "test-2" / ".question").unlink()
    (RUNS / "test").rename("elsewhere")
    assert run(None, "NB-py,LDA-py", tables[1], seed=5).folder.name == "test-2"


def test_folders_of_format_1_are_told_by_their_store():
    for study in ("benchmark", "crosscheck"):
        folder = unpack(f"format-1/{study}", RUNS / study)
        assert choose(None, folder, question_of([])) == folder
        assert choose(None, folder, question_of([dataset()])) == RUNS / f"{study}-2"


def test_a_cross_check_of_another_table_keeps_the_first_report():
    options = bridge.RunOptions(jobs=1, progress=False)
    made = [bridge.crosscheck("NB-py", "NB-py", blobs(seed=seed), options=options).run for seed in (0, 1, 0)]
    assert [check.folder.name for check in made] == ["crosscheck", "crosscheck-2", "crosscheck"]


def test_another_cohort_or_model_keeps_the_first_validation():
    models = [bridge.fit(patients(seed=seed), "outcome", learner="NB-py") for seed in (0, 1)]
    pairs = [(models[0], 2), (models[0], 3), (models[1], 2), (models[0], 2)]
    made = [bridge.predict(model, patients(seed=seed), "outcome", out="p.csv") for model, seed in pairs]
    assert [result.validation.run.folder.name for result in made] == [
        "p-report",
        "p-report-2",
        "p-report-3",
        "p-report",
    ]


ODD = {
    "empty": "",
    "undecodable": os.fsdecode(b"caf\xe9"),
    "null": "a\0b",
    "long name": "new/" + "x" * 300,
    "long path": "/".join(["x" * 100] * 6),
    "a file": "file",
    "below a file": "file/run",
    "unwritable": "/proc/run",
    "looping link": "loop",
    "nobody's home": "~no-such-user/run",
}


@pytest.mark.parametrize("out", ODD.values(), ids=ODD)
def test_a_folder_that_cannot_be_written_is_refused_before_any_fit(out, monkeypatch):
    Path("file").write_text("mine")
    Path("loop").symlink_to("loop")
    monkeypatch.delattr(runner, "_fit")
    with pytest.raises(bridge.InputError, match="--out"):
        run(out, "NB-py")
    assert sorted(path.name for path in Path().iterdir()) == ["file", "loop"]


@pytest.mark.parametrize(("out", "place"), [("~/run", "home/run"), ("link", "new/run")])
def test_the_home_folder_and_a_dangling_link_work(out, place, monkeypatch):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    Path("link").symlink_to("new/run")
    run(out, "NB-py")
    assert len(bridge.open_run(place).fits) == 2
