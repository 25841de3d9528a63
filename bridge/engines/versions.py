"""What a fit's result depends on besides its data: package versions and our own or added code."""

import json
import platform
from functools import cache
from importlib import metadata
from pathlib import Path

from bridge import __version__
from bridge.digests import digest, digest_files
from bridge.engines import java, toolchain
from bridge.engines.records import Engine
from bridge.engines.toolchain import added
from bridge.paths import PACKAGE, sources

PYTHON_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn")
JVM_PACKAGES = {"weka": ("python-weka-wrapper3", "jpype1"), "h2o": ("jpype1",)}


def versions(engines: set[Engine]) -> dict[str, str]:
    """The versions of everything that these engines run on."""
    found = {"clinbridge": __version__, "python": platform.python_version(), **_installed(PYTHON_PACKAGES)}
    for engine in sorted(engines):
        found |= runtime_versions(engine)
    return found


def runtime_versions(engine: Engine) -> dict[str, str]:
    if engine == "python":
        return _installed((*PYTHON_PACKAGES, "xgboost", "xgboost-cpu"))
    packages = toolchain.ensure().packages
    if engine == "r":
        names = [name for name in packages if name.startswith("r-") or name in ("rpy2", "libopenblas")]
        return {name: packages[name] for name in names if name != "r-h2o"}
    own = {"weka": _weka_version()} if engine == "weka" else {"h2o": packages.get("r-h2o", "unknown")}
    return {**own, "openjdk": packages.get("openjdk", "unknown"), **_installed(JVM_PACKAGES[engine])}


def fingerprint(engine: Engine) -> str:
    """A hash that changes whenever this engine could give other predictions."""
    code = [Path(__file__).with_name(f"{name}.py") for name in ("model", "preparation")]
    code.append(PACKAGE / "engines" / "workers" / "launch.py")
    code.append(PACKAGE / "engines" / "adapters" / f"{engine}.py")
    if engine == "r":
        code += [*sources("r").glob("*.R"), *added.r_files()]
    elif engine == "python":
        code += [*(PACKAGE / "learners" / "ports").rglob("*.py")]
    else:
        code += [file for file in java.java_sources() if (engine == "h2o") == file.name.startswith("H2o")]
        code += added.jars() if engine == "weka" else []
    return digest(json.dumps(runtime_versions(engine), sort_keys=True), digest_files(code))


def composite_code() -> str:
    """A hash of the code that learners made of other learners run through."""
    folders = ("learners", "resampling", "experiment", "analysis")
    return digest_files(file for folder in folders for file in (PACKAGE / folder).rglob("*.py"))


@cache
def _installed(names: tuple[str, ...]) -> dict[str, str]:
    return {name: found.version for name in names for found in metadata.distributions(name=name)}


@cache
def _weka_version() -> str:
    import zipfile

    jar = next(jar for jar in java.weka_jars() if jar.name == "weka.jar")
    return zipfile.Path(jar, "weka/core/version.txt").read_text(encoding="utf-8").strip().replace("-", ".")
