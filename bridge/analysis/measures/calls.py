"""From a learner's scores and a threshold to the classes that are acted on."""

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.engines.records import Prediction


def called_classes(prediction: Prediction, threshold: Floats | float | None) -> Ints:
    """Each row's class: of two, the positive one if its normalised probability reaches ``threshold``.

    With no threshold, or more than two classes, it is the learner's own label, as it is for a row with a
    negative score, which no scaling makes a probability. A row's class never depends on the other rows.

    >>> scores = np.array([[0.4, 0.1], [0.9, 0.1]])
    >>> called_classes(Prediction(np.arange(2), scores, np.array([0, 0])), 0.2).tolist()
    [1, 0]
    """
    if threshold is None or prediction.scores.shape[1] != 2:
        return prediction.labels
    # A tree with no split answers the default threshold itself, give or take rounding.
    reached = prediction.probabilities[:, 1] >= threshold * (1 - 1e-6)
    return np.where((prediction.scores < -1e-6).any(axis=1), prediction.labels, reached)
