import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from bridge.errors import InputError

WIDE = pd.DataFrame(
    np.random.default_rng(0).random((12, 4)).round(6) + np.array([0, 0.2, 0.5, 1]),
    index=[f"d{at}" for at in range(12)],
    columns=["A", "B", "C", "D"],
)


def mean_ranks(scores, **options):
    return bridge.stats(scores, **options).ranks.set_index("learner")["mean_rank"].to_dict()


def written(tmp_path, text):
    (tmp_path / "scores.csv").write_text(text)
    return tmp_path / "scores.csv"


def test_the_tests_are_scipys():
    result = bridge.stats(WIDE, control="b")
    assert result.omnibus["friedman_p"][0] == pytest.approx(scipy_stats.friedmanchisquare(*WIDE.T.values)[1])
    tests = result.against_control.set_index("learner")
    assert set(tests["control"]) == {"B"}
    for name in "ACD":
        assert tests["wilcoxon_p"][name] == pytest.approx(scipy_stats.wilcoxon(WIDE[name], WIDE["B"]).pvalue)
        assert tests["wins"][name] == (WIDE[name] > WIDE["B"]).sum()


def test_lower_is_better_mirrors_every_result():
    errors, scores = bridge.stats(-WIDE, higher_is_better=False), bridge.stats(WIDE)
    pd.testing.assert_frame_equal(errors.against_control, scores.against_control)
    assert errors.ranks["learner"][0] == "D"


@pytest.mark.parametrize(
    "text",
    [
        "dataset,A,B\n1,0.9,0.8\n2,0.7,\n",
        ",A,B\nx,0.9,0.8\ny,0.7,NA\n",
        ",dataset,A,B\n0,x,0.9,0.8\n1,y,0.7,\n",
        "A,B\n0.9,0.8\n0.7,\n",
        "site;A;B\nx;0,9;0,8\ny;0,7;\n",
        "dataset,learner,error\nx,A,0.9\nx,B,0.8\ny,A,0.7\n",
        "classifier_name,dataset_name,fold,auc\nA,x,0,0.6\nA,x,1,0.5\nB,x,0,0.9\nB,x,1,\n",
    ],
)
def test_every_layout_gives_the_same_ranks_and_states_the_rule(tmp_path, text):
    assert mean_ranks(written(tmp_path, text)) == {"A": 1, "B": 2}
    assert "ranks last" in bridge.stats(tmp_path / "scores.csv").notes[-1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("dataset,A,B\nx,0.9,0.8 ± 0.1\ny,0.7,0.6\n", {}, "column 'B' should hold scores.*line 2"),
        ("dataset,A,B\nx,0.9,inf\ny,0.7,0.6\n", {}, "finite"),
        ("dataset,A,B\nx,0.9,0.8\nx,0.7,0.6\n", {}, "several rows for 'x'"),
        ("dataset,A,Mean\nx,0.9,0.8\n", {}, "summary"),
        ("site,A,B\n1,0.9,0.8\n2,0.7,0.6\n", {}, "whole numbers"),
        ("dataset,A\nx,0.9\n", {}, "1 learner"),
        ("dataset,A,B\nx,NA,NA\n", {}, "no score"),
        ("dataset,A,B\nx,0.9,0.8\n", {"control": "Z"}, "--control names 'Z'"),
        ("dataset,A,B\nx,0.9,0.8\n", {"alpha": 5}, "--alpha"),
        ("dataset,learner,f1,mcc\nx,A,0.9,0.1\nx,B,0.8,0.2\n", {}, "--metric"),
        ("dataset,learner,auc\nx,A,0.9\nx,B,0.8\nx,B,0.7\n", {}, "line 4: a second score"),
    ],
)
def test_a_table_that_would_mislead_is_refused(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        bridge.stats(written(tmp_path, text), **options)


def test_a_closing_row_of_means_is_left_out_and_noted(tmp_path):
    result = bridge.stats(written(tmp_path, "dataset,A,B\nx,0.9,0.8\ny,0.7,0.6\nMean,0.8,0.7\n"))
    assert result.omnibus["datasets"][0] == 2
    assert "summary" in result.notes[0]


def test_the_command_prints_and_writes_names_as_text(tmp_path):
    WIDE.rename(columns={"D": "=D$x_$ <b>"}).to_csv(tmp_path / "in.csv")
    out = tmp_path / "out"
    for _ in range(2):
        done = CliRunner().invoke(app, ["stats", str(tmp_path / "in.csv"), "--out", str(out)])
        assert done.exit_code == 0
    assert "Against =D$x_$ <b>" in done.stdout and "Iman-Davenport F(3, 33)" in done.stdout
    assert pd.read_csv(out / "ranks.csv")["learner"][0] == "'=D$x_$ <b>"
    assert r"=D\$x\_\$" in (out / "tables" / "ranks.tex").read_text()
    assert "=D$x_$ &lt;b&gt;" in (out / "figures" / "critical_difference.svg").read_text()
    assert json.loads((out / "stats.json").read_text())["schemes"]["all"]["groups"][0][0] == "=D$x_$ <b>"


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "ranks.csv").write_text("mine")
    with pytest.raises(InputError, match="other files"):
        bridge.stats(WIDE, out=tmp_path)
    assert (tmp_path / "ranks.csv").read_text() == "mine"
