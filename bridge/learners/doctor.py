"""Set the toolchain up, and check that every engine really fits."""

from pathlib import Path

import pandas as pd

from bridge.engines import java, toolchain
from bridge.engines.records import Engine
from bridge.engines.versions import runtime_versions
from bridge.errors import BridgeError, explain
from bridge.learners.catalogue.lookup import resolve
from bridge.learners.trial import trial_accuracy

# MLP is here because RSNNS was built for another R; CART, because we compile it.
TRIALS: tuple[tuple[Engine, str, tuple[str, ...]], ...] = (
    ("r", "LDA", ("r-base", "r-mlr", "rpy2")),
    ("r", "MLP", ("r-rsnns",)),
    ("weka", "J48", ("weka", "python-weka-wrapper3", "openjdk")),
    ("weka", "CART-port", ()),
    ("h2o", "GLM", ("h2o",)),
    ("python", "LR", ("scikit-learn", "numpy")),
)


def setup(prefix: Path | str | None = None) -> Path:
    """Install R, Java and H2O, and compile our Java.

    Parameters
    ----------
    prefix : path, optional
        Where to install them. By default, the user's cache folder.

    Returns
    -------
    Path
        The folder that holds the toolchain.

    Raises
    ------
    ToolchainError
        If a package cannot be downloaded or installed.

    Examples
    --------
    >>> (setup() / "bin" / "R").exists()
    True
    """
    tools = toolchain.ensure() if prefix is None else toolchain.set_up(Path(prefix).absolute())
    java.compiled(tools)
    return tools.prefix


def doctor() -> pd.DataFrame:
    """Check that the toolchain is there and that every engine fits. Nothing is installed.

    Returns
    -------
    DataFrame
        One row for each check, with the columns ``check``, ``ok`` and ``detail``.

    Examples
    --------
    >>> doctor()["ok"].all()  # doctest: +SKIP
    np.True_
    """
    try:
        tools = toolchain.find()
        found = str(tools.prefix) if tools else "not installed; run `clinbridge setup`"
    except BridgeError as error:
        tools, found = None, str(error)
    rows = [("toolchain", tools is not None, found)]
    rows += [_trial(*trial) for trial in TRIALS if tools or trial[0] == "python"]
    return pd.DataFrame(rows, columns=["check", "ok", "detail"])


def _trial(engine: Engine, learner: str, shown: tuple[str, ...]) -> tuple[str, bool, str]:
    check = f"{engine} fits {learner}"
    try:
        accuracy = trial_accuracy(resolve(learner))
    except BridgeError as error:
        return check, False, explain(error)
    if accuracy < 0.9:
        return check, False, "it did not learn an easy task"
    versions = runtime_versions(engine)
    return check, True, ", ".join(f"{name} {versions.get(name, 'unknown')}" for name in shown)
