"""Small seeded tables, and running learners on them."""

import numpy as np
import pandas as pd

from bridge.data.dataset import Dataset
from bridge.experiment.options import RunOptions
from bridge.experiment.plan import Task
from bridge.experiment.runner import run_experiment
from bridge.learners.catalogue.lookup import resolve_all
from bridge.resampling.schemes import make_splits


def blobs(rows=120, classes=2, gap=1.5, columns=4, seed=0):
    """Inputs whose mean moves by `gap` from one class to the next, and the classes."""
    outcome = np.arange(rows) % classes
    values = np.random.default_rng(seed).normal(gap * outcome[:, None], size=(rows, columns)).round(3)
    return pd.DataFrame(values, columns=[f"x{i}" for i in range(columns)]), outcome


def dataset(name="toy", **shape):
    inputs, outcome = blobs(**shape)
    classes = tuple(f"c{code}" for code in np.unique(outcome))
    return Dataset(name, inputs, outcome, classes, np.arange(len(outcome)))


def run(folder, learners, data=None, splits=2, protocol="paper", **options):
    data = data or dataset(gap=0.7)
    options = RunOptions(**{"out": folder, "jobs": 1, "progress": False, **options})
    task = Task(data, make_splits(data, ["10cv"], options.seed)[:splits], resolve_all(learners))
    return run_experiment([task], study="test", protocol=protocol, options=options)


def answers(run):
    """Every fit's scores and labels, in a form that `==` compares exactly."""
    return {
        (fit.dataset, fit.split.scheme, fit.split.number, fit.learner): (
            fit.result.test.scores.tolist(),
            fit.result.test.labels.tolist(),
        )
        for fit in run.fits
    }
