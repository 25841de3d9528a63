"""A trial fit, which shows that a learner runs here."""

import numpy as np

from bridge.engines import client
from bridge.engines.records import Matrix, TrainingData
from bridge.learners.learner import Learner


def trial_accuracy(learner: Learner) -> float:
    """Its accuracy on the rows of an easy task. ``FitError`` says that it does not run."""
    outcome = np.arange(80) % 2
    inputs = Matrix(np.random.default_rng(0).normal(4 * outcome[:, None], size=(80, 4)), (0,) * 4)
    model = client.fit(learner.spec("sound"), TrainingData(inputs, outcome, 2), seed=1)
    return float(np.mean(model.predict(inputs).labels == outcome))
