"""Many pools and methods over one set of predictions, and the static baselines."""

from collections.abc import Sequence

import numpy as np

from bridge.arrays import Bools, Floats, Ints
from bridge.learners.selection.competence import Competence
from bridge.learners.selection.methods import best_single, choose

BEST_SINGLE, VOTE, ORACLE = BASELINES = ("best single", "majority vote", "oracle")
# The one learner with the highest accuracy on the test rows, which nobody could pick beforehand.
HINDSIGHT = "best in hindsight"


def selected_labels(method: str, competence: Competence, pool: Sequence[int]) -> Ints:
    """Shape (rows,): the label of the learner that the method chooses."""
    assert competence.predicted is not None
    chosen = np.asarray(pool)[choose(method, competence, pool).learner]
    return np.asarray(competence.predicted[np.arange(len(chosen)), chosen])


def vote(labels: Ints, probabilities: Floats, voters: Bools | None = None) -> Ints:
    """The commonest of the voters' labels (rows, learners). Their summed probabilities settle a tie."""
    weights = np.ones(labels.shape) if voters is None else voters
    ballots = labels[:, :, None] == np.arange(probabilities.shape[2])
    votes, support = (np.einsum("rl,rlc->rc", 1.0 * weights, each) for each in (ballots, probabilities))
    return np.asarray(np.where(votes == votes.max(axis=1, keepdims=True), support, -np.inf).argmax(axis=1))


def tie_vote_labels(method: str, competence: Competence, pool: Sequence[int], probabilities: Floats) -> Ints:
    """As ``selected_labels``, but learners that tie vote."""
    assert competence.predicted is not None
    return vote(competence.predicted[:, pool], probabilities[:, pool], choose(method, competence, pool).tied)


def baseline_hits(
    competence: Competence, pool: Sequence[int], probabilities: Floats, truth: Ints
) -> dict[str, Bools]:
    """Whether each baseline is right about each row. The oracle is right if any learner is."""
    assert competence.predicted is not None
    labels = competence.predicted[:, pool]
    return {
        BEST_SINGLE: labels[:, best_single(competence.record.validation, pool)] == truth,
        VOTE: vote(labels, probabilities[:, pool]) == truth,
        ORACLE: (labels == truth[:, None]).any(axis=1),
    }
