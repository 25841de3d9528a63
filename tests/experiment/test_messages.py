"""No cell's value reaches a shareable file through an error's text."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from bridge.experiment.messages import shareable
from tests.stored_runs import unpack

RARE_AGE = Path(__file__).parents[1] / "cases" / "tables" / "rare-age.csv"


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "IndexError: index {} is out of bounds",
        "factor x3 has new levels {}",
        "java.lang.IllegalArgumentException: Value not defined for given nominal attribute: {}",
        "LDA, in the pool, failed: variable {} appears to be constant within groups",
        "out of memory\n{}",
        "{}: every input is constant in the training rows",
        "{}Error: a level with the look of a type",
    ],
)
@given(cell=st.text().map("Zz{}".format) | st.floats().map(str) | st.integers().map(str))
def test_the_shareable_text_does_not_depend_on_the_quoted_cell(template, cell):
    assert shareable(template.format(cell)) == shareable(template.format("Smith"))
    assert "Smith" not in shareable(template.format("Smith"))


def shareable_text(folder):
    files = [
        file
        for file in folder.rglob("*")
        if file.suffix in (".html", ".csv", ".json", ".txt", ".tex", ".xml", ".toml")
    ]
    return "".join(file.read_text(encoding="utf-8") for file in files)


@pytest.mark.parametrize("stored", [False, True], ids=["new", "format 1"])
def test_the_whole_message_is_on_the_terminal_and_in_the_store_alone(stored, tmp_path):
    command = ["compare", str(RARE_AGE), "--target", "outcome", "--protocol", "paper", "--jobs", "1"]
    command += ["--learners", "py:sklearn.naive_bayes.CategoricalNB", "--out", str(tmp_path)]
    if stored:
        command = ["report", str(unpack("format-1/failed-fit", tmp_path))]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert "index 107 is out of bounds" in result.stdout
    assert "index 107" in json.dumps([fit.result.detail for fit in bridge.open_run(tmp_path).failures])
    assert "out of bounds" not in shareable_text(tmp_path)
    assert "the learner failed (IndexError)" in (tmp_path / "scores.csv").read_text(encoding="utf-8")
