import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.data.dataset import Dataset
from bridge.studies.selection.splits import halved_splits


def dataset_of(counts):
    outcome = np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)), counts))
    rows = np.arange(len(outcome))
    return Dataset("table", pd.DataFrame({"x": 1.0 * rows}), outcome, tuple("abcd"[: len(counts)]), rows)


@pytest.mark.parametrize("protocol", ["paper", "sound"])
@given(st.lists(st.integers(10, 45), min_size=2, max_size=4), st.integers(-(2**70), 2**70))
def test_each_row_is_tested_once_in_stratified_folds_and_halves(protocol, counts, seed):
    dataset = dataset_of(counts)
    halved = halved_splits(dataset, protocol, 1, seed)
    assert sorted(np.concatenate([each.split.test for each in halved])) == list(dataset.rows)
    for each in halved:
        assert sorted([*each.split.train, *each.split.test]) == list(dataset.rows)
        held = dataset.outcome[each.split.test]
        in_fold, in_half = (np.bincount(rows, minlength=len(counts)) for rows in (held, held[each.half]))
        assert np.abs(in_fold - np.array(counts) / 10).max() < 1
        assert np.abs(in_half - in_fold / 2).max() < 1


def test_under_paper_a_repeat_is_the_run_at_the_next_seed():
    dataset = dataset_of([30, 40])
    both, alone = halved_splits(dataset, "paper", 2, 5), halved_splits(dataset, "paper", 1, 6)
    assert [each.split.number for each in both] == list(range(20))
    assert both[0].split.test.tolist() != both[10].split.test.tolist()
    for repeated, single in zip(both[10:], alone, strict=True):
        assert repeated.split.train.tolist() == single.split.train.tolist()
        assert repeated.half.tolist() == single.half.tolist()
