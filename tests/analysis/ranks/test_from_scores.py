import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from bridge.analysis.ranks.from_scores import dataset_scores, rank_rows
from bridge.analysis.ranks.ranking import Ranking

CELLS = st.sampled_from([0.5, 0.6, 0.7, 0.8, 0.9])
SHAPES = st.tuples(st.integers(2, 12), st.integers(2, 6))


def table_of(values):
    return pd.DataFrame(values).rename(columns=lambda at: f"L{at}", index=lambda at: f"d{at}")


def fits_of(*rows):
    return pd.DataFrame(rows, columns=["split", "learner", "status", "auc"]).assign(dataset="d", scheme="s")


@given(arrays(float, SHAPES, elements=CELLS))
def test_ranks_are_scipys(values):
    assert np.array_equal(rank_rows(table_of(values)), stats.rankdata(-values, axis=1))
    assert np.array_equal(rank_rows(table_of(values), False), stats.rankdata(values, axis=1))


@pytest.mark.parametrize("scale", [1e-20, 1, 1e15])
def test_summation_order_breaks_no_tie_and_rounding_makes_none(scale):
    scores = np.array([[0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1, 0.6 + 1e-9, 0]]) * scale
    assert rank_rows(table_of(scores)).iloc[0].tolist() == [2.5, 2.5, 1, 4]


@given(arrays(float, SHAPES, elements=CELLS | st.just(np.nan)), st.booleans())
def test_no_learner_gains_by_failing(values, higher):
    values[0, 0], values[1, 1] = 0.7, 0.7
    before = Ranking(table_of(values.copy()), higher)
    values[0, 0] = np.nan
    after = Ranking(table_of(values), higher)
    assert after.mean_ranks["L0"] >= before.mean_ranks["L0"]
    assert np.isnan(after.summary["mean_score"]["L0"]) or after.n_datasets < before.n_datasets


@pytest.mark.parametrize("hard_split", [[(1, "B", "failed", np.nan)], [(1, "B", "timeout", 0.99)], []])
def test_a_learner_that_lacks_a_split_has_no_score(hard_split):
    fits = fits_of((0, "A", "ok", 0.9), (0, "B", "ok", 0.8), (1, "A", "ok", 0.5), *hard_split)
    ranking = Ranking(dataset_scores(fits)["s"])
    assert ranking.mean_ranks.to_dict() == {"A": 1, "B": 2}
    assert ranking.unscored == {"B": ["d"]}


def test_a_split_with_an_undefined_score_is_left_out_for_all():
    fits = fits_of((0, "A", "ok", 0.9), (0, "B", "ok", 0.8), (1, "A", "ok", 0.5), (1, "B", "ok", np.nan))
    assert dataset_scores(fits)["s"].loc["d"].to_dict() == {"A": 0.9, "B": 0.8}


@given(arrays(float, SHAPES, elements=st.floats(0, 0.5)))
def test_groups_and_p_values_agree(values):
    ranking = Ranking(table_of(values + np.arange(values.shape[1]) / 5))
    for pair in ranking.pairs.itertuples():
        together = any({pair.learner, pair.other} <= set(group) for group in ranking.groups)
        assert together == (not ranking.differ or pair.nemenyi_p >= 0.05)


def test_post_hoc_results_do_not_count_without_friedman():
    # One pair is far apart, but the omnibus test is diluted by the many learners that tie.
    ranking = Ranking(table_of([[1, *[0.5] * 18, 0]] * 4))
    assert ranking.omnibus.p > 0.05 > ranking.against_control["finner_p"].min()
    assert not ranking.against_control["differs"].any()
    assert ranking.behind == []


@pytest.mark.parametrize("values", [[[0.7, 0.8]], [[0.7], [0.8]], [[np.nan, np.nan]] * 2])
def test_nothing_is_tested_on_one_dataset_or_one_learner(values):
    ranking = Ranking(table_of(values))
    assert ranking.omnibus is None
    assert ranking.pairs.empty and ranking.against_control.empty
    assert ranking.finner.isna().all(axis=None)
