"""95 % intervals for a measure of held-out predictions.

Two variances are worked out, and the one that gives the wider interval is used:

- between splits, inflated for their overlapping training rows (Nadeau and Bengio, 2003). It sees how
  much the model changes with its training rows, but rests on few numbers, and stratified splits hide
  from it that the classes' proportions are themselves a sample. It needs enough splits;
- between independent units, from each prediction's influence on the measure, summed within groups. For
  an AUC this is DeLong's kind of variance, and for a proportion the binomial one. Under resampling a unit
  also acts through the models that it trains, so it counts again by the training rows' proportion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from bridge.analysis.measures.held_out import Sampling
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
    bounds
        The least and the greatest value that the measure can take. Either may be infinite.
    alternative
        Another fair estimate of the same quantity, which the interval must allow for too.
    extra_variance
        Variance that neither the splits nor the units show. It is added to both.
    reach
        For a measure with one bound: how far beyond the value a patient who was not sampled might score.
    """

    value: float
    by_split: Floats
    by_unit: Floats
    cases: int
    bounds: tuple[float, float] = (0.0, 1.0)
    alternative: float | None = None
    extra_variance: float = 0.0
    reach: float = 1.0


def from_influence(value: float, influence: Floats, cases: int, sampling: Sampling) -> Estimate:
    """The estimate whose error is the sum of ``influence``, which has a term for each prediction."""
    by_split = np.bincount(sampling.split, influence, sampling.n_splits).astype(float)
    by_unit = np.bincount(sampling.unit, influence, sampling.n_units).astype(float)
    return Estimate(value, sampling.n_splits * by_split, by_unit, cases)


def undefined(sampling: Sampling) -> Estimate:
    return Estimate(np.nan, np.zeros(sampling.n_splits), np.zeros(sampling.n_units), 0)


def average(parts: Sequence[Estimate], sampling: Sampling) -> Estimate:
    """The mean of several classes' estimates."""
    if not parts:
        return undefined(sampling)
    return Estimate(
        float(np.mean([part.value for part in parts])),
        np.mean([part.by_split for part in parts], axis=0),
        np.mean([part.by_unit for part in parts], axis=0),
        # A class moves the mean by its part only.
        min(sum(part.cases for part in parts), len(parts) * min(part.cases for part in parts)),
        alternative=float(
            np.mean([part.value if part.alternative is None else part.alternative for part in parts])
        ),
        extra_variance=sum(part.extra_variance for part in parts) / len(parts) ** 2,
    )


def shifted(estimate: Estimate, by: float) -> Estimate:
    alternative = None if estimate.alternative is None else estimate.alternative + by
    return replace(estimate, value=estimate.value + by, alternative=alternative)


def interval(estimate: Estimate, sampling: Sampling) -> tuple[float, float]:
    """The confidence interval, which stays in the measure's range.

    Between two bounds it is Wilson's, at the sample size that has this variance. With one bound it is
    symmetric in the logarithm of the distance from it, and with none in the measure itself.
    """
    if np.isnan(estimate.value):
        return np.nan, np.nan
    margin = max(error * _critical(df) for error, df in _errors(estimate, sampling))
    centres = np.array([estimate.value, *([] if estimate.alternative is None else [estimate.alternative])])
    (lower, upper), unseen = estimate.bounds, _unseen(estimate.cases)
    if np.isfinite(span := upper - lower):
        ends = lower + span * _wilson(np.clip((centres - lower) / span, 0, 1), margin / span, unseen)
    elif np.isfinite(lower):
        ends = lower + _on_log_scale(centres - lower, margin, unseen * estimate.reach)
    elif np.isfinite(upper):
        ends = upper - _on_log_scale(upper - centres, margin, unseen * estimate.reach)
    else:
        ends = np.array([centres - margin, centres + margin])
    return max(float(ends.min()), lower), min(float(ends.max()), upper)


def difference(first: Estimate, second: Estimate, sampling: Sampling) -> tuple[float, float, float, float]:
    """``first`` less ``second`` on the same splits: the value, its interval and the two-sided p-value."""
    value = round(first.value - second.value, 12)
    cases = min(first.cases, second.cases)
    paired = Estimate(value, first.by_split - second.by_split, first.by_unit - second.by_unit, cases)
    errors = [(error, df) for error, df in _errors(paired, sampling) if error > 1e-9]
    errors = errors or [(_unseen(cases) / _critical(np.inf), np.inf)]
    margin = max(error * _critical(df) for error, df in errors)
    p_value = max(2 * float(stdtr(df, -abs(value) / error)) for error, df in errors)
    span = first.bounds[1] - first.bounds[0]
    return value, max(value - margin, -span), min(value + margin, span), p_value


def _wilson(proportions: Floats, margin: float, unseen: float) -> Floats:
    pull = margin**2 / np.maximum(proportions * (1 - proportions), 1e-12)
    reach = np.sqrt(pull * proportions * (1 - proportions) + pull**2 / 4)
    low = np.minimum((proportions + pull / 2 - reach) / (1 + pull), proportions * (1 - unseen))
    high = np.maximum((proportions + pull / 2 + reach) / (1 + pull), proportions + (1 - proportions) * unseen)
    return np.array([low, high])


def _on_log_scale(distances: Floats, margin: float, missed: float) -> Floats:
    distances = np.maximum(distances, 0)
    relative = margin / np.maximum(distances, 1e-12)
    # Within a margin of the bound, the logarithm would stretch the far end without limit.
    far = np.maximum(distances * np.exp(np.minimum(relative, 1)), distances + max(margin, missed))
    return np.array([distances * np.exp(-relative), far])


def _errors(estimate: Estimate, sampling: Sampling) -> list[tuple[float, float]]:
    """The standard errors, each with its degrees of freedom."""
    variance, df = float(np.square(estimate.by_unit).sum()), np.inf
    if sampling.overlap:
        variance *= 1 + 1 / (1 + sampling.overlap)
    if sampling.grouped:
        df = max(estimate.cases - 1, 1)
        variance *= (df + 1) / df
    errors = [((variance + estimate.extra_variance) ** 0.5, df)]
    # Two splits say too little of their variance (the t quantile is 12.7), as do a few of unequal size.
    if sampling.effective_splits >= np.clip(sampling.n_splits, 3, 5):
        variance = (1 / sampling.n_splits + sampling.overlap) * float(estimate.by_split.var(ddof=1))
        errors.append(((variance + estimate.extra_variance) ** 0.5, sampling.effective_splits - 1))
    return errors


def _critical(df: float) -> float:
    return float(ndtri(1 - TAIL) if np.isinf(df) else stdtrit(df, 1 - TAIL))


def _unseen(cases: int) -> float:
    """The largest proportion of patients that this many cases could all have missed.

    Those might get the worst score or the best, which is why a perfect score has an interval.
    """
    return float(1 - TAIL ** (1 / max(cases, 1)))
