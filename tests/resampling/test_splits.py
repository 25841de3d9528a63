from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import InputError
from bridge.resampling.splits import SCHEMES, as_schemes, make_splits, stratified_folds
from tests.tables import dataset

class_sizes = st.lists(st.integers(10, 60), min_size=2, max_size=4)
seeds = st.integers(0, 1000)


def with_classes(sizes, rows_per_group=None):
    outcome = np.repeat(np.arange(len(sizes)), np.array(sizes) * (rows_per_group or 1))
    groups = None if rows_per_group is None else np.arange(len(outcome)) // rows_per_group
    return replace(dataset(rows=len(outcome), classes=len(sizes)), outcome=outcome, groups=groups)


@given(class_sizes, st.sampled_from(SCHEMES), seeds, st.sampled_from([None, 1, 3]))
def test_ten_stratified_splits_that_keep_groups_whole(sizes, scheme, seed, rows_per_group):
    data = with_classes(sizes, rows_per_group)
    splits = make_splits(data, [scheme], seed)
    share = {"10cv": 0.1, "10ho": 0.2, "5x2cv": 0.5}[scheme]
    assert [split.number for split in splits] == list(range(10))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(len(data.outcome)))
        tested = np.bincount(data.outcome[split.test]) / (rows_per_group or 1)
        assert np.abs(tested - share * np.array(sizes)).max() < 1
        if data.groups is not None:
            assert not set(data.groups[split.train]) & set(data.groups[split.test])
    if scheme != "10ho":
        assert set(np.bincount(np.concatenate([split.test for split in splits]))) == {10 * share}


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 25)), min_size=5, max_size=200), seeds)
def test_groups_of_any_size_and_mix_are_dealt_whole(rows, seed):
    outcome, groups = np.array(rows).T
    folds = stratified_folds(outcome, groups, 5, seed)
    assert sorted(np.concatenate(folds)) == list(range(len(rows)))
    assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups))
    assert sum(len(fold) > 0 for fold in folds) == min(5, len(set(groups)))


def test_splits_depend_on_the_seed_and_not_on_other_schemes():
    data = dataset()
    alone, among, reseeded = (
        make_splits(data, schemes, seed)[-1].test.tolist()
        for schemes, seed in ((["10ho"], 1), (["10cv", "10ho"], 1), (["10ho"], 2))
    )
    assert alone == among != reseeded
    assert len({tuple(split.test) for split in make_splits(data, ["10ho", "5x2cv"], 1)}) == 20


def test_given_folds_are_used_unless_they_split_a_group():
    data = replace(dataset(rows=12), roles={"folds": pd.Series(np.arange(12) // 4, dtype="category")})
    assert [split.test.tolist() for split in make_splits(data, ["10cv"], 1)][1] == [4, 5, 6, 7]
    with pytest.raises(InputError, match="one group in different folds"):
        make_splits(replace(data, groups=np.arange(12) // 3), [], 1)


def test_too_few_cases_are_named():
    with pytest.raises(InputError, match=r"'c1' has 4 rows, and 10cv needs 10.*5x2cv"):
        make_splits(with_classes([30, 4]), ["10cv"], 1)


def test_scheme_names():
    assert as_schemes("10CV, 5x2cv,10cv") == ["10cv", "5x2cv"]
    with pytest.raises(InputError, match="no scheme 'loo'"):
        as_schemes("loo")
