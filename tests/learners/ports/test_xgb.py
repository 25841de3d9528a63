import numpy as np
import pytest
from xgboost import XGBClassifier

from bridge.errors import InputError
from bridge.learners.ports import XGBoost


def test_its_options_mean_what_they_do_in_xgboost_though_a_column_is_constant():
    X = np.random.default_rng(0).normal(size=(200, 3))
    X[:, 0], y = 1, (X[:, 1] ** 2 + X[:, 2] > 1).astype(int)
    options = {"scale_pos_weight": 4, "base_score": 0.2, "monotone_constraints": (0, -1, 1)}
    expected = XGBClassifier(n_estimators=5, n_jobs=1, **options).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(XGBoost(5, **options).fit(X, y).predict_proba(X), expected, atol=1e-6)
    with pytest.raises(InputError, match="for two classes"):
        XGBoost(scale_pos_weight=4).fit(X, np.arange(200) % 3)
    with pytest.raises(InputError, match="each of the 3 columns"):
        XGBoost(monotone_constraints=[1]).fit(X, y)
