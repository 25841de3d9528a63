"""Add a Weka jar or an R package, and with it the original of one of our ports."""

import json
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from bridge.engines import toolchain
from bridge.engines.toolchain import added
from bridge.engines.workers.pool import POOL
from bridge.errors import FitError, InputError
from bridge.learners.catalogue.benchmark import BENCHMARK
from bridge.learners.catalogue.originals import added_originals, as_original, register_file
from bridge.learners.learner import Learner
from bridge.learners.trial import trial_accuracy

# CDT's class name is not known to us, so it has to be given.
KNOWN_CLASSES = {
    "CART": "weka.classifiers.trees.SimpleCart",
    "FPA": "weka.classifiers.trees.ForestPA",
    "XT": "weka.classifiers.trees.ExtraTree",
    "RoF": "weka.classifiers.meta.RotationForest",
}
PORTS = {row.id: row for row in BENCHMARK if row.port_of}


def add(
    file: Path | str | None = None,
    replaces: str | None = None,
    weka_class: str | None = None,
    *,
    reset: bool = False,
) -> dict[str, str]:
    """Add a Weka jar or an R source package, and with it any original of one of our ports.

    Each original must first pass a trial fit. If one does not, nothing is changed.

    Parameters
    ----------
    file : path, optional
        The jar, or the R package as a folder or ``.tar.gz``.
    replaces, weka_class : str, optional
        The id of a port, and the class in the jar that is its original. Only CDT needs them.
    reset : bool, default=False
        Instead of adding a file, remove all that was added and go back to the ports.

    Returns
    -------
    dict of str to str
        The implementation that each replaced port's id now stands for.

    Raises
    ------
    InputError
        If the file cannot be installed, or an original in it does not run.

    Examples
    --------
    >>> add("simpleCART.jar")  # doctest: +SKIP
    {'CART': 'weka.classifiers.trees.SimpleCart'}
    >>> add("absent.jar")
    Traceback (most recent call last):
    bridge.errors.InputError: There is no file absent.jar.
    """
    if reset == (file is not None):
        raise InputError("Name a file to add, or give --reset.")
    if file is None:
        remove_added()
        return {}
    file = Path(file)
    if not file.exists():
        raise InputError(f"There is no file {file}.")
    if (replaces is None) != (weka_class is None):
        raise InputError("Give --as and --class together: the port to replace, and the jar's class.")
    added.folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=added.folder()) as scratch:
        if file.suffix.lower() == ".jar":
            originals = _originals_in(file, replaces, weka_class)
            new, target = Path(shutil.copy(file, scratch)), added.jar_folder() / f"{file.stem}.jar"
        else:
            new = _built_package(file, Path(scratch))
            originals = {"SAEDNN": "classif.saeDNN"} if new.name == "deepnet" else {}
            target = added.r_library() / new.name
        _install(new, target, originals, earlier=Path(scratch) / ".earlier")
    _register(added_originals() | originals)
    return originals


def remove_added() -> None:
    """Go back to the ports, and delete our copies of what was added."""
    register_file().unlink(missing_ok=True)
    for folder in (added.jar_folder(), added.r_library()):
        shutil.rmtree(folder, ignore_errors=True)
    POOL.close_idle()


def _originals_in(jar: Path, replaces: str | None, weka_class: str | None) -> dict[str, str]:
    if not zipfile.is_zipfile(jar):
        raise InputError(f"{jar} is not a jar. A Weka package is a zip file with the jar inside it.")
    with zipfile.ZipFile(jar) as archive:
        classes = {name.removesuffix(".class").replace("/", ".") for name in archive.namelist()}
    if replaces is None or weka_class is None:
        return {port: name for port, name in KNOWN_CLASSES.items() if name in classes}
    ids = {row.id.lower(): row.id for row in PORTS.values() if row.engine == "weka"}
    if replaces.lower() not in ids:
        raise InputError(f"--as must name one of our Weka ports: {', '.join(ids.values())}.")
    if weka_class not in classes:
        raise InputError(f"{jar} has no class {weka_class}.")
    return {ids[replaces.lower()]: weka_class}


def _built_package(source: Path, library: Path) -> Path:
    tools = toolchain.ensure()
    result = subprocess.run(
        [tools.prefix / "bin" / "R", "CMD", "INSTALL", "--no-docs", "--library=.", source.absolute()],
        cwd=library,
        env={**tools.environment(), "R_LIBS": str(added.r_library())},
        capture_output=True,
        text=True,
    )
    built = list(library.iterdir())
    if result.returncode or len(built) != 1:
        raise InputError(
            f"{source} is neither a jar nor an R source package that installs:\n{result.stderr[-800:]}"
        )
    return built[0]


def _install(new: Path, target: Path, originals: dict[str, str], earlier: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    if target.exists():
        target.rename(earlier)
    new.rename(target)
    POOL.close_idle()  # Workers read the class path when they start.
    try:
        for port, implementation in originals.items():
            _try(as_original(PORTS[port], implementation))
    except BaseException:
        target.rename(new)
        if earlier.exists():
            earlier.rename(target)
        POOL.close_idle()
        raise


def _try(original: Learner) -> None:
    try:
        trial_accuracy(original)
    except FitError as error:
        raise InputError(
            f"{original.implementation} does not run here, so nothing was added: {error}. "
            "A jar must be built for Weka 3.8 or 3.9."
        ) from error


def _register(originals: dict[str, str]) -> None:
    draft = register_file().with_suffix(".new")
    draft.write_text(json.dumps(originals, indent=2), encoding="utf-8")
    draft.replace(register_file())
