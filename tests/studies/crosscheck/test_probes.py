import numpy as np

from bridge.studies.crosscheck.probes import PROBES, load_probe


def traits(probe):
    numeric = probe.inputs.select_dtypes("number")
    found = {
        "probe-missing": probe.inputs.isna().any(axis=None),
        "probe-categories": numeric.shape[1] < probe.inputs.shape[1],
        "probe-imbalance": np.bincount(probe.outcome).min() < 0.2 * len(probe.outcome),
        "probe-three-classes": len(set(probe.outcome)) == 3,
        "probe-ties": probe.inputs.duplicated().mean() > 0.3,
        "probe-unscaled": numeric.std().max() > 1e5 * numeric.std().min(),
    }
    return [name for name, present in found.items() if present] or ["probe-plain"]


def test_each_probe_has_its_own_trait_and_no_other():
    assert {name: traits(load_probe(name)) for name in PROBES} == {name: [name] for name in PROBES}


def test_probes_are_the_same_every_time():
    assert all(load_probe(name).checksum == load_probe(name).checksum for name in PROBES)
