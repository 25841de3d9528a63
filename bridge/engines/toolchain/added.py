"""Where the jars and R packages that a user added are kept."""

import os
from pathlib import Path

import platformdirs

from bridge.engines.toolchain import Toolchain


def folder() -> Path:
    """``CLINBRIDGE_ADDED`` moves it. It is not in the cache, since not all of it can be downloaded again."""
    return Path(os.environ.get("CLINBRIDGE_ADDED") or platformdirs.user_data_dir("clinbridge")).absolute()


def jar_folder() -> Path:
    return folder() / "jars"


def jars() -> list[Path]:
    return sorted(jar_folder().glob("*.jar"))


def r_library() -> Path:
    return folder() / "r"


def r_files() -> list[Path]:
    return [file for file in r_library().rglob("*") if file.is_file()]


def conda_folder() -> Path:
    return folder() / "conda"


def beside(tools: Toolchain) -> Toolchain:
    """The prefix of what was added from conda-forge, which holds only packages that ``tools`` lacks.

    Compiled packages suit one series of R, so each series has its own.
    """
    series = ".".join(tools.packages.get("r-base", "").split(".")[:2])
    return Toolchain(conda_folder() / f"r-{series}")


def r_libraries(tools: Toolchain) -> list[str]:
    """Where R looks for packages, in order. Nothing from conda-forge can hide a pinned package."""
    return list(map(str, (r_library(), tools.r_library, beside(tools).r_library)))


def r_versions(tools: Toolchain) -> dict[str, str]:
    """The version of each R package that was added from conda-forge, under its name there."""
    return {name: version for name, version in beside(tools).packages.items() if name.startswith("r-")}
