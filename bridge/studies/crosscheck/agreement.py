"""Are two learners the same model? A verdict from their predictions for the same rows over several seeds.

In every measure, ``between`` is the mean distance from a fit of one side to a fit of the other, and
``within`` the mean distance between two fits of one side. Seeds are the unit of sampling: the verdict
is about these rows. docs/crosscheck.md states the rules and their error rates.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import stdtrit

from bridge.analysis.measures.metrics import auc
from bridge.arrays import Bools, Floats, Ints

Verdict = Literal["identical", "equivalent", "inconclusive", "error", "different"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
PASSING = VERDICTS[:2]

# Above single precision's rounding, which xgboost and H2O have.
TOLERANCE = 1e-6
RATIO = 1.25
# Half a unit in the last digit that is usually reported: whole per cent for risks in general, two
# decimals for AUC, and tenths for the one row that fares worst.
FLOORS = {"probability": 0.005, "worst_row": 0.05, "auc": 0.005, "reverse": 0.005}
LABEL_FLOOR = 0.005
MIN_SEEDS = 5
# Seeds may be added and the tests repeated, so the error rate is divided among this many looks.
LOOKS = 8
ALPHA = 0.05
# Out of reach with fewer than 9 seeds a side, which could fall apart by chance.
PERMUTATION_LEVEL = 1e-4
PERMUTATIONS = 50_000


@dataclass(frozen=True)
class DistanceTest:
    """One test of ``between < RATIO * within + floor``.

    Attributes
    ----------
    low, high
        Confidence bounds for ``between``, taking in the uncertainty of ``allowed`` too.
    differs
        ``low`` is above ``allowed``, and a permutation test tells the two sides apart.
    """

    between: float
    within: float
    allowed: float
    low: float
    high: float
    differs: bool

    @property
    def equivalent(self) -> bool:
        return self.high < self.allowed


@dataclass(frozen=True)
class Agreement:
    """The verdict on one dataset, with a measure for each key of ``FLOORS``, and ``labels`` if they count."""

    verdict: Verdict
    largest_difference: float
    measures: dict[str, DistanceTest]


def measure_agreement(
    original: Floats,
    port: Floats,
    outcome: Ints,
    n_datasets: int = 1,
    *,
    labels: Ints | None = None,
    tolerance: float = TOLERANCE,
) -> Agreement:
    """Compare probabilities of shape (seeds, rows, classes), made with independent seeds.

    ``labels`` has a row for each of the original's fits, and then for each of the port's.

    ``n_datasets`` is how many datasets may each turn the overall verdict to ``different``. A pass needs
    no such correction, since it takes every measure on every dataset (an intersection-union test).

    >>> fits = np.tile([[0.8, 0.2], [0.3, 0.7]], (10, 1, 1))
    >>> [measure_agreement(fits, port, np.array([0, 1])).verdict for port in (fits, fits[:, :, ::-1])]
    ['identical', 'different']
    """
    if original.shape != port.shape or len(original) < MIN_SEEDS:
        raise ValueError(f"Both sides need the same rows and at least {MIN_SEEDS} seeds.")
    fits = np.concatenate([original, port])
    flat = fits.reshape(len(fits), -1)
    # Rounding keeps the last bit of a sum from breaking a tie.
    areas = np.array([auc(outcome, fit.round(12)) for fit in fits])
    # Total variation: for two classes, the mean difference in the probability of either.
    mean_differences = squareform(pdist(flat, "cityblock")) / (2 * len(outcome))
    distances = {
        "probability": mean_differences,
        "worst_row": squareform(pdist(flat, "chebyshev")),
        "auc": np.abs(areas[:, None] - areas),
        # With the sides exchanged. A port that lacks the original's randomness lies close to all its fits.
        "reverse": mean_differences[::-1, ::-1],
    }
    tests = n_datasets * len(distances) * LOOKS
    measures = {name: _measure(matrix, FLOORS[name], ALPHA / tests) for name, matrix in distances.items()}
    largest = float(distances["worst_row"][: len(original), len(original) :].max())
    if labels is not None and (departing := departs(fits, labels)).any():
        unlike = np.array(
            [
                ((labels != own) & (departing | off)).mean(axis=1)
                for own, off in zip(labels, departing, strict=True)
            ]
        )
        # Where the probabilities are the same, no label can differ by chance.
        floor = 0.5 / len(outcome) if largest <= TOLERANCE else LABEL_FLOOR
        measures["labels"] = _measure(unlike, floor, ALPHA / tests)
    same = largest <= tolerance and not ("labels" in measures and measures["labels"].between)
    return Agreement("identical" if same else _verdict(list(measures.values())), largest, measures)


def departs(probabilities: Floats, labels: Ints) -> Bools:
    """Whether each label is other than a likeliest class, as under a cut-off of the model's own.

    Two labels that do not depart differ only by a tie, or by probabilities that are compared anyway.

    >>> departs(np.array([[0.6, 0.4], [0.5, 0.5]]), np.array([1, 1])).tolist()
    [True, False]
    """
    chosen = np.take_along_axis(probabilities, labels[..., None], axis=-1)[..., 0]
    found: Bools = chosen < probabilities.max(axis=-1) - TOLERANCE
    return found


def label_agreement(original: Ints, port: Ints) -> float:
    """Of labels of shape (seeds, rows), the proportion that agree between a fit of each side."""
    both = [(original == code).mean(axis=0) * (port == code).mean(axis=0) for code in np.unique(original)]
    return float(np.sum(both, axis=0).mean())


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    """The worst of them. Where nothing could be checked, nothing passes."""
    return max(verdicts, key=VERDICTS.index, default="inconclusive")


def row_differences(original: Floats, port: Floats) -> Floats:
    """Shape (rows,): the largest difference in any class's probability, after averaging over the seeds."""
    differences: Floats = np.abs(original.mean(axis=0) - port.mean(axis=0)).max(axis=1)
    return differences


def _verdict(measures: list[DistanceTest]) -> Verdict:
    if any(measure.differs for measure in measures):
        return "different"
    return "equivalent" if all(measure.equivalent for measure in measures) else "inconclusive"


def _measure(distances: Floats, floor: float, alpha_different: float) -> DistanceTest:
    """``distances`` is among all fits; the first half of them are the side that sets the allowance."""
    n = len(distances) // 2
    across, own = distances[:n, n:], distances[:n, :n].sum(axis=1) / (n - 1)
    between, within = float(across.mean()), float(own.mean())
    # Each fit's jackknife pseudo-value of between - RATIO * within, up to a constant.
    first = across.mean(axis=1) - RATIO * 2 * (n - 1) / (n - 2) * own
    error = float(np.sqrt((first.var(ddof=1) + across.mean(axis=0).var(ddof=1)) / n))
    allowed = RATIO * within + floor
    low = between - error * float(stdtrit(n - 1, 1 - alpha_different))
    high = between + error * float(stdtrit(n - 1, 1 - ALPHA / LOOKS))
    differs = low > allowed and _told_apart(distances)
    return DistanceTest(between=between, within=within, allowed=allowed, low=low, high=high, differs=differs)


def _told_apart(distances: Floats) -> bool:
    """The energy test, whose level holds for any distribution, however few values the fits take.

    With sides of equal size, the energy statistic rises with the sum of the distances across them.
    """
    sides = np.repeat([1.0, 0.0], len(distances) // 2)
    observed = sides @ distances @ (1 - sides)
    generator, batch, as_large = np.random.default_rng(0), 5000, 0
    for _ in range(PERMUTATIONS // batch):
        dealt = generator.permuted(np.tile(sides, (batch, 1)), axis=1)
        as_large += int((((dealt @ distances) * (1 - dealt)).sum(axis=1) >= observed * (1 - 1e-9)).sum())
        if (as_large + 1) / (PERMUTATIONS + 1) > PERMUTATION_LEVEL:
            return False
    return True
