import subprocess
from pathlib import Path

import numpy as np
import pytest

from bridge import Classifier
from bridge.errors import FitError
from bridge.paths import sources
from tests.tables import blobs


@pytest.fixture(scope="module")
def shown(toolchain):
    command = ["Rscript", Path(__file__).with_name("saednn_examples.R"), sources("r") / "saednn.R"]
    output = subprocess.check_output(command, env=toolchain.environment(), text=True)
    return {name: list(map(float, values)) for name, *values in map(str.split, output.splitlines())}


def test_a_short_last_batch_repeats_the_row_before_it(shown):
    assert shown["batches250"] == [1, 100, 101, 200, 200, 250]
    assert shown["batches200"] == [1, 100, 101, 200]
    assert shown["batches40"] == [1, 40]


def test_gradients_match_finite_differences(shown):
    assert shown["gradients"] == pytest.approx([0] * 9, abs=1e-5)


def test_velocity_carries_over_between_epochs(shown):
    # A bias that should be 1 moves by 0.8, then by half of that plus the rate times the 0.2 left.
    assert shown["momentum"] == pytest.approx([0.8 + 0.4 + 0.8 * 0.2])
    assert shown["decay"] == pytest.approx([0.8 + 0.4 + 0.4 * 0.2])


def test_the_default_network_has_one_hidden_unit(shown):
    assert shown["shape"] == [4, 1, 1, 3]


@pytest.mark.parametrize("dropout", [0, 0.2])
def test_two_hidden_layers_learn_three_classes(dropout):
    X, y = blobs(rows=150, classes=3, gap=3)
    X = (X - X.mean()) / X.std()
    options = {
        "hidden": [8, 6],
        "activationfun": "tanh",
        "learningrate": 0.1,
        "numepochs": 30,
        "batchsize": 20,
    }
    options |= {"hidden_dropout": dropout, "visible_dropout": dropout}
    model = Classifier("SAEDNN", options=options, protocol="paper").fit(X[:100], y[:100])
    assert np.mean(model.predict(X[100:]) == y[100:]) > 0.9


def test_divergence_is_a_failure():
    options = {"activationfun": "linear", "learningrate": 50, "numepochs": 50}
    with pytest.raises(FitError, match="Lower learningrate"):
        Classifier("SAEDNN", options=options, protocol="paper").fit(*blobs())
