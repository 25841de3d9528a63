"""The verdict on a claim, from what a run shows and from draws of what it lacks.

A claim has parts, such as whether each learner is among the best four, and holds if all of them do.
"""

from dataclasses import dataclass

import numpy as np

from bridge.arrays import Bools, Ints

VERDICTS = REPRODUCED, NOT_REPRODUCED, UNDECIDED, NOT_TESTED = (
    "reproduced",
    "not reproduced",
    "undecided",
    "not tested",
)
DRAWS = 2000
# The least probability of a reproduced claim, and the greatest p-value of one that is not reproduced.
# The second is well below the 5 % that is promised, since the draws only approximate what is missing.
SURE, LEVEL = 0.95, 0.01


@dataclass(frozen=True)
class Verdict:
    """The default is a claim that was not tested.

    Attributes
    ----------
    probability
        The proportion of draws in which the claim holds.
    p_value
        The proportion of draws whose outcome is at least as unusual as the claimed one.
    holds_here
        Whether it holds in the run as it is.
    """

    verdict: str = NOT_TESTED
    probability: float = np.nan
    p_value: float = np.nan
    holds_here: bool | None = None


def weigh(here: Bools, drawn: Bools) -> Verdict:
    """Judge a claim by which of its parts hold ``here``, and in each row of ``drawn``.

    A low probability does not refute a claim: where hundreds of outcomes are possible, the true one is
    improbable too. It is refuted if it is unusual even among the draws. An outcome is the more unusual,
    the smaller the product of its parts' frequencies.

    >>> weigh(np.array([False]), np.arange(100)[:, None] < 30).verdict
    'undecided'
    """
    # The claimed outcome counts as one more draw, so that no frequency is zero.
    outcomes = np.vstack([np.ones_like(here), drawn])
    frequency = outcomes.mean(axis=0)
    usualness = np.log(np.where(outcomes, frequency, 1 - frequency)).sum(axis=1)
    p_value = float((usualness <= usualness[0] + 1e-9).mean())
    probability, holds = float(drawn.all(axis=1).mean()), bool(here.all())
    if holds:
        verdict = REPRODUCED if probability >= SURE else UNDECIDED
    else:
        verdict = NOT_REPRODUCED if p_value <= LEVEL else UNDECIDED
    return Verdict(verdict, probability, p_value, holds)


def urn_draws(n_start: int, n_more: int, draws: int, rng: np.random.Generator) -> Ints:
    """Pólya's urn: each further item copies one of those so far, earlier copies included.

    Unlike the plain bootstrap, this allows for the first items being only a sample. Returns which of
    them each further one is, with shape (draws, ``n_more``).
    """
    items = np.tile(np.arange(n_start + n_more), (draws, 1))
    for size in range(n_start, n_start + n_more):
        items[:, size] = items[np.arange(draws), rng.integers(size, size=draws)]
    return items[:, n_start:]
