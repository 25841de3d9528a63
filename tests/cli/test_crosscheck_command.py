import runpy
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
from typer.testing import CliRunner

from bridge.cli.app import app
from bridge.studies.crosscheck.probes import load_probe

TABLE_SCRIPT = Path(__file__).parents[2] / "benchmarks" / "counterpart_table.py"
OWN_MODULE = """
from sklearn.ensemble import RandomForestClassifier

class Forest(RandomForestClassifier):
    def __init__(self, random_state=7):
        super().__init__(5, random_state=random_state)
"""


def crosscheck(out, *arguments):
    return CliRunner().invoke(app, ["crosscheck", *arguments, "--jobs", "1", "--out", str(out)])


def test_a_class_in_the_working_directory_on_a_users_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    probe = load_probe("probe-plain")
    ids = [f"MRN{number}" for number in range(70_000, 70_200)]
    probe.inputs.assign(patient_id=ids, sick=probe.outcome).to_csv("<b>&ward.csv", index=False)
    Path("own_forest.py").write_text(OWN_MODULE)
    result = crosscheck(
        "run", "<b>&ward.csv", "--target", "sick", "--port", "py:own_forest.Forest", "--against", "RF"
    )
    assert result.exit_code == 1
    assert "The port fixes random_state" in result.stdout
    root = ElementTree.parse("run/junit.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("1", "1")
    assert root.find(".//testcase[@name='<b>&ward']/failure").get("type") == "different"
    page = Path("run/report.html").read_text()
    assert "&lt;b&gt;&amp;ward" in page
    assert "<b>" not in page
    assert "MRN70" not in page


def test_counterparts_and_their_table(tmp_path):
    passing = crosscheck(tmp_path / "a", "--learners", "lda,NB", "--datasets", "probe-plain")
    assert passing.exit_code == 0
    table = pd.read_csv(tmp_path / "a" / "crosscheck.csv")
    assert table[["learner", "port", "verdict"]].to_numpy().tolist() == [
        ["LDA", "LDA-py", "identical"],
        ["NB", "NB-py", "identical"],
    ]
    assert crosscheck(tmp_path / "b", "--port", "NB", "--against", "LDA", "--datasets", "pima").exit_code == 1
    lines = runpy.run_path(str(TABLE_SCRIPT))["markdown_table"]([tmp_path / "a", tmp_path / "b"]).splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]
    assert [(row[0], row[2], bool(row[3])) for row in rows] == [
        ("LDA", "identical", False),
        ("NB", "identical", False),
        ("LDA", "different", True),
    ]
