"""The chosen values reach the files, the page, the model and the terminal."""

import pandas as pd
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from bridge.models.file import read_model
from bridge.report.tuning import tuning_methods
from tests.patients import patients

NEIGHBOURS = "Near=py:sklearn.neighbors.KNeighborsClassifier(n_neighbors=tune(999, 9))"


def test_a_run_reports_its_choices_also_when_redrawn_or_repeated(tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    out, learners = tmp_path / "run", ["k-NN-py(k=tune(1, 15))", NEIGHBOURS, "LDA-py"]
    bridge.compare(tmp_path / "cohort.csv", "outcome", learners=learners, schemes="2cv", out=out, jobs=1)
    written = (out / "tuning.csv").read_text()
    assert written.splitlines()[:3] == [
        "dataset,scheme,split,learner,option,value,port",
        'cohort,2cv,0,"k-NN-py(k=tune(1, 15))",k,15,True',
        "cohort,2cv,0,Near,n_neighbors,9,False",
    ]
    assert pd.read_csv(out / "tuning_candidates.csv")["inner_auc"].isna().sum() == 2
    page = (out / "report.html").read_text()
    assert "<td>k-NN-py(k=tune(1, 15)) (port)</td><td>k</td><td>cohort</td>" in page
    assert "<td>Near</td><td>n_neighbors</td><td>cohort</td><td>9 (2)</td>" in page
    assert "<td>n_neighbors=999</td>" in page and "n_samples_fit" not in page
    assert "for Near, n_neighbors in {999, 9}" in tuning_methods(bridge.open_run(out))[1]
    for command in (["report", str(out)], ["run", str(out / "study.toml"), "--out", str(out)]):
        (out / "tuning.csv").unlink()
        printed = CliRunner().invoke(app, command)
        assert printed.exit_code == 0 and "n_samples_fit" in printed.output
        assert (out / "tuning.csv").read_text() == written


def test_the_benchmark_reports_choices_and_drops_them_with_the_learner(tmp_path):
    options = {"datasets": "wdbc", "schemes": "2cv", "out": tmp_path, "jobs": 1}
    bridge.replicate_benchmark(learners="tuned:1-R,J48", **options)
    assert pd.read_csv(tmp_path / "tuning.csv")["option"].tolist() == ["B", "B"]
    assert "<h2>Tuning</h2>" in (tmp_path / "report.html").read_text()
    bridge.replicate_benchmark(learners="1-R,J48", **options)
    assert not (tmp_path / "tuning.csv").exists()
    assert "<h2>Tuning</h2>" not in (tmp_path / "report.html").read_text()


def test_a_model_holds_the_chosen_fit_alone_and_no_error_text(tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    command = ["fit", str(tmp_path / "cohort.csv"), "--target", "outcome", "--out", str(tmp_path / "model")]
    printed = CliRunner().invoke(app, [*command, "--learner", NEIGHBOURS]).output
    assert "Chose n_neighbors=9 among 2 candidates" in printed and "n_neighbors=999 failed" in printed
    contents = read_model(tmp_path / "model")
    assert len(contents.parts) == 1
    assert contents.about.tuning.chosen == {"n_neighbors": "9"}
    assert [trial.error for trial in contents.about.tuning.failures] == [""]
