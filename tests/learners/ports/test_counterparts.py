import subprocess
import sys
from dataclasses import replace

import pytest

from bridge.errors import InputError
from bridge.learners.catalogue.counterparts import (
    COUNTERPARTS,
    VERIFIED,
    WHY_DIFFERENT,
    counterpart,
    verified_port,
)
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, resolve

ORIGINALS = [*BENCHMARK_IDS, "J48", "SMO"]


def test_each_original_has_a_counterpart_that_is_verified_or_explained():
    assert [row.id for row in COUNTERPARTS] == [f"{name}-py" for name in ORIGINALS]
    assert all(row.port_of for row in COUNTERPARTS)
    assert sorted([*VERIFIED, *WHY_DIFFERENT]) == sorted(ORIGINALS)


@pytest.mark.parametrize("protocol", ["paper", "sound"])
@pytest.mark.parametrize("name", ORIGINALS)
def test_gets_the_rows_and_treatment_of_its_original(name, protocol):
    original, port = resolve(name).spec(protocol), counterpart(name).spec(protocol)
    assert (port.missing, port.scaled) == (original.missing, original.scaled)
    assert port.accepts == replace(original.accepts, categories=False, max_levels=None)


def test_only_a_verified_port_may_stand_in():
    assert verified_port("gp").id == "GP-py"
    with pytest.raises(InputError, match=r"RIP has no verified Python port.*rule induction.*GP"):
        verified_port("rip")
    with pytest.raises(InputError, match="'rpart' has no Python counterpart"):
        verified_port("rpart")


def test_listing_them_imports_no_estimator():
    code = "import sys, bridge.learners.catalogue.counterparts; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
