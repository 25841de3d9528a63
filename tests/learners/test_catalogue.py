import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

import bridge
from bridge.errors import InputError
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, catalogue, resolve, resolve_all
from bridge.learners.options import parse_options


def test_has_the_papers_learners_and_marks_the_six_ports():
    papers = (
        "C50 XT CDT CART RT FPA RoF RF GBM XGB CF AB DL MLP GP GLM k-NN SVM LDA MDA NB 1-R PART SAEDNN RIP"
    )
    assert list(BENCHMARK_IDS) == papers.split()
    ports = {name for name in BENCHMARK_IDS if resolve(name).port_of}
    assert ports == {"CDT", "CART", "FPA", "XT", "RoF", "SAEDNN"}


def test_ids_are_distinct_whatever_their_case():
    ids = [learner.id.lower() for learner in catalogue()]
    assert len(set(ids)) == len(ids)
    assert resolve("K-nn").id == "k-NN"


def test_reads_a_list_with_options():
    found = resolve_all("rf(ntree=10, mtry=2), J48(-C 0.1),py:sklearn.svm.SVC(C=2,kernel=linear)")
    assert [learner.options for learner in found] == [
        {"ntree": 10, "mtry": 2},
        "-C 0.1",
        {"C": 2, "kernel": "linear"},
    ]
    assert found[0].id == "RF(ntree=10, mtry=2)"


def test_reads_values_as_r_or_python_writes_them():
    options = parse_options("a=TRUE, b=c(1, 2), c=[3], d='x, y', e=-1e-3, f.g=None", "r")
    assert options == {"a": True, "b": [1, 2], "c": [3], "d": "x, y", "e": -0.001, "f.g": None}


def test_given_options_win_over_sound_settings():
    options = resolve("XGB(nrounds=3)").spec("sound").options
    assert (options["nrounds"], options["eta"]) == (3, 0.05)
    assert resolve("XGB").spec("paper").options == {}


def test_a_port_named_directly_is_still_a_port():
    assert resolve("weka:clinbridge.weka.SimpleCartPort").port_of == "Weka SimpleCart"


def test_an_estimator_object_is_a_learner_whose_fits_are_not_reused():
    learner = resolve(LogisticRegression(C=3))
    assert (learner.id, learner.reusable) == ("py:LogisticRegression", False)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("FR", "no learner 'FR'"),
        ("RF,rf", "named twice"),
        (" , ", "No learner"),
        ("RF(ntree=1", "closing parenthesis"),
        ("RF(ntree)", "name=value"),
        ("RF(ntree=system('id'))", "name=value"),
        ("RF(ntrees=5)", "ntrees"),
        ("J48(-Z 3)", "-Z"),
        ("GBM(trees=5)", "no option trees"),
        ("mlr:classif.nothing", "no classifier"),
        ("mlr:regr.lm", "no classifier"),
        ("weka:weka.classifiers.trees.J4", "no class"),
        ("weka:weka.classifiers.functions.LinearRegression", "does not predict classes"),
        ("py:no.such.Thing", "No module"),
        ("OLA(pool=3)", "must list learners"),
        ("spss:tree", "no engine"),
        ([LinearRegression()], "regressor"),
        ([LogisticRegression], "not a learner"),
    ],
)
def test_says_what_is_wrong_with_a_name(written, message):
    with pytest.raises(InputError, match=message):
        resolve_all(written)


def test_a_pool_takes_hyphenated_ids_and_is_marked_if_it_holds_a_port():
    plain, ported = resolve("OLA(pool=[k-NN, 1-R])"), resolve("OLA(pool=[XT, Weka-NB])")
    assert (plain.options["pool"], plain.port_of) == (["k-NN", "1-R"], None)
    assert ported.port_of == "Weka ExtraTree, among its members"


def test_objects_of_one_class_are_numbered_and_described():
    found = resolve_all(["LDA", LogisticRegression(), LogisticRegression(C=2)])
    assert [learner.id for learner in found] == ["LDA", "py:LogisticRegression#2", "py:LogisticRegression#3"]
    assert found[2].title == "LogisticRegression(C=2)"


def test_a_selector_given_as_an_object_is_marked_too():
    pool = ["LDA", bridge.Classifier("XT"), make_pipeline(LogisticRegression())]
    assert resolve(bridge.DynamicSelector(pool)).port_of == "Weka ExtraTree, among its members"
    assert resolve(bridge.DynamicSelector("LDA,J48")).port_of is None
    assert resolve("py:bridge.learners.selection.selector.DynamicSelector(pool=[XT, LDA])").port_of
