"""The rules of ForestPA, ExtraTree and RotationForest."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import kstest

from tests.ports.tables import clouds, table, write_arff


def test_penalty_ranges_by_level(probe):
    assert_allclose(probe("penalties", 0, "1,2,3,0"), [[0, 0.3679, 0.6065, 1]], atol=5e-5)
    assert_allclose(probe("penalties", 1, "1,2,3,0"), [[0.3679, 0.6065, 0.7165, 1]], atol=5e-5)


def test_a_penalised_attribute_recovers_in_equal_steps(probe):
    draw = (0.4 - np.exp(-1)) / (np.exp(-1 / 2) - np.exp(-1))
    history = np.array(probe("penalties", draw, "2,4;0,1;0,0;0,0"))
    assert_allclose(history[:, 0], [0.4, 0.6, 0.8, 1])


def test_the_forest_turns_to_a_twin_of_the_attribute_just_used(fit):
    rows = table("a" * 20 + "b" * 20, V1=range(40), V10=range(40))
    text = fit("ForestPAPort", "-T 4", rows).text
    assert re.findall(r"^(V\d+) <", text, re.MULTILINE) == ["V1", "V10", "V1", "V10"]


def test_the_forests_label_is_a_vote(fit):
    model = fit("ForestPAPort", "", clouds(rows=300, gap=0.5))
    agreement = (model.labels == model.p.argmax(axis=1)).mean()
    assert 0.8 < agreement < 1


def test_an_extra_tree_splits_even_with_no_gain_and_skips_constant_columns(fit):
    rows = table("abba", c=[5] * 4, u=[0, 0, 1, 1], v=[0, 1, 0, 1])
    assert fit("ExtraTreePort", "-K 1", rows).p[:, 1].tolist() == [0, 1, 1, 0]
    assert fit("ExtraTreePort", "-N 5", rows).lines == [": a (4/2)"]


def test_an_extra_trees_leaf_holds_weighted_shares(fit):
    model = fit("ExtraTreePort", "", table("abb", x=[0, 0, 1]), weights=[3, 1, 1])
    assert_allclose(model.p[:, 0], [0.75, 0.75, 0])


def test_an_extra_tree_takes_the_best_candidate_at_a_uniform_threshold(fit):
    rows = table("aabb", noise=[0, 1, 0, 1], x=[2, 2, 6, 6])
    roots = [fit("ExtraTreePort", f"-K 2 -S {1000 * seed}", rows).lines[0].split() for seed in range(40)]
    assert {root[0] for root in roots} == {"x"}
    assert kstest([float(root[2].rstrip(":")) for root in roots], "uniform", (2, 4)).pvalue > 0.01


def test_an_extra_tree_refuses_missing_values(fit):
    with pytest.raises(ValueError, match="Cannot handle missing values"):
        fit("ExtraTreePort", "", table("aab", x=[1, np.nan, 2]))


@pytest.mark.parametrize(
    ("attributes", "design", "sizes"), [(7, "3,3,0", [3, 3, 3]), (2, "3,3,0", [2]), (7, "2,2,1", [4, 3])]
)
def test_groups_cover_every_attribute(probe, attributes, design, sizes):
    groups = probe("groups", f"{attributes},{design}")
    assert [len(group) for group in groups] == sizes
    assert sorted(np.concatenate(groups)[:attributes]) == list(range(attributes))


def test_axes_come_from_half_the_rows_of_some_classes(probe, tmp_path):
    rows = write_arff(tmp_path / "rows.arff", table("a" * 11 + "b" * 20, x=range(31)))
    proportions = {size: count / 2000 for size, count in Counter(probe("subsamples", rows)).items()}
    assert proportions == pytest.approx({5: 3 / 8, 10: 3 / 8, 15: 1 / 4}, abs=0.035)


def test_rotation_finds_a_slanted_boundary(fit):
    along, across = np.random.default_rng(0).normal(size=(2, 400)) * [[10], [0.2]]
    rows = pd.DataFrame({"u": along + across, "v": along - across, "y": pd.Categorical(across > 0)})
    truth = across[200:] > 0
    assert (fit("RotationForestPort", "", rows[:200], rows[200:]).labels == truth).mean() > 0.9
    assert (fit("SimpleCartPort", "", rows[:200], rows[200:]).labels == truth).mean() < 0.75


def test_rotation_copes_with_columns_that_are_constant_in_a_class(fit):
    rows = table("a" * 20 + "b" * 20, x=[0] * 20 + [1] * 20, c=[3] * 40, m=[np.nan] * 40)
    assert fit("RotationForestPort", "", rows).labels.tolist() == [0] * 20 + [1] * 20


def test_rotation_takes_another_filter_and_learner_and_threads_change_nothing(fit):
    projection = "weka.filters.unsupervised.attribute.RandomProjection -N 2"
    options = f'-I 3 -F "{projection}" -W weka.classifiers.trees.REPTree'
    model = fit("RotationForestPort", options, clouds())
    assert model.text.count("REPTree") == 3
    assert (model.labels == np.arange(120) % 2).mean() > 0.8
    assert fit("RotationForestPort", f"-num-slots 2 {options}", clouds()).text == model.text
