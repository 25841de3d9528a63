from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from bridge.studies.crosscheck.agreement import ALPHA, LOOKS, measure_agreement, overall, row_differences

OUTCOME = np.arange(60) % 2
RISK = expit(2 * OUTCOME - 1 + np.random.default_rng(0).normal(size=60))


def fits(positive):
    return np.stack([1 - positive, positive], axis=-1)


def fixed(risk=RISK, seeds=10):
    return fits(np.tile(risk, (seeds, 1)))


def forests(generator, seeds, trees):
    return fits(generator.binomial(trees, RISK, (seeds, len(RISK))) / trees)


def until_decided(original, port):
    for seeds in 5 * 2 ** np.arange(LOOKS):
        if (verdict := measure_agreement(original[:seeds], port[:seeds], OUTCOME).verdict) != "inconclusive":
            break
    return verdict


def test_distances_and_bounds_match_a_plain_jackknife():
    generator = np.random.default_rng(1)
    original, port = forests(generator, 7, 20)[:, :, 1], forests(generator, 7, 10)[:, :, 1]
    measures = measure_agreement(fits(original), fits(port), OUTCOME).measures

    def mean_gap(a, b):
        return np.abs(a - b).mean()

    plain = {
        "probability": (mean_gap, original, port),
        "reverse": (mean_gap, port, original),
        "worst_row": (lambda a, b: np.abs(a - b).max(), original, port),
        "auc": (
            lambda a, b: abs(a - b),
            *([roc_auc_score(OUTCOME, fit) for fit in side] for side in (original, port)),
        ),
    }
    for name, (distance, first, second) in plain.items():

        def excess(first, second, distance=distance):
            between = np.mean([distance(*pair) for pair in product(first, second)])
            return between - 1.25 * np.mean([distance(*pair) for pair in combinations(first, 2)])

        variance = 6 * np.var([excess(np.delete(first, at, 0), second) for at in range(7)])
        variance += 6 * np.var([excess(first, np.delete(second, at, 0)) for at in range(7)])
        measure = measures[name]
        assert measure.between - 1.25 * measure.within == pytest.approx(excess(first, second))
        assert measure.high - measure.between == pytest.approx(stats.t.isf(ALPHA / LOOKS, 6) * variance**0.5)


@pytest.mark.parametrize(
    ("gap", "verdict"),
    [(9e-7, "identical"), (2e-6, "equivalent"), (0.0049, "equivalent"), (0.0051, "different")],
)
def test_only_the_floor_is_allowed_to_a_deterministic_original(gap, verdict):
    assert measure_agreement(fixed(), fixed(RISK + gap), OUTCOME).verdict == verdict


def test_one_wrong_row_does_not_hide_in_the_mean():
    risk = RISK.copy()
    risk[RISK.argmin()] += 0.06
    result = measure_agreement(fixed(), fixed(risk), OUTCOME)
    assert result.measures["probability"].equivalent
    assert result.verdict == "different"
    assert row_differences(fixed(), fixed(risk)).argmax() == RISK.argmin()


def test_close_probabilities_in_another_order_differ():
    nearly_even = 0.5 + (RISK - 0.5) / 1000
    result = measure_agreement(fixed(nearly_even), fixed(1 - nearly_even), OUTCOME)
    assert [name for name, measure in result.measures.items() if measure.differs] == ["auc"]


def test_five_seeds_cannot_prove_a_difference():
    """A learner with two possible answers gives each side one of them in 2 of 1,024 such draws."""
    assert measure_agreement(fixed(seeds=5), fixed(1 - RISK, seeds=5), OUTCOME).verdict == "inconclusive"


@pytest.mark.parametrize("trees", [1, 500])
def test_a_learner_is_equivalent_to_itself(trees):
    generator = np.random.default_rng(2)
    verdicts = Counter(until_decided(*(forests(generator, 640, trees) for _ in "ab")) for _ in range(30))
    assert verdicts == {"equivalent": 30}


def test_a_port_on_the_margin_rarely_passes():
    generator, spread = np.random.default_rng(3), 0.02
    # Normal noise of this size lies 1.25 times as far from the original, plus 0.005, as that from itself.
    wider = np.sqrt((1.25 * np.sqrt(2) * spread + 0.005 * np.sqrt(np.pi / 2)) ** 2 - spread**2)
    passes = 0
    for _ in range(200):
        original, port = (fits(RISK + generator.normal(0, size, (20, 60))) for size in (spread, wider))
        looks = [
            measure_agreement(original[:n], port[:n], OUTCOME).measures["probability"] for n in (5, 10, 20)
        ]
        passes += any(measure.equivalent for measure in looks)
    assert passes <= ALPHA * 200


@pytest.mark.parametrize(("original", "port"), [(1, 500), (500, 5)])
def test_the_same_mean_with_another_variance_differs(original, port):
    generator = np.random.default_rng(4)
    assert until_decided(forests(generator, 40, original), forests(generator, 40, port)) == "different"


@given(st.integers(0, 1000), st.integers(1, 50))
def test_the_order_of_rows_and_seeds_does_not_matter(seed, trees):
    generator = np.random.default_rng(seed)
    original, port, rows = (
        forests(generator, 5, trees),
        forests(generator, 5, trees),
        generator.permutation(60),
    )
    first = measure_agreement(original, port, OUTCOME)
    second = measure_agreement(original[::-1, rows], port[:, rows], OUTCOME[rows])
    for name, measure in first.measures.items():
        assert vars(second.measures[name]) == pytest.approx(vars(measure))


def test_the_overall_verdict_is_the_worst():
    assert overall(["identical", "equivalent"]) == "equivalent"
    assert overall(["inconclusive", "identical"]) == "inconclusive"
    assert overall(["different", "inconclusive"]) == "different"
    assert overall([]) == "inconclusive"
