"""Values survive being stored as JSON and arrays."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bridge.learners import ports
from bridge.learners.predictors.steps import Chain, Impute
from bridge.models.state import State, Stored, Writer, read_state

DTYPES = (
    arrays.floating_dtypes()
    | arrays.integer_dtypes()
    | arrays.boolean_dtypes()
    | arrays.unicode_string_dtypes()
)
ARRAYS = arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0))
LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.binary()
    | ARRAYS
    | ARRAYS.map(np.transpose)
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)


def restored(value):
    state, block = Writer().write(value)
    parsed = json.loads(json.dumps(asdict(state), allow_nan=False))
    return read_state(State(parsed["root"], [Stored(**each) for each in parsed["objects"]]), block, [])


@given(VALUES)
def test_plain_values_come_back_with_their_types(value):
    with np.printoptions(floatmode="unique"):
        assert repr(restored(value)) == repr(value)


def test_a_shared_object_stays_one_object():
    step = Impute(np.arange(3.0))
    first, second = restored(Chain((step, step))).steps
    assert first is second


def test_ours_inside_a_pickle_are_stored_by_kind():
    X = np.random.default_rng(0).normal(size=(40, 2))
    pipeline = make_pipeline(StandardScaler(), ports.C45()).fit(X, X[:, 0] > 0)
    state, block = Writer().write(pipeline)
    assert [each.kind for each in state.objects] == ["c45", "pickle"] and b"bridge" not in block
    np.testing.assert_array_equal(restored(pipeline).predict_proba(X), pipeline.predict_proba(X))


def test_an_unknown_form_is_refused():
    with pytest.raises(ValueError, match="no value of the form"):
        read_state(State({"later": 1}, []), b"", [])
