import tracemalloc

import numpy as np
from scipy.special import expit
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF

from bridge.learners.catalogue.counterparts import counterpart
from bridge.learners.ports import GaussianProcess
from tests.tables import blobs


def test_finds_the_mode_that_a_direct_solver_finds():
    # More rows than one block of the kernel matrix holds.
    inputs, outcome = blobs(rows=1100, gap=0.5)
    port = GaussianProcess(sigma=0.125, tol=1e-8).fit(inputs, outcome)
    direct = GaussianProcessClassifier(RBF(2.0), optimizer=None).fit(port.rows_, outcome)
    latent, _ = direct.latent_mean_and_variance(port.rows_)
    assert np.abs(port.predict_proba(inputs)[:, 1] - expit(latent)).max() < 1e-6


def test_takes_the_memory_that_its_row_declares():
    inputs, outcome = blobs(rows=3000)
    tracemalloc.start()
    try:
        GaussianProcess(random_state=1).fit(inputs, outcome)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 1 <= peak / (counterpart("GP").pair_bytes * 3000**2) < 1.25
