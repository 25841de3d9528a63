"""One study of many pairs, as CI would run it, and each file that it writes."""

import json
import re
import subprocess
from xml.etree import ElementTree

import joblib
import pandas as pd
import pytest
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from tests.studies.crosscheck.test_migration import COHORT, fitted_port

FIT = """
cohort <- read.csv("cohort.csv", stringsAsFactors = TRUE)
saveRDS(glm(outcome ~ age + sbp + creat + sex + smoker, binomial, cohort), "risk.rds")
"""
STUDY = """
study = "crosscheck"
tables = ["cohort.csv"]
datasets = ["probe-three-classes"]
target = "outcome"
explain = true
pairs = [
    { against = "risk.rds", port = "right.joblib" },
    { against = "risk.rds", port = "a|<b>@c.joblib" },
    { against = "LDA", port = "py:tests.wrong_ports.TwoClassesOnly", tables = "probe-three-classes" },
    { against = "mlr:classif.logreg", port = "mlr:classif.logreg" },
]
"""
# For each element of the JUnit schema: its required attributes, its optional ones, and its children.
MESSAGE = (set(), {"type", "message"}, set())
SCHEMA = {
    "testsuites": (set(), {"name", "time", "tests", "failures", "errors"}, {"testsuite"}),
    "testsuite": ({"name", "tests", "failures", "errors"}, {"time", "skipped"}, {"testcase"}),
    "testcase": ({"name"}, {"time", "classname"}, {"skipped", "error", "failure", "system-out"}),
    "system-out": (set(), set(), set()),
    **dict.fromkeys(("skipped", "error", "failure"), MESSAGE),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, toolchain):
    folder = tmp_path_factory.mktemp("project")
    table = pd.read_csv(COHORT)
    table.assign(name=[f"Patient Q{row}" for row in table.index]).to_csv(folder / "cohort.csv", index=False)
    subprocess.run([toolchain.prefix / "bin" / "Rscript", "-e", FIT], cwd=folder, check=True)
    port = fitted_port()
    joblib.dump(port, folder / "right.joblib")
    port[-1].intercept_ += 0.3
    joblib.dump(port, folder / "a|<b>@c.joblib")
    (folder / "study.toml").write_text(STUDY)
    return folder


@pytest.fixture(scope="module")
def result(project):
    return bridge.run(project / "study.toml", out=project / "run", jobs=1, progress=False)


def test_each_pair_gets_its_verdict_and_cause(result):
    assert result.summary["verdict"].tolist() == ["identical", "different", "error", "identical"]
    assert "intercept" in result.table["cause"][1]
    assert result.table["cause"][0] == ""
    assert "intercept" in (result.run.folder / "report.html").read_text()


def test_junit_follows_its_schema(result):
    root = ElementTree.parse(result.run.folder / "junit.xml").getroot()
    assert {element.tag for element in root.iter()} == set(SCHEMA)
    for element in root.iter():
        required, optional, children = SCHEMA[element.tag]
        assert required <= set(element.attrib) <= required | optional
        assert {child.tag for child in element} <= children
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["5", "1", "1"]


def test_markdown_keeps_names_as_text(result):
    lines = (result.run.folder / "summary.md").read_text().splitlines()
    assert lines[0] == "## Cross-check: different"
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in lines if line.startswith("|")} == {5}
    assert not any("<b>" in line or "@c" in line for line in lines)


def test_no_shareable_file_holds_a_name(result):
    files = [file for file in result.run.folder.glob("*.*") if file.suffix != ".sqlite"]
    assert len(files) > 7
    assert not any("Patient Q" in file.read_text() for file in files)


def test_it_is_redrawn_and_repeated(result, project, tmp_path):
    pd.testing.assert_frame_equal(bridge.redraw(result.run.folder).table, result.table)
    again = bridge.run(project / "run" / "study.toml", out=tmp_path / "again", jobs=1, progress=False)
    assert again.run.manifest["settings"] == result.run.manifest["settings"]


def test_json_alone_goes_to_standard_output(project, monkeypatch):
    monkeypatch.chdir(project)
    command = "crosscheck cohort.csv --against risk.rds --port right.joblib --require identical --json"
    done = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    printed = json.loads(done.stdout)
    assert (done.exit_code, printed["verdict"], printed["passed"]) == (0, "identical", True)
    assert printed["pairs"][0]["datasets"][0]["label_agreement"] == 1
    predictions = pd.read_parquet(project / "runs" / "crosscheck" / "predictions" / "cohort.parquet")
    assert predictions["truth"].isna().all()
