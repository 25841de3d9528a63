"""95 % intervals for a measure of held-out predictions.

Two variances are worked out, and the one that gives the wider interval is used:

- between splits, inflated for their overlapping training rows (Nadeau and Bengio, 2003). It sees how
  much the model changes with its training rows, but rests on few numbers, and stratified splits hide
  from it that the classes' shares are themselves a sample;
- between independent units, from each prediction's influence on the measure, summed within groups. For
  an AUC this is DeLong's kind of variance, and for a proportion the binomial one. Under resampling a unit
  also acts through the models that it trains, so it counts again by the training rows’ share.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from bridge.analysis.measures.held_out import Design
from bridge.arrays import Floats

TAIL = 0.025


@dataclass(frozen=True, eq=False)
class Estimate:
    """A measure's value, with the parts that its error is made of.

    Attributes
    ----------
    by_split
        Shape (splits,): each split's score less ``value``.
    by_unit
        Shape (units,): each unit's influence. To first order, the error is their sum.
    cases
        How many units the measure rests on, such as the positive ones for sensitivity.
    top
        The measure lies between 0 and this.
    rival
        Another fair estimate of the same quantity, which the interval must allow for too.
    hidden
        Variance that neither the splits nor the units show. It is added to both.
    """

    value: float
    by_split: Floats
    by_unit: Floats
    cases: int
    top: float = 1.0
    rival: float | None = None
    hidden: float = 0.0


def from_influence(value: float, influence: Floats, cases: int, design: Design) -> Estimate:
    """The estimate whose error is the sum of ``influence``, which has a term for each prediction."""
    by_split = np.bincount(design.split, influence, design.n_splits).astype(float)
    by_unit = np.bincount(design.unit, influence, design.n_units).astype(float)
    return Estimate(value, design.n_splits * by_split, by_unit, cases)


def undefined(design: Design) -> Estimate:
    return Estimate(np.nan, np.zeros(design.n_splits), np.zeros(design.n_units), 0)


def average(parts: Sequence[Estimate], design: Design) -> Estimate:
    """The mean of several classes' estimates."""
    if not parts:
        return undefined(design)
    return Estimate(
        float(np.mean([part.value for part in parts])),
        np.mean([part.by_split for part in parts], axis=0),
        np.mean([part.by_unit for part in parts], axis=0),
        # A class moves the mean by its share only.
        min(sum(part.cases for part in parts), len(parts) * min(part.cases for part in parts)),
        rival=float(np.mean([part.value if part.rival is None else part.rival for part in parts])),
        hidden=sum(part.hidden for part in parts) / len(parts) ** 2,
    )


def shifted(estimate: Estimate, by: float) -> Estimate:
    rival = None if estimate.rival is None else estimate.rival + by
    return replace(estimate, value=estimate.value + by, rival=rival)


def interval(estimate: Estimate, design: Design) -> tuple[float, float]:
    """Wilson's interval at the sample size that has this variance, so it stays in the measure's range."""
    if np.isnan(estimate.value):
        return np.nan, np.nan
    margin = max(error * _critical(df) for error, df in _errors(estimate, design)) / estimate.top
    centres = [estimate.value] if estimate.rival is None else [estimate.value, estimate.rival]
    shares = np.clip(np.array(centres) / estimate.top, 0, 1)
    pull = margin**2 / np.maximum(shares * (1 - shares), 1e-12)
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    unseen = _unseen(estimate.cases)
    low = np.minimum((shares + pull / 2 - reach) / (1 + pull), shares * (1 - unseen))
    high = np.maximum((shares + pull / 2 + reach) / (1 + pull), shares + (1 - shares) * unseen)
    return estimate.top * max(float(low.min()), 0.0), estimate.top * min(float(high.max()), 1.0)


def difference(first: Estimate, second: Estimate, design: Design) -> tuple[float, float, float, float]:
    """``first`` less ``second`` on the same splits: the value, its interval and the two-sided p-value."""
    gap = round(first.value - second.value, 12)
    cases = min(first.cases, second.cases)
    paired = Estimate(gap, first.by_split - second.by_split, first.by_unit - second.by_unit, cases)
    errors = [(error, df) for error, df in _errors(paired, design) if error > 1e-12]
    errors = errors or [(_unseen(cases) / _critical(np.inf), np.inf)]
    margin = max(error * _critical(df) for error, df in errors)
    p_value = max(2 * float(stdtr(df, -abs(gap) / error)) for error, df in errors)
    return gap, max(gap - margin, -1.0), min(gap + margin, 1.0), p_value


def _errors(estimate: Estimate, design: Design) -> list[tuple[float, float]]:
    """The standard errors, each with its degrees of freedom."""
    variance, df = float(np.square(estimate.by_unit).sum()), np.inf
    if design.overlap:
        variance *= 1 + 1 / (1 + design.overlap)
    if design.grouped:
        df = max(estimate.cases - 1, 1)
        variance *= (df + 1) / df
    errors = [((variance + estimate.hidden) ** 0.5, df)]
    if design.n_splits > 1:
        variance = (1 / design.n_splits + design.overlap) * float(estimate.by_split.var(ddof=1))
        errors.append(((variance + estimate.hidden) ** 0.5, design.n_splits - 1))
    return errors


def _critical(df: float) -> float:
    return float(ndtri(1 - TAIL) if np.isinf(df) else stdtrit(df, 1 - TAIL))


def _unseen(cases: int) -> float:
    """The largest share of patients that this many cases could all have missed.

    Those might get the worst score or the best, which is why a perfect score has an interval.
    """
    return float(1 - TAIL ** (1 / max(cases, 1)))
