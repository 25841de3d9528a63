"""What follows from a learner's members, and learners from the user's own modules."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import bridge
from bridge import Classifier, InputError, RunOptions
from bridge.engines.user_code import module_folder, modules_from
from bridge.learners.catalogue.lookup import resolve, resolve_all
from bridge.learners.ports import C45, LinearDiscriminant
from bridge.learners.seeding import without_fixed_seeds
from tests.patients import patients
from tests.tables import blobs


class Average(ClassifierMixin, BaseEstimator):
    """The example in docs/architecture.md."""

    prepares_inputs = True

    def __init__(self, learners=("LDA", "CART")):
        self.learners = learners

    def member_learners(self):
        return self.learners

    def fit(self, X, y, *, groups=None):
        self.members_ = [Classifier(each).fit(X, y, groups=groups) for each in self.learners]
        self.classes_ = self.members_[0].classes_
        return self

    def predict_proba(self, X):
        return np.mean([each.predict_proba(X) for each in self.members_], axis=0)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def test_a_new_learner_with_members_is_one_class():
    learner = resolve(f"Mean=py:{__name__}.Average(learners=[NB, CART])")
    assert (learner.engines, learner.label) == ({"python", "r", "weka"}, "Mean (port)")
    table = patients()
    predicted = bridge.predict(bridge.fit(table, "outcome", learner=learner), table.drop(columns="outcome"))
    alone = [
        bridge.predict(bridge.fit(table, "outcome", learner=name), table.drop(columns="outcome")).table[
            "p_yes"
        ]
        for name in ("NB", "CART")
    ]
    np.testing.assert_allclose(predicted.table["p_yes"], np.mean(alone, axis=0))


@pytest.mark.parametrize(
    ("learner", "engines", "port"),
    [
        ("OLA", {"weka"}, None),
        ("OLA(pool=[LDA, 'A=LCA(pool=[GLM, XT])'])", {"r", "h2o", "weka"}, "Weka ExtraTree"),
        (GridSearchCV(Classifier("CART"), {"options__M": [2, 5]}), {"weka"}, "Weka SimpleCart"),
        (GridSearchCV(Classifier("LDA"), {"learner": ["NB", "XT"]}), {"r", "weka"}, "Weka ExtraTree"),
        (VotingClassifier([("a", Classifier("NB")), ("b", LogisticRegression())]), {"r"}, None),
        (make_pipeline(StandardScaler(), Classifier("SAEDNN")), {"r"}, "R deepnet"),
        (make_pipeline(StandardScaler(), LinearDiscriminant()), set(), "R MASS's lda"),
        (C45(), set(), "Weka J48"),
        ("py:bridge.learners.ports.svm.CalibratedLinearSVM", set(), "R LiblineaR"),
    ],
    ids=lambda value: " ".join(str(sorted(value) if isinstance(value, set) else value).split())[:40],
)
def test_engines_and_the_port_mark_follow_from_the_members(learner, engines, port):
    found = resolve(learner)
    assert found.engines == {"python", *engines}
    assert found.port_of.startswith(port) if port else found.port_of is None


def test_reuse_and_memory_follow_from_the_members():
    assert resolve("OLA(pool=[LDA, NB])").reusable
    assert not resolve("OLA(pool=[LDA, 'py:sklearn.naive_bayes.GaussianNB'])").reusable
    assert resolve("OLA(pool=[LDA, GP])").bytes_needed(100) == resolve("GP").bytes_needed(100) > 0


def test_under_paper_a_wrapper_loses_only_the_rows_that_its_member_would():
    def missing(name):
        return resolve(GridSearchCV(Classifier(name, protocol="paper"), {})).spec("paper").missing

    assert (missing("rpart"), missing("LDA")) == ("keep", "drop")
    tree, pipeline = DecisionTreeClassifier(), make_pipeline(LogisticRegression())
    wrappers = [make_pipeline(tree), AdaBoostClassifier(tree), bridge.DynamicSelector([tree, pipeline])]
    assert [resolve(each).spec("paper").missing for each in wrappers] == ["keep", "drop", "drop"]


def test_names_are_text_and_change_no_result(tmp_path):
    written = """Forest (small)=ET(n_estimators=3), "a, b=c"=LR,<b>$x_1$ & 5%=et(n_estimators=3)"""
    names = ["Forest (small)", "a, b=c", "<b>$x_1$ & 5%"]
    assert [learner.id for learner in resolve_all(written)] == names
    assert resolve("Tree=CART").label == "Tree (port)"
    assert resolve_all({"Mine": LogisticRegression()})[0].id == "Mine"
    learners = [written.partition(",")[0], written.rpartition(",")[2], "ET(n_estimators=3)"]
    options = RunOptions(tmp_path, jobs=1, progress=False)
    run = bridge.compare(patients(), "outcome", learners=learners, schemes="5x2cv", options=options).run
    scores = [fit.result.test.scores for fit in run.fits if fit.split.number == 0]
    np.testing.assert_array_equal(scores, [scores[0]] * 3)
    assert "<b>$x_1$" not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("written", ["=RF", "No skill=RF", "a\nb=RF", "A=RF,a=LDA", "A="])
def test_a_name_that_cannot_serve_is_refused(written):
    with pytest.raises(InputError):
        resolve_all(written)


def test_a_classifiers_protocol_and_seed_are_never_ignored():
    table = patients()

    def scores(learner, **settings):
        model = bridge.fit(table, "outcome", learner=learner, **settings)
        return bridge.predict(model, table.drop(columns="outcome")).table["p_yes"].tolist()

    seven = Classifier("ET", random_state=7)
    assert scores(seven) == scores("ET", seed=7) != scores("ET")
    assert without_fixed_seeds(resolve(seven)) == (resolve("ET"), ["random_state"])
    with pytest.raises(InputError, match="protocol='paper'"):
        resolve(Classifier("RT", protocol="paper")).spec("sound")


MINE = """
from sklearn.naive_bayes import GaussianNB

class Mine(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::{step}]

def make(smoothing=1e-9):
    return Mine(var_smoothing=smoothing)

ready = Mine()
number = 3
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    (tmp_path / "mine.py").write_text(MINE.format(step="+1"))
    return tmp_path / "mine.py"


def test_a_class_a_function_and_an_object_are_learners(mine):
    X, y = blobs(gap=1)
    names = [
        "py:mine.Mine(var_smoothing=0.5)",
        "py:mine.make(smoothing=0.5)",
        "py:mine.ready(var_smoothing=0.5)",
    ]
    scores = [Classifier(name).fit(X, y).predict_proba(X) for name in [*names, "py:mine.ready"]]
    np.testing.assert_array_equal(scores[:3], [scores[0]] * 3)
    assert not np.allclose(scores[0], scores[3])
    with pytest.raises(InputError, match="not a class, a function or an estimator"):
        resolve("py:mine.number")


def test_a_module_in_the_working_folder_serves_fit_and_predict(mine):
    patients().to_csv("cohort.csv", index=False)
    patients(5, seed=1).drop(columns="outcome").to_csv("new.csv", index=False)
    bridge.fit("cohort.csv", "outcome", learner="py:mine.make", out="m")
    script = "import bridge; print(len(bridge.predict('m', 'new.csv').table))"
    assert subprocess.run([sys.executable, "-P", "-c", script], capture_output=True).stdout == b"5\n"


def test_an_edit_to_a_class_in_a_pool_is_seen_by_the_next_run(mine):
    def scores():
        options = RunOptions(mine.parent / "run", jobs=1, progress=False)
        learner = "OLA(pool=['py:mine.Mine', 'py:mine.make'])"
        run = bridge.compare(patients(), "outcome", learners=[learner], schemes="5x2cv", options=options).run
        return run.fits[0].result.test.scores

    before = scores()
    mine.write_text(MINE.format(step="-1"))
    np.testing.assert_allclose(scores(), before[:, ::-1])


def test_named_folders_come_before_the_working_folder(mine):
    X, y = blobs()
    (other := mine.parent / "other").mkdir()
    (other / "mine.py").write_text(MINE.format(step="-1"))
    here = Classifier("py:mine.Mine").fit(X, y).predict_proba(X)
    with modules_from([other]):
        assert module_folder("mine") == other
        np.testing.assert_allclose(Classifier("py:mine.Mine").fit(X, y).predict_proba(X), here[:, ::-1])
    assert (module_folder("mine"), module_folder("sklearn")) == (mine.parent, None)


def test_a_member_knows_the_positive_class_wherever_it_sorts():
    table = patients().replace({"outcome": {"yes": "case", "no": "control"}})

    def risks(learner):
        model = bridge.fit(table, "outcome", learner=learner, positive="case")
        return bridge.predict(model, table.drop(columns="outcome")).table["p_case"]

    weighted = "XGB(nrounds=2, scale_pos_weight=9, subsample=1, colsample_bytree=1)"
    np.testing.assert_allclose(risks(make_pipeline(Classifier(weighted))), risks(weighted))
    vote = VotingClassifier([("only", Classifier(weighted))], voting="soft")
    np.testing.assert_allclose(risks(vote), risks(weighted))
    pool = [weighted, "LDA(prior={case: 0.9, control: 0.1})"]
    assert risks(bridge.DynamicSelector(pool, "OLA")).mean() > (table["outcome"] == "case").mean() + 0.1
