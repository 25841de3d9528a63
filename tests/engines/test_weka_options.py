"""Options that refer to classes, attributes or weights, against Weka's command line."""

import os
import shlex
import subprocess

import numpy as np
import pytest

import bridge
from bridge.engines.java import classpath
from bridge.errors import FitError, InputError
from tests.ports.tables import write_arff

INPUTS = ("site", "ward", "age", "dose", "noise")
META = "weka.classifiers.meta"
LOGISTIC = "-W weka.classifiers.functions.Logistic"
FILTERS = "weka.filters.unsupervised.attribute"
COSTS = f"{META}.CostSensitiveClassifier"


@pytest.fixture
def command_line(clinic, toolchain, tmp_path):
    """Weka's probabilities and labels for a file that declares the classes in sorted order."""

    def run(classifier, options, outcome="two", weighted=False, inputs=INPUTS):
        ours = clinic[outcome].cat.categories
        rows = clinic[list(inputs)].assign(y=clinic[outcome].cat.reorder_categories(sorted(ours)))
        train = write_arff(tmp_path / "rows.arff", rows, weights=clinic["weight"] if weighted else None)
        output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 10"
        java = [toolchain.java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", f"-Duser.home={tmp_path}"]
        java += ["-Dweka.packageManager.offline=true", "-cp", os.pathsep.join(classpath(toolchain))]
        command = [*java, classifier, "-t", train, "-T", train, "-classifications", output]
        printed = subprocess.check_output([*command, *shlex.split(options)], env=toolchain.environment())
        lines = [
            line.split(",") for line in printed.decode().replace("*", "").splitlines() if line[:1].isdigit()
        ]
        scores = np.array([line[4:] for line in lines], dtype=float)
        return scores[:, np.argsort(np.argsort(ours))], [
            ours.get_loc(line[2].split(":")[1]) for line in lines
        ]

    return run


@pytest.mark.parametrize(
    ("outcome", "classifier", "options"),
    [
        ("two", COSTS, f'-cost-matrix "[0 5; 1 0]" {LOGISTIC}'),
        ("three", COSTS, f"-M -cost-matrix '[0 6 3; 1 0 1; 1 2 0]' {LOGISTIC} -- -R 2"),
        ("three", f"{META}.IterativeClassifierOptimizer", "-metric Recall -class-value-index 0 -F 3"),
        ("two", f"{META}.FilteredClassifier", f'-F "{FILTERS}.Remove -R 3" {LOGISTIC}'),
        ("two", f"{META}.FilteredClassifier", f'-F "{FILTERS}.RemoveByName -E ^do.*" {LOGISTIC}'),
        ("two", f"{META}.FilteredClassifier", f'-F "{FILTERS}.AddExpression -E a3*a4" {LOGISTIC}'),
        (
            "three",
            "weka.classifiers.lazy.IBk",
            r'-K 5 -A "weka.core.neighboursearch.LinearNNSearch -A \"weka.core.EuclideanDistance -R 3,4\""',
        ),
    ],
)
def test_an_option_acts_as_on_the_command_line(outcome, classifier, options, command_line, fitted):
    order = {"two": "case,control", "three": "high,low,mid"}[outcome]
    ours = fitted(f"weka:{classifier}(-class-order {order} {options})", outcome, INPUTS)
    scores, labels = command_line(classifier, options, outcome)
    np.testing.assert_allclose(ours.scores, scores, atol=1e-6)
    assert ours.labels.tolist() == labels


def test_a_class_is_found_by_its_label(command_line, fitted):
    classifier = f"{META}.AttributeSelectedClassifier"
    wrapper = "weka.attributeSelection.WrapperSubsetEval -B weka.classifiers.bayes.NaiveBayes -E f-meas"
    options = f'-E "{wrapper} -IRClass mid" {LOGISTIC}'
    ours = fitted(f"weka:{classifier}(-class-order high,low,mid {options})", "three", INPUTS[1:])
    np.testing.assert_allclose(
        ours.scores, command_line(classifier, options, "three", inputs=INPUTS[1:])[0], atol=1e-6
    )


@pytest.mark.parametrize("classifier", ["weka.classifiers.trees.J48", "weka.classifiers.functions.Logistic"])
def test_row_weights_act_as_in_an_arff_file(classifier, command_line, fitted):
    ours = fitted(f"weka:{classifier}", columns=INPUTS, weighted=True)
    np.testing.assert_allclose(ours.scores, command_line(classifier, "", weighted=True)[0], atol=1e-6)


@pytest.mark.parametrize(
    ("written", "meant"), [("-C 2", "-M -C 2"), ("-V -1", "-M"), ("-M=off -C 2", "-C 2")]
)
def test_an_option_keeps_the_other_sound_defaults(written, meant, command_line, clinic):
    model = bridge.Classifier(f"SMO({written})").fit(clinic[list(INPUTS)], clinic["two"].astype(str))
    scores, _ = command_line("weka.classifiers.functions.SMO", meant, inputs=INPUTS[1:])
    np.testing.assert_allclose(model.predict_proba(clinic[list(INPUTS)])[:, ::-1], scores, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (f'weka:{COSTS}(-cost-matrix "[0 5; 1 0]")', 'Add -class-order "control,case"'),
        (f'weka:{META}.Bagging(-W {COSTS} -- -cost-matrix "[0 5; 1 0]")', "in which order"),
        (f"weka:{META}.IterativeClassifierOptimizer(-class-value-index 0)", "in which order"),
        (f'weka:{COSTS}(-class-order case,control -cost-matrix "[0 1 1; 1 0 1; 1 1 0]")', "for each class"),
        ("J48(-class-order yes,no)", "names 'yes'"),
        ("k-NN(-I -F)", "Illegal options: -F"),
        ("J48(-R -C 0.1)", "reduced error pruning"),
    ],
)
def test_what_would_be_a_guess_is_refused(name, message, fitted):
    with pytest.raises((FitError, InputError), match=message):
        fitted(name)


@pytest.mark.parametrize("search", ["KDTree", "LinearNNSearch -A weka.core.ManhattanDistance"])
def test_another_search_does_not_let_one_row_change_the_next(search, clinic):
    inputs = clinic[["age", "dose", "noise"]]
    model = bridge.Classifier(f'k-NN(-A "weka.core.neighboursearch.{search}")').fit(inputs, clinic["two"])
    after_outlier = inputs.iloc[[0, *range(40)]].assign(age=[500, *inputs["age"][:40]])
    np.testing.assert_array_equal(model.predict_proba(after_outlier)[1:], model.predict_proba(inputs[:40]))


def test_a_learner_without_row_weights_refuses_them(fitted):
    with pytest.raises(FitError, match="no row weights"):
        fitted("1-R", weighted=True)
