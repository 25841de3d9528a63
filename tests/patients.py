"""A synthetic cohort for the tests of stored models."""

import numpy as np
import pandas as pd


def patients(rows=150, seed=0, gaps=True):
    """IDs, two numbers, a category and an outcome that depends on all three."""
    generator = np.random.default_rng(seed)
    age, marker = generator.normal(60, 10, rows).round(1), generator.lognormal(0, 0.5, rows).round(3)
    smoking = generator.choice(["never", "former", "current"], rows)
    risk = (age - 60) / 8 + 2 * np.log(marker) + 1.5 * (smoking == "current") - 0.8
    frame = pd.DataFrame(
        {
            "patient_id": [f"00{seed}{number:04}" for number in generator.permutation(rows)],
            "age": age,
            "CRP (mg/l)": marker,
            "smoking": smoking,
            "outcome": np.where(risk + generator.logistic(size=rows) > 0, "yes", "no"),
        }
    )
    if gaps:
        frame.loc[3::17, "age"] = np.nan
        frame.loc[5::23, "smoking"] = None
    return frame
