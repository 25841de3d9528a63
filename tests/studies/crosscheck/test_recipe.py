from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeClassifier

import bridge
from bridge.data.options import DataOptions
from bridge.studies.crosscheck import result as study
from bridge.studies.crosscheck.datasets import holdout
from bridge.studies.crosscheck.pairs import make_pairs
from bridge.studies.crosscheck.probes import load_probe
from tests import wrong_ports

PLAIN = load_probe("probe-plain")


@pytest.fixture
def check(tmp_path):
    def run(*arguments, seed=1, **settings):
        options = bridge.RunOptions(tmp_path / "run", seed, jobs=1, progress=False)
        return bridge.crosscheck(*arguments, options=options, **settings)

    return run


@pytest.fixture
def without_report(monkeypatch):
    """Drawing takes longer than the fits of most of these tests."""
    monkeypatch.setattr(study, "write_html", lambda *_: None)


def column(result, name):
    return result.table.set_index("dataset")[name].to_dict()


@pytest.mark.parametrize("learner", ["RT", "RF", "MLP"])
def test_an_original_is_equivalent_to_itself_with_other_seeds(check, without_report, learner):
    verdicts = Counter(check(learner, learner, PLAIN, seed=seed).verdict for seed in range(10))
    assert verdicts["equivalent"] >= 9
    assert not verdicts["different"]


def test_a_random_tree_is_equivalent_to_itself_on_all_default_datasets(check, without_report):
    result = check("RT", "RT")
    assert result.table["verdict"].tolist() == ["equivalent"] * 11
    assert result.table["seeds"].nunique() > 1
    assert result.run.fitted == len(result.run.fits)


@pytest.mark.parametrize(
    ("port", "original", "dataset"),
    [
        (wrong_ports.SwappedColumns(), "LDA", "wdbc"),
        (wrong_ports.Squared(), "LDA", "pima"),
        (LinearDiscriminantAnalysis(priors=[0.5, 0.5]), "LDA", "probe-imbalance"),
        (RandomForestClassifier(5), "RF", "wpbc"),
        ("RF(ntree=5)", "RF", "probe-plain"),
        ("RF(ntree=100)", "RT", "probe-plain"),
    ],
)
def test_wrong_ports_are_different(check, without_report, port, original, dataset):
    result = check(port, original, datasets=dataset)
    assert result.verdict == "different"
    assert not result
    assert result.run.fitted == len(result.run.fits)
    if isinstance(port, wrong_ports.Squared):
        assert column(result, "auc_between") == {"pima": 0}


def test_the_report_names_the_probe_and_the_rows(check):
    uniform = LinearDiscriminantAnalysis(priors=[0.5, 0.5])
    result = check(uniform, "LDA", datasets="probe-plain,probe-imbalance")
    folder = result.run.folder
    assert column(result, "verdict") == {"probe-plain": "equivalent", "probe-imbalance": "different"}
    predictions = pd.read_parquet(folder / "predictions" / "probe-imbalance.parquet")
    sides = predictions.pivot_table("p_positive", "row", "learner")
    worst = (sides.iloc[:, 0] - sides.iloc[:, 1]).abs().nlargest(5).index.astype(str)
    page = (folder / "report.html").read_text()
    assert "exposed by <strong>probe-imbalance</strong>" in page
    assert ", ".join(worst) in page
    assert (folder / "figures" / "scatter-LDA.pdf").is_file()
    written = (folder / "crosscheck.csv").read_text()
    assert written.startswith("dataset,learner,port,verdict,")
    pd.testing.assert_frame_equal(bridge.redraw(folder).table, result.table)


def test_both_sides_lose_the_rows_that_one_cannot_take(check, without_report):
    result = check("Weka-NB", "LDA", datasets="probe-missing")
    complete = load_probe("probe-missing").inputs.dropna().index
    for fit in result.run.fits:
        assert sorted([*fit.split.train, *fit.result.test.rows]) == complete.tolist()
    assert f"both lose {200 - len(complete)} incomplete rows, which LDA cannot take" in str(result)


def test_under_sound_both_sides_get_the_same_imputation_and_indicators(check, without_report):
    """R's naive Bayes would take the categories as such, and scikit-learn's would get scaled inputs."""
    port = "py:sklearn.naive_bayes.GaussianNB"
    (pair,) = make_pairs([(port, "NB")], [], "sound")
    first, second = (
        (s.missing, s.scaled, s.accepts.categories) for s in (x.spec("sound") for x in pair.sides)
    )
    assert first == second == ("impute", False, False)
    result = check(port, "NB", datasets="probe-missing,probe-categories", protocol="sound")
    assert max(column(result, "probability_between").values()) < 0.01
    assert column(result, "missing_values")["probe-missing"] == "both get the same imputation"
    assert column(result, "n_test")["probe-missing"] == 100


@pytest.mark.parametrize(
    "port",
    [
        make_pipeline(ExtraTreeClassifier(random_state=0)),
        "py:sklearn.tree.ExtraTreeClassifier(random_state=0)",
    ],
)
def test_a_fixed_random_state_is_replaced_openly(check, without_report, port):
    result = check(port, ExtraTreeClassifier(), PLAIN)
    assert result.verdict == "equivalent"
    assert "The port fixes" in str(result)


def test_a_seed_that_cannot_be_replaced_is_named_as_the_cause(check, without_report):
    result = check("RT(-S 3)", "RT", PLAIN)
    assert result.verdict == "different"
    assert "the port gave one answer for every seed" in str(result)


def test_a_failed_fit_never_passes(check):
    result = check(wrong_ports.TwoClassesOnly(), "LDA", datasets="probe-plain,probe-three-classes")
    assert column(result, "verdict") == {"probe-plain": "equivalent", "probe-three-classes": "error"}
    assert "ValueError" in (result.run.folder / "report.html").read_text()
    assert "too many classes" in result.run.failures[0].result.detail
    assert ElementTree.parse(result.run.folder / "junit.xml").getroot().get("errors") == "1"
    assert check(wrong_ports.FailsWithSomeSeeds(), "LDA", PLAIN).verdict == "error"
    assert (
        check("LDA", wrong_ports.TwoClassesOnly(), datasets="probe-three-classes").verdict == "inconclusive"
    )


def test_a_probe_that_the_original_cannot_run_is_shown_as_not_applicable(check):
    result = check("GLM", "GLM", datasets="probe-plain,probe-three-classes")
    assert result.verdict == "identical"
    assert column(result, "status") == {"probe-plain": "ok", "probe-three-classes": "not applicable"}
    assert "GLM takes two classes only" in (result.run.folder / "report.html").read_text()
    assert ElementTree.parse(result.run.folder / "junit.xml").getroot()[0].get("skipped") == "1"


def test_a_dataset_that_is_too_small_keeps_the_pair_from_passing(check, without_report):
    tiny = replace(
        PLAIN, name="tiny", inputs=PLAIN.inputs[:12], outcome=PLAIN.outcome[:12], rows=PLAIN.rows[:12]
    )
    assert check("LDA", "LDA", [PLAIN, tiny]).verdict == "inconclusive"


def test_groups_stay_whole_and_given_folds_are_used():
    (pair,) = make_pairs([("LDA", "LDA")], [], "paper")
    split = holdout(replace(PLAIN, groups=PLAIN.rows // 4), pair, "paper", 1).split
    assert not set(split.train // 4) & set(split.test // 4)
    split = holdout(
        replace(PLAIN, roles={"folds": pd.Series(PLAIN.rows % 4, dtype="category")}), pair, "paper", 1
    ).split
    assert split.test.tolist() == list(range(0, 200, 4))


def test_a_holdout_column_gives_the_test_rows(check, without_report):
    frame = PLAIN.inputs.assign(sick=PLAIN.outcome, part=np.where(PLAIN.rows % 3, "train", "test"))
    result = check("LDA-py", "LDA", frame, target="sick", holdout="part")
    assert {tuple(fit.split.test) for fit in result.run.fits} == {tuple(range(0, 200, 3))}


def test_a_tables_name_changes_no_figure(check, without_report):
    first, second = (check("RT-py", "RT", replace(PLAIN, name=name, seed_name="")).table for name in "ab")
    figures = first.select_dtypes("number").columns.drop("speed_ratio")
    pd.testing.assert_frame_equal(first[figures], second[figures])


def test_pairs_that_share_a_side_get_the_verdicts_that_they_get_alone(check):
    pairs = [("LDA-py", "LDA"), ("NB-py", "LDA"), ("NB-py", "NB")]
    settings = {"datasets": "probe-missing", "protocol": "sound"}
    together = check(pairs=pairs, **settings)
    assert together.summary[["port", "learner", "verdict"]].to_numpy().tolist() == [
        ["LDA-py", "LDA", "identical"],
        ["NB-py", "LDA", "different"],
        ["NB-py", "NB", "identical"],
    ]
    assert len(list(together.run.folder.glob("figures/*.svg"))) == 3
    assert str(together).count("probe-missing:") == 3
    alone = check(*pairs[1], **settings)
    assert together.table.loc[1, "probability_between"] == alone.table.loc[0, "probability_between"]


def test_assert_equivalent_takes_frames_and_arrays_and_leaves_no_files(tmp_path, without_report):
    frame = PLAIN.inputs.assign(sick=PLAIN.outcome)
    options = bridge.RunOptions(jobs=1, progress=False)
    result = bridge.assert_equivalent(
        LinearDiscriminantAnalysis(), "LDA", frame, target="sick", options=options
    )
    assert not result.run.folder.exists()
    arrays = PLAIN.inputs.to_numpy(), np.where(PLAIN.outcome, "yes", "no")
    with pytest.raises(AssertionError, match=r"py:Squared against LDA: different(.|\n)*see rows \d+"):
        bridge.assert_equivalent(wrong_ports.Squared(), "LDA", arrays, options=options)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"against": None}, "go together"),
        ({"learners": "NB"}, "either --learners"),
        ({"data": PLAIN.inputs}, "sources="),
        ({"require": "same"}, "identical or equivalent"),
        ({"tolerance": -1}, "from 0 to below 1"),
        ({"against": "absent.rds"}, "no file absent.rds"),
        ({"seeds": 4}, "from 5 to"),
        ({"datasets": "wdcb"}, "no dataset 'wdcb'"),
        ({"data": DataOptions(target="y")}, "need a file"),
        ({"sources": PLAIN.inputs}, "--target"),
        ({"sources": (PLAIN.inputs, PLAIN.outcome[:9])}, "a row for each"),
        ({"sources": (PLAIN.inputs, PLAIN.inputs["a"])}, "must hold classes"),
        ({"sources": (PLAIN.inputs[:12], PLAIN.outcome[:12])}, "each need 10 rows"),
        ({"sources": PLAIN.inputs.to_numpy()}, r"tuple \(X, y\)"),
        ({"against": "GLM", "datasets": "probe-three-classes"}, "two classes only"),
    ],
)
def test_bad_input_is_refused(check, settings, message):
    with pytest.raises(bridge.InputError, match=message):
        check(**{"port": "LDA", "against": "LDA", **settings})
