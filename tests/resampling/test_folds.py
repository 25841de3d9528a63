import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.resampling.splits import spare_last_of_class, stratified_folds
from bridge.resampling.stable_folds import stable_folds

seeds = st.integers(0, 1000)


def fold_numbers(outcome, groups, seed):
    numbers = np.empty(len(outcome), dtype=int)
    for number, fold in enumerate(stable_folds(outcome, groups, 10, seed)):
        numbers[fold] = number
    return numbers


@pytest.mark.parametrize("deal", [stratified_folds, stable_folds])
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 25)), min_size=5, max_size=200), seeds)
def test_groups_of_any_size_and_mix_are_dealt_whole(deal, rows, seed):
    outcome, groups = np.array(rows).T
    folds = deal(outcome, groups, 5, seed)
    assert sorted(np.concatenate(folds)) == list(range(len(rows)))
    assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups))
    assert sum(len(fold) > 0 for fold in folds) == min(5, len(set(groups)))


@given(st.lists(st.integers(0, 3), min_size=10, max_size=200), seeds)
def test_groups_of_one_row_are_no_groups(classes, seed):
    outcome = np.array(classes)
    singles = np.random.default_rng(seed).permutation(len(outcome))
    assert (fold_numbers(outcome, singles, seed) == fold_numbers(outcome, None, seed)).all()


@given(st.integers(1, 10), seeds)
def test_joining_a_few_rows_moves_about_as_many_and_keeps_the_balance(joined, seed):
    generator = np.random.default_rng(seed)
    outcome, groups = (generator.random(2000) < 0.2).astype(int), np.arange(2000)
    copies, originals = generator.choice(2000, (2, joined), replace=False)
    groups[copies] = originals
    after = fold_numbers(outcome, groups, seed)
    assert (after != fold_numbers(outcome, None, seed)).sum() <= 3 * joined
    assert (after[copies] == after[originals]).all()
    assert all(np.ptp(np.bincount(after[outcome == code])) <= 1 for code in (0, 1))


def test_the_last_group_of_a_class_is_not_held_out():
    outcome, groups = np.array([0, 0, 0, 1, 0]), np.array([0, 1, 2, 2, 3])
    assert spare_last_of_class(np.array([1, 2, 3]), outcome, groups).tolist() == [1]
