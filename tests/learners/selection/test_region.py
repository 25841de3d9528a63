import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from bridge.errors import InputError
from bridge.learners.selection.neighbours import Neighbours
from bridge.learners.selection.region import RegionFinder
from tests.learners.selection import plain


def members(validation, points, kind="adaptive", k=None):
    validation, points = (np.array(rows, dtype=float).reshape(len(rows), -1) for rows in (validation, points))
    regions = RegionFinder(validation, kind, k).find(points)
    return [sorted(rows.tolist()) for rows in np.split(regions.members, regions.starts[1:-1])]


@pytest.mark.parametrize("k", [None, 10])
@pytest.mark.parametrize(
    ("validation", "expected"),
    [
        pytest.param([1, 3, 4, 4.1, 9], [0, 1, 2], id="R>3r: radius (9-1)/2, boundary included"),
        pytest.param([2, 2.1, -2, 5], [0, 2], id="R<3r: radius r, with its ties"),
        pytest.param([2, 2.1, 6], [0], id="R=3r"),
        pytest.param([0.1, 0.3, 0.7], [0, 1], id="a boundary that floats cannot hold"),
        pytest.param([0, 0], [0, 1], id="all at no distance"),
    ],
)
def test_adaptive_radius(validation, expected, k):
    assert members(validation, [0], k=k) == [expected]


def test_the_cap_keeps_the_nearest_and_earlier_rows_win_the_last_place():
    assert members([3, -2, 1, 2, 20], [0], k=2) == [[1, 2]]


def test_knn_ignores_the_radius_and_takes_all_rows_if_there_are_few():
    assert members([2, 2.1, 5], [0], "knn", 2) == [[0, 1]]
    assert members([2, 2.1, 5], [0], "knn", 9) == [[0, 1, 2]]


@pytest.mark.parametrize(("kind", "k"), [("ball", 3), ("knn", None), ("knn", 0), ("adaptive", 2.5)])
def test_bad_settings_are_refused(kind, k):
    with pytest.raises(InputError):
        members([1, 2], [0], kind, k)


@given(
    st.integers(0, 10**6),
    st.sampled_from([("adaptive", None), ("adaptive", 4), ("knn", 1), ("knn", 7)]),
    st.integers(1, 200),
    st.integers(1, 5),
)
def test_regions_match_a_plain_reading_on_tables_full_of_ties(seed, rule, size, width):
    values = np.random.default_rng(seed).integers(0, 4, (size + 10, width)) / 9
    validation, points = values[:size], values[size:]
    expected = [sorted(plain.region(point, validation, *rule)) for point in points]
    assert members(validation, points, *rule) == expected


@pytest.mark.parametrize("outlier", [1, 1e7])
def test_single_precision_loses_no_neighbour(outlier):
    values = 1e4 + np.random.default_rng(1).normal(size=(2300, 6))
    values[[0, -1]] *= outlier
    reference, points = values[:2000], values[2000:]
    search, distances = Neighbours(reference, 5), cdist(points, reference)
    np.testing.assert_allclose(search.nearest(points)[1], np.sort(distances)[:, :5], rtol=1e-9)
    np.testing.assert_allclose(search.farthest(points), distances.max(axis=1), rtol=1e-9)
