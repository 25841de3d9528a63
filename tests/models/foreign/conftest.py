"""A table with awkward names, categories and missing values, and R packages added for these tests alone."""

import numpy as np
import pandas as pd
import pytest

from bridge.engines.toolchain.r_packages import install_r_packages
from bridge.engines.workers.pool import POOL
from bridge.paths import cache_dir


@pytest.fixture(scope="session")
def cohort_file(tmp_path_factory):
    """Its first 200 rows are for training. Later rows have missing values, and the last an unseen level."""
    generator, n = np.random.default_rng(5), 260
    table = pd.DataFrame(
        {
            "id": [f"p{row}" for row in range(n)],
            "age": generator.normal(60, 10, n).round(1),
            "Hb g/dL": generator.normal(13, 2, n).round(2),
            "2nd dose": generator.uniform(0.5, 4, n).round(3),
            "sex": generator.choice(["F", "M"], n),
            "smoker?": generator.choice(["current", "ex 5+ y", "never"], n),
            "stage": generator.integers(1, 4, n),
            "größe": generator.normal(170, 9, n).round(),
            "insured": np.where(generator.random(n) < 0.5, "TRUE", "FALSE"),
        }
    )
    risk = (table["age"] - 60) / 8 - (table["Hb g/dL"] - 13) / 2 + (table["sex"] == "M") + table["stage"] / 2
    risk += generator.logistic(size=n) - 1.5 * (table["smoker?"] == "never")
    table["outcome"] = np.where(risk > 1, "dead", "alive")
    table["grade"] = np.array(["low", "mid", "high"])[np.digitize(risk, [0, 2])]
    table.loc[[3, 201, 230], "Hb g/dL"] = np.nan
    table.loc[[7, 210], "smoker?"] = np.nan
    table.loc[n - 1, "smoker?"] = "pipe"
    path = tmp_path_factory.mktemp("cohort") / "cohort.csv"
    table.to_csv(path, index=False, na_rep="NA")
    return path


@pytest.fixture
def cohort(cohort_file):
    return pd.read_csv(cohort_file)


@pytest.fixture(scope="module")
def added_packages(toolchain):
    """glmnet and caret, in a folder that is kept between runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLINBRIDGE_ADDED", str(cache_dir() / "added-for-tests"))
        install_r_packages(["r:glmnet", "r:caret"], toolchain)
        POOL.close_idle()
        yield
    POOL.close_idle()
