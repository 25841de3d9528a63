"""Files with patients' data: where they may go, and what a kill leaves."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from tests.patients import patients

# Each script is killed, with its whole process group, just after the call named has returned.
KILLED = """
import os, signal, zipfile, pandas, bridge
from bridge.experiment import store
from tests.patients import patients
{setting}
original = {call}
def call_and_die(*arguments, **keywords):
    original(*arguments, **keywords)
    os.killpg(0, signal.SIGKILL)
{call} = call_and_die
{job}
"""
PREDICT = "bridge.predict('{model}', patients(seed=1), out='p.csv')"
VALIDATE = "bridge.predict('{model}', patients(seed=1), 'outcome', out='p.csv')"
FIT = "bridge.fit(patients(), 'outcome', learner='k-NN', out='new.model')"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "risk.model"
    bridge.fit(patients(), "outcome", learner="NB-py", out=file)
    return file


def start(script, folder):
    environment = {**os.environ, "TMPDIR": str(folder), "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", script]
    return psutil.Popen(
        command, cwd=folder, env=environment, start_new_session=True, stderr=subprocess.DEVNULL
    )


def assert_emptied(folder):
    deadline = time.monotonic() + 20
    while left := list(folder.iterdir()):
        assert time.monotonic() < deadline, left
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("job", "call", "setting"),
    [
        (PREDICT, "pandas.DataFrame.to_csv", ""),
        (
            PREDICT,
            "pandas.DataFrame.to_csv",
            "os.O_TMPFILE = os.O_DIRECTORY  # As on a file system that has none.",
        ),
        (VALIDATE, "store.Store.put", ""),
        (VALIDATE, "os.replace", "import matplotlib.font_manager"),
        (FIT, "zipfile.ZipFile.writestr", ""),
    ],
    ids=["predictions", "with no nameless files", "store", "report", "model"],
)
def test_a_kill_while_writing_leaves_nothing(job, call, setting, model, tmp_path):
    script = KILLED.format(job=job.format(model=model), call=call, setting=setting)
    assert start(script, tmp_path).wait() == -signal.SIGKILL
    assert_emptied(tmp_path)


def test_a_fit_killed_with_its_worker_leaves_no_scratch_folder(tmp_path):
    job = "bridge.fit(patients(), 'outcome', learner='R-GBM(n.trees=3000000)', out='new.model')"
    process = start(f"import bridge; from tests.patients import patients; {job}", tmp_path)
    while not list(tmp_path.glob("*/Rtmp*")):
        assert process.poll() is None
        time.sleep(0.02)
    for doomed in (*(child for child in process.children() if "python" in child.name()), process):
        doomed.kill()
    process.wait()
    assert_emptied(tmp_path)


@pytest.mark.parametrize(
    "out", ["", "x" * 300, "new/" + "x" * 300, "new.csv/p", "/proc/p", "loop", "~no-such-user/p", "."]
)
def test_a_file_that_cannot_be_written_is_refused_before_any_work(out, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("new.csv", index=False)
    Path("loop").symlink_to("loop")
    failing = ["--learner", "py:tests.misbehaving.Faulty(fault='error')", "--target", "outcome"]
    for command in (["fit", "new.csv", *failing], ["predict", str(model), "absent.csv"]):
        with pytest.raises(bridge.InputError, match=r"--out|'out'"):
            CliRunner().invoke(app, [*command, "--out", out], catch_exceptions=False)


@pytest.mark.parametrize(
    ("out", "place"),
    [("~/p.csv", "p.csv"), ("link", "new/p.csv"), (os.fsdecode(b"\xe9"),) * 2, ("x" * 255,) * 2],
)
def test_odd_names_that_work(out, place, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    patients(9).to_csv("new.csv", index=False)
    Path("link").symlink_to("new/p.csv")
    for _ in range(2):
        CliRunner().invoke(app, ["predict", str(model), "new.csv", "--out", out], catch_exceptions=False)
    assert len(Path(place).read_text().splitlines()) == 10
    assert Path(place).stat().st_mode & 0o777 == 0o600
