"""Options that refer to classes, inputs or weights, against the R packages called without mlr."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from xgboost import XGBClassifier

import bridge
from bridge.errors import FitError, InputError

NUMERIC = ("site", "age", "dose", "noise")
WITH_WARD = ("site", "ward", "age", "dose", "noise")
# Each helper gives the probabilities and the labels. `x` has the three numeric inputs that vary.
SCRIPT = """
d <- read.csv("clinic.csv", stringsAsFactors = TRUE)
x <- d[c("age", "dose", "noise")]
# R's own order, which is alphabetical, and then ours, for learners whose random draws go by level.
two <- d$two; three <- d$three
two_ <- factor(two, c("control", "case")); three_ <- factor(three, c("low", "mid", "high"))
lda <- function(y, ...) with(predict(MASS::lda(x, y, ...)), data.frame(posterior, label = class))
qda <- function(y, ...) with(predict(MASS::qda(x, y, ...)), data.frame(posterior, label = class))
both <- function(m, label = "class") {
  data.frame(unclass(predict(m, x, type = "prob")), label = predict(m, x, type = label))
}
rpart <- function(y, ...) both(do.call(rpart::rpart, list(y ~ ., cbind(x, y), ...)))
forest <- function(y, ...) both(randomForest::randomForest(x, y, ntree = 51, ...), "response")
c50 <- function(y, ...) both(C50::C5.0(x, y, control = C50::C5.0Control(seed = 1), ...))
linear <- function(y, ...) {
  data.frame(label = predict(LiblineaR::LiblineaR(as.matrix(x), y, type = 2, ...), x)$predictions)
}
svm <- function(y, ...) {
  m <- e1071::svm(x, y, probability = TRUE, ...)
  data.frame(attr(predict(m, x, probability = TRUE), "probabilities"), label = predict(m, x))
}
ksvm <- function(y, ...) {
  m <- kernlab::ksvm(y ~ ., cbind(x, y), prob.model = TRUE, kpar = list(sigma = 0.5), ...)
  data.frame(label = kernlab::predict(m, x))
}
ranger <- function(y, ...) {
  m <- ranger::ranger(x = x, y = y, probability = TRUE, num.trees = 20, num.threads = 1, ...)
  data.frame(predict(m, x)$predictions)
}
mda <- function(y, ...) {
  m <- mda::mda(y ~ ., cbind(x, y), start.method = "lvq", ...)  # mlr's default.
  data.frame(predict(m, x, type = "posterior"))
}
cforest <- function(y, ...) {
  m <- party::cforest(y ~ ., cbind(x, y), controls = party::cforest_unbiased(ntree = 9, mtry = 2), ...)
  setNames(data.frame(do.call(rbind, party::treeresponse(m, newdata = x))), levels(y))
}
gbm <- function(...) {
  m <- gbm::gbm.fit(x, (two == "case") + 0, n.trees = 100, shrinkage = 0.1, verbose = FALSE, ...)
  data.frame(case = predict(m, x, 100, type = "response"))
}
"""
RANGER = "mlr:classif.ranger(num.trees=20, "
CASES = [
    ("two", "LDA(prior=c(case=.8, control=.2))", "lda(two, prior = c(.8, .2))"),
    ("two", "LDA(prior=[.8, .2], class_order=[case, control])", "lda(two, prior = c(.8, .2))"),
    ("three", "LDA(prior=[.6, .3, .1], class_order=[high, low, mid])", "lda(three, prior = c(.6, .3, .1))"),
    ("three", "mlr:classif.qda(prior={high: .6, low: .3, mid: .1})", "qda(three, prior = c(.6, .3, .1))"),
    ("two", "rpart(parms=list(prior=c(case=.7, control=.3)))", "rpart(two, parms = list(prior = c(.7, .3)))"),
    (
        "two",
        "rpart(parms={loss: {case: {control: 5}}})",
        "rpart(two, parms = list(loss = matrix(c(0, 1, 5, 0), 2)))",
    ),
    (
        "three",
        "rpart(parms=list(loss=matrix(c(0,1,1,6,0,2,3,1,0), 3)), class_order=[high, low, mid])",
        "rpart(three, parms = list(loss = matrix(c(0,1,1,6,0,2,3,1,0), 3)))",
    ),
    ("two", "rpart(cost=[1, 9, 1, 1])", "rpart(two, cost = c(9, 1, 1))"),
    ("two", "RF(ntree=51, classwt={case: 5})", "forest(two_, classwt = c(case = 5, control = 1))"),
    ("two", "RF(ntree=51, cutoff=c(case=.1, control=.9))", "forest(two_, cutoff = c(case=.1, control=.9))"),
    (
        "three",
        "RF(ntree=51, sampsize=c(high=40, low=9, mid=20), cutoff=c(high=.61, low=.17, mid=.22))",
        "forest(three_, sampsize = c(high=40, low=9, mid=20), cutoff = c(high=.61, low=.17, mid=.22))",
    ),
    ("two", "SVM(wi=c(case=5))", "linear(two, wi = c(case = 5, control = 1))"),
    ("three", "SVM(wi=c(mid=5))", "linear(three, wi = c(mid = 5, low = 1, high = 1))"),
    ("two", "mlr:classif.svm(class.weights={case: 5})", "svm(two_, class.weights = c(case = 5))"),
    ("three", "mlr:classif.svm(class.weights={mid: 5})", "svm(three_, class.weights = c(mid = 5))"),
    (
        "two",
        "mlr:classif.ksvm(sigma=.5, class.weights={case: 5})",
        "ksvm(two_, class.weights = c(case = 5, control = 1))",
    ),
    ("three", RANGER + "class.weights={high: 9})", "ranger(three_, class.weights = c(1, 1, 9))"),
    ("two", RANGER + "sample.fraction={case: .3, control: .1})", "ranger(two_, sample.fraction = c(.1, .3))"),
    ("two", RANGER + "always.split.variables=dose)", "ranger(two_, always.split.variables = 'dose')"),
    ("three", "MDA(subclasses={low: 1, mid: 2, high: 4})", "mda(three_, subclasses = c(1, 2, 4))"),
    ("two", "R-GBM(var.monotone=[0, 1, -1, 0])", "gbm(var.monotone = c(1, -1, 0))"),
    ("two", "R-GBM", "gbm(w = d$weight)"),
    ("three", "rpart", "rpart(three, weights = d$weight)"),
    ("two", "CF(ntree=9, mtry=2)", "cforest(two_, weights = d$weight)"),
    ("two", "C50", "c50(two_, weights = d$weight)"),
]


@pytest.fixture(scope="module")
def plain(clinic, toolchain, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    clinic.to_csv(folder / "clinic.csv", index=False)
    calls = [f"set.seed(1); write.csv({call}, '{at}.csv')" for at, (*_, call) in enumerate(CASES)]
    (folder / "plain.R").write_text("\n".join([SCRIPT, *calls]))
    subprocess.run(["Rscript", "plain.R"], cwd=folder, env=toolchain.environment(), check=True)
    return {call: pd.read_csv(folder / f"{at}.csv", index_col=0) for at, (*_, call) in enumerate(CASES)}


@pytest.mark.parametrize(("outcome", "name", "call"), CASES, ids=[name for _, name, _ in CASES])
def test_an_option_acts_as_in_a_plain_call(outcome, name, call, plain, fitted, clinic):
    ours, classes = fitted(name, outcome, weighted="d$weight" in call), clinic[outcome].cat.categories
    for column, expected in plain[call].items():
        if column == "label":
            assert list(classes[ours.labels]) == list(expected)
        else:
            np.testing.assert_allclose(ours.scores[:, classes.get_loc(column)], expected, atol=1e-8)


@pytest.mark.parametrize("name", ["XGB", "mlr:classif.xgboost"])
@pytest.mark.parametrize(
    ("outcome", "written", "expected"),
    [
        ("two", "scale_pos_weight=5", {"scale_pos_weight": 5}),
        ("two", "base_score=0.1", {"base_score": 0.1}),
        ("two", "monotone_constraints={age: 1, dose: -1}", {"monotone_constraints": {"age": 1, "dose": -1}}),
        ("two", "monotone_constraints=c(1, 0, 1, 0, 0)", {"monotone_constraints": {"age": 1}}),
        ("three", "monotone_constraints={age: 1}", {"monotone_constraints": {"age": 1}}),
        ("two", 'objective="multi:softprob"', {"objective": "multi:softprob", "num_class": 2}),
        ("two", "interaction_constraints=[[age, noise]]", {"interaction_constraints": [["age", "noise"]]}),
        ("two", "eta=0.3", {}),
    ],
)
def test_xgboost_in_r_agrees_with_its_python_package(name, outcome, written, expected, fitted, clinic):
    weighted = not expected
    ours = fitted(f"{name}(nrounds=5, max_depth=3, {written})", outcome, WITH_WARD, weighted)
    inputs = pd.get_dummies(clinic["ward"]).join(clinic[["age", "dose", "noise"]])
    original = XGBClassifier(n_estimators=5, max_depth=3, n_jobs=1, **expected)
    original.fit(inputs, clinic[outcome].cat.codes, sample_weight=clinic["weight"] if weighted else None)
    np.testing.assert_allclose(ours.scores, original.predict_proba(inputs), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "outcome", "message"),
    [
        ("RF(classwt=[1, 5])", "two", r'Write classwt=\{"control": ..., "case": ...\}'),
        ("rpart(parms={loss: [[0, 1], [5, 0]]})", "two", "in which order"),
        ("RF(classwt={cases: 5})", "two", "classes in training are control, case"),
        ("LDA(prior={low: .5, mid: .5})", "three", "no value for the class 'high'"),
        ("LDA(prior=[.2, .8], class_order=[case])", "two", "each class once"),
        ("XGB(scale_pos_weight=2)", "three", "needs two classes"),
        ("XGB(monotone_constraints=1)", "two", "each of the 5 inputs"),
        ("XGB(monotone_constraints={ward: 1})", "two", "categories have no order"),
        ("R-GBM(var.monotone={ward: 1})", "two", "categories have no order"),
        ("XGB(interaction_constraints=[[1, 2]])", "two", "names of inputs"),
        ('XGB(objective="binary:logitraw")', "two", "objective must be"),
        ("RF(strata=ward)", "two", "cannot be set"),
        ("NB(classwt={case: 5})", "two", "classwt"),
    ],
)
def test_what_would_be_a_guess_is_refused(name, outcome, message, fitted):
    with pytest.raises((FitError, InputError), match=message):
        fitted(name, outcome, WITH_WARD)


def test_a_learner_without_row_weights_refuses_them(fitted):
    with pytest.raises(FitError, match="no row weights"):
        fitted("NB", weighted=True)


def test_class_weights_survive_the_calibration_of_svm(clinic):
    inputs, outcome = clinic[["age", "dose"]], clinic["two"].astype(str)
    plain, weighted = (bridge.Classifier(name).fit(inputs, outcome) for name in ("SVM", "SVM(wi={case: 5})"))
    assert (weighted.predict(inputs) == "case").mean() > (plain.predict(inputs) == "case").mean() + 0.15


def test_the_python_port_of_xgboost_takes_the_same_options(clinic):
    options = "nrounds=20, subsample=1, colsample_bytree=1, scale_pos_weight=5, base_score=0.3"
    inputs, outcome = clinic[list(WITH_WARD)], clinic["two"].cat.codes
    original, port = (
        bridge.Classifier(f"{name}({options}, monotone_constraints={{age: 1}})").fit(inputs, outcome)
        for name in ("XGB", "XGB-py")
    )
    np.testing.assert_allclose(port.predict_proba(inputs), original.predict_proba(inputs), atol=1e-5)
