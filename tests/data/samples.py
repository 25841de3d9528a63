"""A small made-up cohort."""

from pathlib import Path

import numpy as np
import pandas as pd

from bridge.data.cohort import DataOptions, load_cohort

CASES = Path(__file__).parents[1] / "cases"


def patients(rows=60, seed=0):
    generator = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": generator.integers(30, 90, rows).astype(float),
            "BMI (kg/m²)": generator.normal(27, 4, rows).round(2),
            "therapy": generator.choice(["None", "Beta blocker", "Diurético"], rows),
            "outcome": generator.permutation(np.resize(["no", "yes"], rows)),
        }
    )


def load(source, **options):
    return load_cohort(source, DataOptions(**{"target": "outcome", **options}))


def assert_holds(dataset, frame):
    """The dataset has exactly the frame's inputs and outcome."""
    expected = frame.drop(columns="outcome")
    pd.testing.assert_frame_equal(dataset.inputs.astype(expected.dtypes), expected, check_exact=True)
    assert list(dataset.inputs.dtypes == "category") == list(expected.dtypes == "str")
    assert [dataset.classes[code] for code in dataset.outcome] == list(frame["outcome"])


def written(folder, text, name="cohort.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def account(cohort, name):
    return next((column.role, column.read_as) for column in cohort.check.columns if column.name == name)
