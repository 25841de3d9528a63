import hashlib
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import model_selection

from bridge.data.public.catalogue import DatasetUnavailable, load_public
from bridge.engines import toolchain
from bridge.errors import InputError
from bridge.resampling.schemes import as_schemes, make_splits, scheme_named
from tests.tables import dataset

class_sizes = st.lists(st.integers(10, 60), min_size=2, max_size=4)
PAPER = ("10cv", "10ho", "5x2cv")
seeds = st.integers(0, 1000)


def with_classes(sizes, rows_per_group=None):
    outcome = np.repeat(np.arange(len(sizes)), np.array(sizes) * (rows_per_group or 1))
    groups = None if rows_per_group is None else np.arange(len(outcome)) // rows_per_group
    return replace(dataset(rows=len(outcome), classes=len(sizes)), outcome=outcome, groups=groups)


@given(class_sizes, st.sampled_from(PAPER), seeds, st.sampled_from([None, 1, 3]))
def test_ten_stratified_splits_that_keep_groups_whole(sizes, scheme, seed, rows_per_group):
    data = with_classes(sizes, rows_per_group)
    splits = make_splits(data, [scheme], seed)
    proportion = {"10cv": 0.1, "10ho": 0.2, "5x2cv": 0.5}[scheme]
    assert [split.number for split in splits] == list(range(10))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(len(data.outcome)))
        tested = np.bincount(data.outcome[split.test]) / (rows_per_group or 1)
        assert np.abs(tested - proportion * np.array(sizes)).max() < 1
        if data.groups is not None:
            assert not set(data.groups[split.train]) & set(data.groups[split.test])
    if scheme != "10ho":
        assert set(np.bincount(np.concatenate([split.test for split in splits]))) == {10 * proportion}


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
    assert list(map(str, as_schemes("10CV, 5x2cv,10cv,1x10cv,03x4cv"))) == ["10cv", "5x2cv", "3x4cv"]
    for name in ("loo", "external", "cv", ""):
        with pytest.raises(InputError, match=f"no scheme '{name}'"):
            as_schemes(name)
    for name in ("1cv", "0x5cv", "101x10cv"):
        with pytest.raises(InputError, match="beyond the limits"):
            as_schemes(name)


@given(st.integers(1, 4), st.integers(2, 10))
def test_each_repeat_tests_every_row_once(repeats, n_folds):
    splits = make_splits(with_classes([40, 20]), [f"{repeats}x{n_folds}cv"], 1)
    tested = np.concatenate([split.test for split in splits]).reshape(repeats, 60)
    assert len(splits) == repeats * n_folds
    assert (np.sort(tested) == np.arange(60)).all()
    assert len(np.unique(tested, axis=0)) == repeats


def test_a_users_splits_do_not_depend_on_any_name():
    data = replace(with_classes([30, 20], 2), name="one")
    renamed = replace(data, name="other", outcome=1 - data.outcome, groups=99 - data.groups)
    first, second = ([s.test.tolist() for s in make_splits(each, PAPER, 1)] for each in (data, renamed))
    assert first == second


def with_holdout(data, test):
    levels = pd.Categorical(np.where(test, "test", "train"), ["train", "test"])
    return replace(data, roles={"holdout": pd.Series(levels)})


def test_a_holdout_is_one_split():
    data = with_classes([8, 8])
    (split,) = make_splits(with_holdout(data, np.arange(16) % 4 == 0), ["10cv"], 1)
    assert (split.scheme, split.test.tolist(), len(split.train)) == ("holdout", [0, 4, 8, 12], 12)
    with pytest.raises(InputError, match="3 rows and fewer than two classes"):
        make_splits(with_holdout(data, np.arange(16) < 3), [], 1)
    with pytest.raises(InputError, match="fewer than two classes to train on"):
        make_splits(with_holdout(data, np.arange(16) < 9), [], 1)
    with pytest.raises(InputError, match="from a column, and none is named"):
        make_splits(data, ["holdout"], 1)


@pytest.mark.parametrize(
    "splitter",
    [
        model_selection.GroupKFold(4),
        model_selection.GroupShuffleSplit(3, train_size=0.5, test_size=0.2, random_state=0),
        model_selection.TimeSeriesSplit(3, test_size=10, gap=4),
    ],
)
def test_a_splitter_gets_the_groups_and_keeps_its_own_training_rows(splitter):
    data = replace(dataset(rows=80), groups=np.arange(80) // 2)
    found = [(s.train.tolist(), s.test.tolist()) for s in make_splits(data, as_schemes(splitter), 1)]
    with warnings.catch_warnings(action="ignore"):
        expected = list(splitter.split(data.inputs, data.outcome, data.groups))
    assert found == [(train.tolist(), sorted(test)) for train, test in expected]


def test_a_splitter_that_cannot_serve_is_refused():
    with pytest.raises(InputError, match=r"KFold puts rows of one group in different folds"):
        make_splits(with_classes([20, 20], 2), [model_selection.KFold(shuffle=True)], 1)
    with pytest.raises(InputError, match=r"GroupKFold cannot split.*has no groups"):
        make_splits(dataset(), [model_selection.GroupKFold()], 1)


def test_an_unseeded_splitter_follows_the_seed_and_is_left_unchanged():
    splitter = model_selection.ShuffleSplit(2)
    first, again, other = (make_splits(dataset(), [splitter], seed)[0].test.tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert splitter.random_state is None


def test_a_stored_name_finds_its_scheme():
    for scheme in as_schemes(["7x3cv", "10ho", "folds", model_selection.KFold(3), model_selection.KFold(4)]):
        assert scheme_named(scheme.name) == scheme
    assert scheme.name == "KFold-2"


# Of the three schemes' splits with seed 1, under the paper and the sound protocol.
CHECKSUMS = {
    "wdbc": ("f12af986ab55d7dc", "f12af986ab55d7dc"),
    "wbc": ("6b273d8dbd1ec3b5", "9d13549367b1a3a6"),
    "wpbc": ("9db10dde1597c73d", "9db10dde1597c73d"),
    "pima": ("90b75faa4b10b6bc", "90b75faa4b10b6bc"),
    "retinopathy": ("daed4ee22fa787c8", "daed4ee22fa787c8"),
    "statlog": ("15eabeb2a7043bda", "15eabeb2a7043bda"),
    "z-alizadeh-sani": ("0e5251f6935e2e0a", "0e5251f6935e2e0a"),
    "cleveland": ("9a7a4e922b3bf2e8", "9a7a4e922b3bf2e8"),
    "thoracic": ("d62cc5c36f44e54d", "d62cc5c36f44e54d"),
    "seizure": ("f72d5228757aea22", "2bf09c907fba0ba0"),
    "ilpd": ("47cdfd7127748c0b", "47cdfd7127748c0b"),
    "ckd": ("e4c04bcb6138643f", "e4c04bcb6138643f"),
    "dermatology": ("66aa4ce41e1ea164", "66aa4ce41e1ea164"),
    "mammographic": ("1e25aac79855856a", "1e25aac79855856a"),
}


@pytest.mark.parametrize("name", CHECKSUMS)
def test_the_public_datasets_keep_their_splits(name):
    for protocol, checksum in zip(("paper", "sound"), CHECKSUMS[name], strict=True):
        try:
            data = load_public(name, protocol=protocol, r_library=toolchain.ensure().r_library)
        except DatasetUnavailable:
            pytest.skip(f"{name} is not at hand")
        rows = np.concatenate([np.append(s.train, s.test) for s in make_splits(data, PAPER, 1)])
        assert hashlib.sha256(rows.astype("<i4").tobytes()).hexdigest()[:16] == checksum
