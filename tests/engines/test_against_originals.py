"""Our engines against the same programs called in the plain way, with the same seed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import bridge
from benchmarks.baseline.workflow import SEED, Workload, run_mlr, run_weka
from bridge.learners.catalogue.lookup import resolve_all
from tests.conftest import REFERENCE

# For class::knn, mlr's debug.seed seeds the prediction anew; it draws nothing in training.
MLR = "RF,CF,MLP,GP,MDA,SVM,XGB,rpart,R-GBM,ada,R-kNN,SAEDNN"
H2O = f"DL(seed={SEED}),H2O-RF(seed={SEED})"
# On the command line their seed is 1, unless it is given.
WEKA = "RT,RIP,AB,J48(-R),SMO(-M -V 3),Weka-MLP(-N 50 -S 1),PART(-R)"


@pytest.fixture(scope="module")
def table():
    inputs, outcome = load_breast_cancer(return_X_y=True)
    table = pd.DataFrame(inputs[::3, [0, 1, 4, 8, 11, 18]], columns=[f"f{j:03}x" for j in range(6)])
    table.iloc[::17, 1] = np.nan
    return table.assign(outcome=np.where(outcome[::3], "neg", "pos"), fold=np.arange(len(table)) % 3)


@pytest.fixture(scope="module")
def plain(table, tmp_path_factory):
    work = Workload({"table": table}, [0], tmp_path_factory.mktemp("plain"), cores=1)
    return pd.concat([run_mlr(work, resolve_all(f"{MLR},{H2O}")), run_weka(work, resolve_all(WEKA))])


@pytest.mark.parametrize("name", f"{MLR},{H2O},{WEKA}".split(","))
def test_a_seeded_original_gives_the_probabilities_of_a_plain_call(name, table, plain):
    expected = plain[plain["learner"] == name].sort_values("row")
    inputs, train = table.iloc[:, :-2], table["fold"] != 0
    model = bridge.Classifier(name, protocol="paper", random_state=SEED)
    scores = model.fit(inputs[train], table["outcome"][train]).answer(inputs.iloc[expected["row"]]).scores
    assert len(expected) > 50
    np.testing.assert_allclose(scores[:, 1], expected["score"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("dataset", ["cleveland", "ilpd", "pima", "wdbc"])
def test_compare_matches_the_reference_aucs(dataset, coded, tmp_path):
    expected = pd.read_csv(REFERENCE / "deterministic_auc.csv").query("dataset == @dataset")
    scores = bridge.compare(
        coded / f"{dataset}.csv",
        target="outcome",
        positive="pos",
        folds_from="fold",
        learners=list(expected["learner"].unique()),
        protocol="paper",
        options=bridge.RunOptions(out=tmp_path, progress=False),
    ).scores
    both = expected.merge(scores, on=["dataset", "learner", "split"])
    assert len(both) == len(expected) == 100
    np.testing.assert_allclose(both["auc_y"], both["auc_x"], rtol=0, atol=1e-6)
