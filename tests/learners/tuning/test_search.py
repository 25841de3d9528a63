"""The search sees training rows alone, and picks what scikit-learn's and mlr's own searches pick."""

import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bridge
from bridge import Classifier, FitError
from bridge.analysis.measures.metrics import score_table
from bridge.engines.records import Matrix, TrainingData
from bridge.experiment.plan import Task, plan_jobs
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.lookup import resolve
from bridge.learners.tuning.search import inner_splits
from tests.experiment.test_faults import stop
from tests.patients import patients
from tests.tables import answers, blobs, dataset, run

NEIGHBOURS = "py:sklearn.neighbors.KNeighborsClassifier"
ENDLESS = "R-GBM(n.trees=tune(10, 3000000, 3000001))"
MLR_SEARCH = """
suppressMessages(library(mlr))
rows <- read.csv("rows.csv")
task <- makeClassifTask(data = transform(rows[names(rows) != "fold"], y = factor(y)), target = "y")
folds <- makeResampleInstance(makeResampleDesc("CV", iters = 5), task)
folds$test.inds <- unname(split(seq_len(nrow(rows)), rows$fold))
folds$train.inds <- lapply(folds$test.inds, function(test) setdiff(seq_len(nrow(rows)), test))
grid <- makeParamSet(
  makeDiscreteParam("minbucket", c(2, 8, 20)), makeDiscreteParam("maxdepth", c(1, 3))
)
learner <- makeLearner("classif.rpart", predict.type = "prob")
found <- tuneParams(learner, task, folds, auc, grid, makeTuneControlGrid(), show.info = FALSE)
write.csv(as.data.frame(found$opt.path), "path.csv")
write.csv(as.data.frame(found$x), "chosen.csv", row.names = FALSE)
"""


def splits_within(data, fit):
    """The inner splits of a stored fit, as positions in the dataset."""
    (job,), tables = plan_jobs([Task(data, [fit.split], [resolve("LDA")])], "sound", 1, False)
    return inner_splits(tables[job.token], fit.split.train, job.seed)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([None, 15, 40]))
def test_inner_splits_are_stratified_keep_groups_whole_and_stay_within_the_rows(seed, n_classes, n_groups):
    generator = np.random.default_rng(seed)
    outcome = generator.integers(n_classes, size=150)
    groups = n_groups and generator.integers(n_groups, size=150)
    rows = generator.permutation(150)[:120]
    table = TrainingData(Matrix(np.zeros((150, 1)), (0,)), outcome, n_classes, groups)
    splits = inner_splits(table, rows, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == sorted(rows)
    for split in splits:
        assert sorted([*split.train, *split.test]) == sorted(rows)
        if n_groups:
            assert not set(groups[split.train]) & set(groups[split.test])
        else:
            assert np.abs(np.bincount(outcome[split.test]) - np.bincount(outcome[rows]) / 5).max() < 1


@pytest.mark.parametrize(("classes", "scoring"), [(2, "roc_auc"), (3, "roc_auc_ovr")])
def test_it_picks_what_grid_search_picks(tmp_path, classes, scoring):
    data = dataset(gap=0.5, classes=classes)
    data.inputs["x1"] *= 100
    data.inputs.loc[::7, "x0"] = np.nan
    learner = f"{NEIGHBOURS}(n_neighbors=tune(1, 5, 15, 41), p=tune(1, 2))"
    fits = run(tmp_path, [learner], data, splits=3, protocol="sound").fits
    for fit in fits:
        search = GridSearchCV(
            # The scaler comes first, since ours too is learnt from the known values alone.
            make_pipeline(StandardScaler(), SimpleImputer(strategy="median"), KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": [1, 5, 15, 41], "kneighborsclassifier__p": [1, 2]},
            scoring=scoring,
            cv=[(split.train, split.test) for split in splits_within(data, fit)],
            refit=False,
        ).fit(data.inputs, data.outcome)
        tuning = fit.result.tuning
        assert [trial.auc for trial in tuning.trials] == pytest.approx(search.cv_results_["mean_test_score"])
        assert list(tuning.chosen.values()) == list(map(str, search.best_params_.values()))


def test_it_picks_what_mlr_picks(tmp_path, toolchain):
    data = dataset(gap=0.7, rows=200)
    (fit,) = run(tmp_path / "run", ["rpart(minbucket=tune(2, 8, 20), maxdepth=tune(1, 3))"], data, 1).fits
    rows = data.inputs.assign(y=data.outcome, fold=-1)
    for split in splits_within(data, fit):
        rows.loc[split.test, "fold"] = split.number
    rows.iloc[fit.split.train].to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "plain.R").write_text(MLR_SEARCH)
    subprocess.run(["Rscript", "plain.R"], cwd=tmp_path, env=toolchain.environment(), check=True)
    theirs = pd.read_csv(tmp_path / "path.csv").sort_values(["minbucket", "maxdepth"])
    assert [trial.auc for trial in fit.result.tuning.trials] == pytest.approx(list(theirs["auc.test.mean"]))
    assert fit.result.tuning.chosen == pd.read_csv(tmp_path / "chosen.csv", dtype=str).iloc[0].to_dict()


def test_on_shuffled_outcomes_the_score_is_chance_though_the_inner_score_is_not(tmp_path):
    learner, outer, inner = "k-NN-py(k=tune(1, 2, 3, 5, 8, 13, 21, 34))", [], []
    for seed in range(30):
        data = dataset(rows=200, seed=seed)
        data = replace(data, outcome=np.random.default_rng(seed).permutation(data.outcome))
        result = run(tmp_path / str(seed), [learner], data, splits=1)
        outer.append(score_table(result)["auc"].item())
        inner.append(max(trial.auc for trial in result.fits[0].result.tuning.trials))
    # The standard error of an AUC of 10 rows against 10, averaged over the tables.
    assert abs(np.mean(outer) - 0.5) < 2.5 * np.sqrt(21 / 1200 / len(outer))
    assert np.mean(inner) > 0.525


@pytest.mark.parametrize("protocol", ["paper", "sound"])
def test_changing_the_test_rows_changes_no_choice(tmp_path, protocol):
    learners, data = ["tuned:R-kNN", "J48(-M tune(2, 9, 20))", "tuned:SVM-py"], dataset(gap=0.5)
    data.inputs.loc[::9, "x0"] = np.nan
    before = run(tmp_path, learners, data, splits=1, protocol=protocol)
    split = before.fits[0].split
    inputs, outcome = data.inputs.copy(), data.outcome.copy()
    inputs.iloc[split.test], outcome[split.test] = 1000 - inputs.iloc[split.test], 1 - outcome[split.test]
    task = Task(replace(data, inputs=inputs, outcome=outcome), [split], list(map(resolve, learners)))
    options = bridge.RunOptions(out=tmp_path, jobs=1, progress=False)
    after = run_experiment([task], study="test", protocol=protocol, options=options)
    assert (after.fitted, after.failures) == (3, [])
    assert [fit.result.tuning for fit in after.fits] == [fit.result.tuning for fit in before.fits]
    assert answers(after) != answers(before)


@pytest.mark.parametrize(
    ("learner", "values"),
    [
        ("mlr:classif.randomForest(ntree=9, classwt=c(no={}, yes=1))", "3, 9"),
        ("XGB(nrounds=3, scale_pos_weight={})", "3, 9"),
        ("weka:weka.classifiers.trees.RandomTree(-M {})", "3, 9"),
        ("GBM(ntrees={})", "1, 2"),
        ('py:sklearn.linear_model.LogisticRegression(class_weight={{"no": {}}})', "3, 9"),
    ],
)
def test_the_fit_is_the_untuned_fit_with_the_chosen_value(tmp_path, learner, values):
    table, tuned = patients(80), learner.format(f"tune({values})")
    plain = {value: learner.format(value) for value in values.split(", ")}
    learners = {"tuned": tuned, **{f"with {value}": each for value, each in plain.items()}}
    options = bridge.RunOptions(out=tmp_path, jobs=1, progress=False)
    result = bridge.compare(
        table, "outcome", positive="no", learners=learners, schemes="2cv", options=options
    )
    given = answers(result.run)
    for fit in result.run.fits[::3]:
        place, (value,) = (fit.dataset, "2cv", fit.split.number), fit.result.tuning.chosen.values()
        assert [each for each in plain if given[*place, f"with {each}"] == given[*place, "tuned"]] == [value]

    X, y = table.drop(columns=["patient_id", "outcome"]), table["outcome"]
    model = Classifier(tuned, positive_index=0).fit(X, y)
    same = Classifier(learner.format(*model.tuning_.chosen.values()), positive_index=0).fit(X, y)
    assert model.predict_proba(X).tolist() == same.predict_proba(X).tolist()


def test_options_given_apart_can_be_tuned():
    X, y = blobs(gap=0.7)
    models = [
        Classifier("J48(-M tune(60, 5))"),
        Classifier("J48", options="-M tune(60, 5)"),
        Classifier("J48", options={"M": "tune(60, 5)"}),
    ]
    assert [model.fit(X, y).tuning_.chosen for model in models] == [{"M": "5"}] * 3
    assert Classifier("rpart", options={"cp": "tune(1, 0.01)"}).fit(X, y).tuning_.chosen == {"cp": "0.01"}
    assert Classifier("rpart(cp=tune(1, 0.01))", options={"cp": 1}).fit(X, y).tuning_ is None


def test_groups_keep_copies_of_a_row_from_choosing_one_neighbour():
    X, y = blobs(gap=0.5, rows=80)
    copies = np.repeat(np.arange(80), 3)
    model = Classifier("k-NN-py(k=tune(1, 45))")
    assert model.fit(X.iloc[copies], y[copies]).tuning_.chosen == {"k": "1"}
    assert model.fit(X.iloc[copies], y[copies], groups=copies).tuning_.chosen == {"k": "45"}


@pytest.mark.parametrize("values", ["3, 5", "5, 3"])
def test_a_tie_goes_to_the_value_listed_first(values):
    assert Classifier(f"k-NN-py(k=tune({values}))").fit(*blobs(gap=20)).tuning_.chosen == {"k": values[0]}


def test_a_failed_candidate_is_not_chosen_and_if_all_fail_so_does_the_fit(tmp_path):
    faulty = "py:tests.misbehaving.Faulty(fault=tune({}))"
    some, every = (
        fit.result
        for fit in run(
            tmp_path, [faulty.format("nan, crash, none"), faulty.format("error, nan")], splits=1
        ).fits
    )
    assert some.tuning.chosen == {"fault": "none"}
    assert [trial.error[:19] for trial in some.tuning.failures] == [
        "the learner gave Na",
        "its process crashed",
    ]
    assert (every.status, every.test) == ("failed", None)
    assert "every candidate" in every.message and "as asked" not in every.message
    assert every.detail == "every candidate failed; with fault=error: ValueError: as asked"


def test_a_single_case_cannot_be_tuned_on():
    with pytest.raises(FitError, match="too few training rows"):
        Classifier("tuned:k-NN-py").fit(blobs(rows=20)[0], np.arange(20) == 0)


def test_fits_are_reused_with_their_choices_unless_the_grid_changes(tmp_path):
    first = run(tmp_path, ["k-NN-py(k=tune(3, 9))"], splits=1)
    again = run(tmp_path, ["Near=k-NN-py(k=tune(3,9))"], splits=1)
    assert (again.fitted, again.fits[0].result.tuning) == (0, first.fits[0].result.tuning)
    assert run(tmp_path, ["k-NN-py(k=tune(9, 3))", "k-NN-py(k=9)"], splits=1).fitted == 2


def test_the_time_limit_is_for_the_whole_search(tmp_path):
    result = run(tmp_path, [ENDLESS], splits=1, timeout=1).fits[0].result
    assert (result.status, result.message) == ("timeout", "stopped at the time limit of 1 s")
    assert run(tmp_path, ["LDA"], splits=1).failures == []


def test_ctrl_c_ends_the_search_and_leaves_no_process(tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    command = [sys.executable, "-m", "bridge", "compare", tmp_path / "cohort.csv", "--target", "outcome"]
    process = psutil.Popen(
        [*command, "--learners", ENDLESS, "--jobs", "1", "--out", tmp_path / "run"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not (tmp_path / "run" / "fits.sqlite-wal").exists():
        time.sleep(0.05)
    time.sleep(1)
    assert "Traceback" not in stop(process, signal.SIGINT)
    assert process.returncode == 130
