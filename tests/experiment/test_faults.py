"""Faults, with real processes."""

import contextlib
import os
import random
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

import bridge
from bridge.engines.workers.launch import Runtime
from bridge.engines.workers.pool import POOL
from bridge.learners.catalogue.lookup import resolve
from tests.tables import answers, blobs, run

LEARNERS = "RF(ntree=150),RIP,RT,MLP"
KILLS = int(os.environ.get("CLINBRIDGE_TEST_KILLS", 3))


def faulty(fault, unless=""):
    learner = resolve("py:tests.misbehaving.Faulty", {"fault": fault, "unless": str(unless)})
    return replace(learner, id=fault, user_code=False)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    inputs, outcome = blobs(rows=300, gap=0.5)
    file = tmp_path_factory.mktemp("cohort") / "cohort.csv"
    inputs.assign(outcome=outcome).to_csv(file, index=False)
    return file


def compare(cohort, out):
    options = bridge.RunOptions(out=out, progress=False)
    return bridge.compare(
        cohort, target="outcome", learners=LEARNERS, schemes="10cv,10ho,5x2cv", options=options
    ).run


@pytest.fixture(scope="module")
def undisturbed(cohort):
    return answers(compare(cohort, cohort.with_name("undisturbed")))


def start(cohort, out, **popen):
    command = [sys.executable, "-m", "bridge", "compare", cohort, "--target", "outcome", "--out", out]
    command += ["--learners", LEARNERS, "--schemes", "10cv,10ho,5x2cv"]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **popen)


def stored(out):
    """The keys in a copy of the store, so that looking does not repair it."""
    copy = shutil.copytree(out, out.with_name("copy"), dirs_exist_ok=False)
    with contextlib.closing(sqlite3.connect(copy / "fits.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        keys = {key for (key,) in connection.execute("SELECT key FROM fits")}
    shutil.rmtree(copy)
    return keys


def wait_for_fits(process, out, kept=frozenset()):
    """Until the log names two fits that are not in `kept`. The first of them is then committed."""
    while process.poll() is None:
        with contextlib.suppress(FileNotFoundError):
            logged = re.findall(rb"fits/([0-9a-f]{32})", (out / "fits.sqlite-wal").read_bytes())
            if len({key.decode() for key in logged} - kept) > 1:
                return
        time.sleep(0.01)


def stop(process, how):
    workers = process.children(recursive=True)
    process.send_signal(how)
    printed = process.communicate()[1]
    deadline = time.monotonic() + 20
    while workers:
        assert time.monotonic() < deadline, f"left behind: {workers}"
        with contextlib.suppress(psutil.NoSuchProcess):
            if workers[-1].status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.02)
                continue
        workers.pop()
    return printed


def test_kills_and_ctrl_c_lose_nothing_and_leave_no_process(cohort, undisturbed, tmp_path):
    out, kept, moments = tmp_path / "run", set(), random.Random(0)
    for how in [signal.SIGKILL] * KILLS + [signal.SIGINT]:
        # A test runner in the background passes on that it ignores Ctrl-C.
        process = start(cohort, out, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        wait_for_fits(process, out, kept)
        time.sleep(moments.uniform(0, 0.3 / KILLS))
        printed = stop(process, how)
        assert "Traceback" not in printed
        assert process.returncode == {signal.SIGKILL: -9, signal.SIGINT: 130}[how]
        earlier, kept = kept, stored(out)
        assert earlier < kept
    resumed = compare(cohort, out)
    assert 0 < resumed.fitted == len(undisturbed) - len(kept) < len(undisturbed)
    assert answers(resumed) == undisturbed


def test_a_full_disk_keeps_what_was_finished(cohort, undisturbed, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    process = start(cohort, tmp_path / "run", preexec_fn=limit_file_size)
    printed = process.communicate()[1]
    assert process.returncode == 1
    assert "Finished fits are kept" in printed and "Traceback" not in printed
    resumed = compare(cohort, tmp_path / "run")
    assert 0 < resumed.fitted < len(undisturbed)
    assert answers(resumed) == undisturbed


def test_a_second_run_into_a_busy_folder_is_turned_away(cohort, undisturbed, tmp_path):
    first = start(cohort, tmp_path / "run")
    wait_for_fits(first, tmp_path / "run")
    first.suspend()
    with pytest.raises(bridge.InputError, match="in use"):
        compare(cohort, tmp_path / "run")
    first.resume()
    first.communicate()
    assert first.returncode == 0
    assert answers(bridge.open_run(tmp_path / "run")) == undisturbed


def test_a_misbehaving_learner_costs_its_own_fit_and_shows_the_cause(tmp_path):
    causes = {
        "error": "failed (ValueError)",
        "nan": "NaN or infinite scores for 12 of 12 rows",
        "short": "shape (11, 2)",
        "label": "no known class",
        "crash": "crashed (SIGSEGV)",
        "killed": "most likely for lack of memory",
        "exit": "status 3",
        "memory": "out of memory",
        "none": "",
    }
    result = run(tmp_path, [*map(faulty, causes)], splits=1)
    for fit, cause in zip(result.fits, causes.values(), strict=True):
        assert cause in fit.result.message
        assert (fit.result.status, fit.result.test is None) == (("failed", True) if cause else ("ok", False))


def test_failed_fits_are_kept_until_retried(tmp_path):
    learners = [faulty("error", unless=tmp_path / "mended")]
    run(tmp_path / "run", learners)
    (tmp_path / "mended").touch()
    assert len(run(tmp_path / "run", learners).failures) == 2
    assert run(tmp_path / "run", learners, retry_failed=True).failures == []


@pytest.mark.parametrize(
    "slow",
    [
        "R-GBM(n.trees=3000000)",
        "Weka-MLP(-N 100000000)",
        "DL(epochs=1e6, classification_stop=-1, stopping_rounds=0)",
    ],
)
def test_a_fit_past_its_time_limit_is_stopped_and_the_engine_goes_on(tmp_path, slow):
    quick = {"r": "LDA", "weka": "J48", "h2o": "GLM"}[resolve(slow).engine]
    result = run(tmp_path, [slow], splits=1, timeout=0.5).fits[0].result
    assert (result.status, result.message) == ("timeout", "stopped at the time limit of 0.5 s")
    assert run(tmp_path, [quick], splits=1).failures == []


def test_a_longer_time_limit_tries_again(tmp_path):
    learners = [faulty("hang", unless=tmp_path / "mended")]
    run(tmp_path / "run", learners, splits=1, timeout=0.2)
    (tmp_path / "mended").touch()
    assert run(tmp_path / "run", learners, splits=1, timeout=0.2).fitted == 0
    assert run(tmp_path / "run", learners, splits=1, timeout=60).failures == []


def test_a_worker_that_died_while_idle_costs_no_fit(tmp_path):
    with POOL.lease(Runtime.of("weka")) as worker:
        os.kill(worker.pid, signal.SIGKILL)
    while worker.alive:
        time.sleep(0.01)
    assert run(tmp_path, "J48").failures == []


def test_workers_follow_the_cores_that_the_process_may_use():
    code = "from bridge.experiment.resources import default_jobs; print(default_jobs())"
    one_core = {min(os.sched_getaffinity(0))}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], preexec_fn=lambda: os.sched_setaffinity(0, one_core)
    )
    assert printed.strip() == b"1"
