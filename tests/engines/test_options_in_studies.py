"""Options keep their meaning from a user's table to a saved model."""

import numpy as np
import pytest

import bridge
from bridge.errors import InputError

INPUTS = ["site", "ward", "age", "dose", "noise"]
COSTS = (
    "weka:weka.classifiers.meta.CostSensitiveClassifier"
    '(-class-order case,control -cost-matrix "[0 9; 1 0]" -W weka.classifiers.functions.Logistic)'
)


@pytest.fixture
def cohort(clinic):
    """The positive class, `case`, comes first in sorted order."""
    return clinic[INPUTS].assign(status=clinic["two"].astype(str))


@pytest.mark.parametrize("name", ["XGB(scale_pos_weight=9)", "LDA(prior=c(case=.85, control=.15))", COSTS])
def test_a_saved_model_favours_the_class_that_was_weighted(name, cohort, tmp_path):
    bridge.fit(cohort, target="status", positive="case", learner=name, out=tmp_path / "saved.model")
    predicted = bridge.predict(tmp_path / "saved.model", cohort[INPUTS])
    risks = predicted.table.filter(like="case").iloc[:, 0]
    assert risks.mean() > (cohort["status"] == "case").mean() + 0.1
    assert np.corrcoef(risks, cohort["status"] == "case")[0, 1] > 0.4


@pytest.mark.parametrize(
    "name",
    ["RF(classwt=[5, 1])", "XGB(monotone_constraints={weight: 1})", "OLA(pool=['LDA(prior=[.9, .1])', NB])"],
)
def test_a_doubtful_option_stops_a_study_before_any_fit(name, cohort, tmp_path):
    options = bridge.RunOptions(out=tmp_path, progress=False)
    with pytest.raises(InputError, match=r"in which order|names 'weight'"):
        bridge.compare(cohort, target="status", positive="case", learners=[name], options=options)
