"""R packages from conda-forge."""

import pytest
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from bridge.engines.toolchain import Toolchain, added
from bridge.engines.workers.pool import POOL
from bridge.errors import BridgeError, InputError

pytestmark = pytest.mark.usefixtures("added_packages")


def test_only_what_the_toolchain_lacks_is_installed(toolchain):
    result = CliRunner().invoke(app, ["add", "r:glmnet", "r:caret", "r:MASS"])
    assert result.exit_code == 0, result.output
    assert {"r-glmnet", "r-caret"} <= set(added.r_versions(toolchain))
    assert not set(added.beside(toolchain).packages) & set(Toolchain(toolchain.prefix).packages)


def test_a_model_records_them_and_asks_for_them(cohort, toolchain, tmp_path, monkeypatch):
    table = cohort[["age", "stage", "outcome"]]
    model = bridge.fit(
        table, target="outcome", positive="dead", learner="mlr:classif.glmnet", out=tmp_path / "net.model"
    )
    assert model.versions["r-glmnet"] == added.r_versions(toolchain)["r-glmnet"]
    monkeypatch.setenv("CLINBRIDGE_ADDED", str(tmp_path))
    POOL.close_idle()
    with pytest.raises(BridgeError, match="`clinbridge add r:glmnet`"):
        bridge.load_model(tmp_path / "net.model")


@pytest.mark.parametrize(
    ("request_", "message"),
    [("r:rpart=4.1.0", "pinned at"), ("r:other::glmnet", "names no R package"), ("glmnet", "write r:NAME")],
)
def test_a_request_that_cannot_be_met_is_refused(request_, message):
    with pytest.raises(InputError, match=message):
        bridge.add(request_)
