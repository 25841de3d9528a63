import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bridge import open_run
from bridge.engines.toolchain import added
from bridge.engines.workers.pool import POOL
from bridge.errors import InputError
from bridge.experiment.folder import claim, publish
from bridge.experiment.resources import default_jobs, memory_limit
from bridge.learners.catalogue.lookup import resolve
from tests.tables import answers, dataset, run

SEEDED = "RF(ntree=20),MLP,RT,RIP,DL(hidden=[8]),H2O-RF(ntrees=5),ET(n_estimators=10)"


def test_results_depend_on_neither_jobs_nor_order_and_are_reused(tmp_path):
    one = run(tmp_path / "one", SEEDED, jobs=1)
    two = run(tmp_path / "two", ",".join(reversed(SEEDED.split(","))), jobs=2)
    again = run(tmp_path / "one", SEEDED, jobs=2)
    assert answers(one) == answers(two) == answers(again) == answers(open_run(tmp_path / "one"))
    assert (one.fitted, again.fitted) == (14, 0)


def test_only_what_changed_is_fitted(tmp_path):
    data = dataset()
    run(tmp_path, "RT", data)
    nudged = replace(data, inputs=data.inputs + np.eye(*data.inputs.shape) * 1e-9)
    assert run(tmp_path, "RT,J48", data).fitted == 2
    assert run(tmp_path, "RT", nudged).fitted == 2
    assert run(tmp_path, "RT(-K 1)", data).fitted == 2
    assert run(tmp_path, "RT", data, seed=2).fitted == 2
    assert run(tmp_path, "RT", data, protocol="sound").fitted == 2
    assert run(tmp_path, "RT", data).fitted == 0


def test_other_versions_or_added_code_are_never_reused(tmp_path, toolchain, monkeypatch):
    monkeypatch.setenv("CLINBRIDGE_ADDED", str(tmp_path / "added"))
    run(tmp_path / "run", "J48,LDA")
    added.jar_folder().mkdir(parents=True)
    (added.jar_folder() / "more.jar").write_bytes(b"PK\x05\x06" + bytes(18))
    assert run(tmp_path / "run", "J48,LDA").fitted == 2

    upgraded = tmp_path / "toolchain"
    (upgraded / "conda-meta").mkdir(parents=True)
    for part in ("bin", "lib"):
        (upgraded / part).symlink_to(toolchain.prefix / part)
    for record in (toolchain.prefix / "conda-meta").glob("*.json"):
        (upgraded / "conda-meta" / record.name.replace("r-mass-7", "r-mass-8")).touch()
    monkeypatch.setenv("CLINBRIDGE_TOOLCHAIN", str(upgraded))
    assert run(tmp_path / "run", "LDA").fitted == 2
    POOL.close_idle()


def test_a_users_python_class_is_always_fitted_again(tmp_path):
    assert [run(tmp_path, "py:sklearn.naive_bayes.GaussianNB").fitted for _ in range(2)] == [2, 2]


def test_paper_takes_incomplete_rows_from_those_who_cannot_use_them(tmp_path):
    data = dataset()
    data.inputs.iloc[::3, 0] = np.nan
    paper, sound = (run(tmp_path / name, "LDA,J48", data, protocol=name) for name in ("paper", "sound"))
    test = paper.fits[0].split.test
    assert [fit.result.test.rows.tolist() for fit in paper.fits[:2]] == [list(test[test % 3 > 0]), list(test)]
    assert [fit.result.test.rows.tolist() for fit in sound.fits[:2]] == [list(test)] * 2


def test_a_class_missing_from_training_gets_no_score(tmp_path):
    data = dataset(rows=60, classes=3, gap=3)
    folds = np.where(data.outcome == 1, 1, np.arange(60) % 2)
    data = replace(data, roles={"folds": pd.Series(folds, dtype="category")})
    scores = run(tmp_path, "LDA", data).fits[1].result.test.scores
    assert (scores[:, 1] == 0).all()
    np.testing.assert_allclose(scores.sum(axis=1), 1)


def test_a_learner_too_large_for_the_memory_is_skipped_with_the_reason(tmp_path):
    result = run(tmp_path, [replace(resolve("GP"), pair_bytes=10**12), "J48"], splits=1)
    assert [fit.result.status for fit in result.fits] == ["failed", "ok"]
    assert "skipped: 108 training rows need about" in result.fits[0].result.message
    assert result.fitted == 1


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.docx").write_text("mine")
    for target in (tmp_path, tmp_path / "thesis.docx"):
        with pytest.raises(InputError, match=r"holds other files|is a file"):
            run(target, "J48")
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.docx"]


def test_a_folder_serves_one_study_and_one_run_at_a_time(tmp_path):
    with claim(tmp_path, "benchmark", ""), pytest.raises(InputError, match="in use by another run"):
        run(tmp_path, "J48")
    with pytest.raises(InputError, match="holds a benchmark run"):
        run(tmp_path, "J48")
    with pytest.raises(InputError, match="unfinished"):
        open_run(tmp_path)


def test_publishing_replaces_our_files_and_keeps_the_users(tmp_path):
    result = run(tmp_path, "J48")
    publish(result, lambda folder: (folder / "old.csv").touch())
    (tmp_path / "notes.txt").touch()
    publish(result, lambda folder: (folder / "new.csv").touch())
    visible = {file.name for file in tmp_path.glob("[!.]*")}
    assert visible == {"fits.sqlite", "manifest.json", "new.csv", "notes.txt"}
    assert (tmp_path / "fits.sqlite").stat().st_mode & 0o077 == 0


def test_a_later_or_damaged_store_is_refused(tmp_path):
    run(tmp_path, "J48")
    connection = sqlite3.connect(tmp_path / "fits.sqlite")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(InputError, match="later clinbridge"):
        open_run(tmp_path)
    (tmp_path / "fits.sqlite").write_text("not a database" * 20)
    with pytest.raises(InputError, match="damaged"):
        open_run(tmp_path)


@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/pod/job", "pod/memory.max"), ("4:memory:/docker/abc", "memory/memory.limit_in_bytes")],
)
def test_reads_a_containers_memory_limit(tmp_path, membership, file):
    (tmp_path / "pod" / "job").mkdir(parents=True)
    (tmp_path / "memory").mkdir()
    (tmp_path / "pod" / "job" / "memory.max").write_text("max\n")
    (tmp_path / file).write_text("123456789\n")
    (tmp_path / "cgroup").write_text(f"3:cpu:/\n{membership}\n")
    assert memory_limit(tmp_path, tmp_path / "cgroup") == 123456789


def test_large_fits_run_fewer_at_a_time():
    assert default_jobs(largest_fit_bytes=memory_limit() / 2) == 1
