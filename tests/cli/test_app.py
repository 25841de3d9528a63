import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bridge.cli.app import app
from bridge.data.public.catalogue import PUBLIC
from bridge.learners.catalogue.lookup import catalogue
from tests.data.samples import patients

ASCII_ONLY = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def clinbridge(*arguments, flags=()):
    return subprocess.run(
        [sys.executable, *flags, "-m", "bridge", *arguments], capture_output=True, text=True
    )


def test_learners_lists_every_id_and_marks_the_ports():
    lines = CliRunner().invoke(app, ["learners"]).stdout.splitlines()
    listed = {line.split()[0]: "port of" in line for line in lines if line.strip()}
    assert {row.id: listed[row.id] for row in catalogue()} == {
        row.id: bool(row.port_of) for row in catalogue()
    }


def test_datasets_lists_each_with_its_credit():
    printed = CliRunner().invoke(app, ["datasets"]).stdout
    assert all(name in printed and entry.credit in printed for name, entry in PUBLIC.items())


@pytest.mark.parametrize("arguments", ["--help", "learners"])
def test_quick_commands_load_no_heavy_library(arguments):
    imported = {
        line.rpartition("|")[2].strip()
        for line in clinbridge(arguments, flags=["-Ximporttime"]).stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"pandas", "sklearn", "scipy", "matplotlib", "jpype"}


def test_results_are_printed_whatever_the_locale(tmp_path):
    patients().to_csv(tmp_path / "a.csv", index=False)
    command = [sys.executable, "-m", "bridge", "compare", "a.csv", "--target", "outcome", "--learners", "LR"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, env=ASCII_ONLY)
    assert result.returncode == 0, result.stderr
    assert "called “yes”" in result.stdout


def test_a_path_that_the_locale_cannot_decode_is_printed_as_given(tmp_path):
    patients().to_csv(tmp_path / "a.csv", index=False)
    for arguments in ("fit a.csv --target outcome --learner LR --out m", "predict m a.csv --out café.csv"):
        command = [sys.executable, "-m", "bridge", *arguments.split()]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, env=ASCII_ONLY)
        assert result.returncode == 0, result.stderr
    assert "café.csv" in result.stdout


def test_bad_input_exits_with_2_and_no_traceback(tmp_path):
    result = clinbridge("report", str(tmp_path))
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"clinbridge: {tmp_path} is not a run folder: it has no fits.sqlite.\n"


def test_doctor_says_how_to_get_a_missing_toolchain(tmp_path):
    result = CliRunner().invoke(
        app, ["doctor"], env={"CLINBRIDGE_CACHE": str(tmp_path), "CLINBRIDGE_TOOLCHAIN": ""}
    )
    assert result.exit_code == 1
    assert "run `clinbridge setup`" in result.stdout
    assert list(tmp_path.iterdir()) == []
