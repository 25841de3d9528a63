"""Find the conda prefix that holds R, the JDK and H2O, installing it on first use."""

import json
import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bridge.digests import digest
from bridge.errors import ToolchainError
from bridge.paths import cache_dir

PINS = Path(__file__).with_name("environment.yml")
# Conda prefixes cannot be moved, so one is built in place and this file, written last, says it is whole.
COMPLETE = ".clinbridge-complete"
# Workers already fill the cores, and threads would make results depend on their number.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


@dataclass(frozen=True)
class Toolchain:
    """The parts of an installed prefix."""

    prefix: Path

    @property
    def python(self) -> Path:
        return self.prefix / "bin" / "python"

    @property
    def r_home(self) -> Path:
        return self.prefix / "lib" / "R"

    @property
    def r_library(self) -> Path:
        return self.r_home / "library"

    @property
    def java_home(self) -> Path:
        return self.prefix / "lib" / "jvm"

    @property
    def java(self) -> Path:
        return self.java_home / "bin" / "java"

    @property
    def javac(self) -> Path:
        return self.java_home / "bin" / "javac"

    @property
    def h2o_jar(self) -> Path:
        return self.r_library / "h2o" / "java" / "h2o.jar"

    @cached_property
    def packages(self) -> dict[str, str]:
        """The version of every installed package, read from the names of conda's records."""
        names = (record.stem.rsplit("-", 2) for record in (self.prefix / "conda-meta").glob("*.json"))
        return dict(sorted((name, version) for name, version, _ in names))

    def environment(self) -> dict[str, str]:
        """Variables for a child process, chosen so that no other R or Java can interfere."""
        foreign = ("R_", "RPY2_", "JAVA_", "_JAVA_", "JDK_", "WEKA_", "H2O_", "CLASSPATH", "LC_", "LANG")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        no_files = ("R_PROFILE", "R_PROFILE_USER", "R_ENVIRON", "R_ENVIRON_USER")
        return {
            **kept,
            **ONE_THREAD,
            **dict.fromkeys(no_files, os.devnull),
            "PATH": os.pathsep.join([str(self.prefix / "bin"), os.defpath]),
            "R_HOME": str(self.r_home),
            "R_LIBS_USER": "NULL",
            "JAVA_HOME": str(self.java_home),
            "LC_ALL": "C.UTF-8",
        }


def managed_prefix(pins: Path = PINS) -> Path:
    """Where the toolchain of these pins lives in the cache."""
    lines = (line.strip() for line in pins.read_text(encoding="utf-8").splitlines())
    stated = [line for line in lines if line and not line.startswith("#")]
    return cache_dir() / f"toolchain-{digest(json.dumps(stated))[:12]}"


def find() -> Toolchain | None:
    """The toolchain, if it is ready for use."""
    if named := os.environ.get("CLINBRIDGE_TOOLCHAIN"):
        return _checked(Toolchain(Path(named).absolute()))
    prefix = managed_prefix()
    return Toolchain(prefix) if (prefix / COMPLETE).exists() else None


def ensure() -> Toolchain:
    """The toolchain, installed first if need be."""
    return find() or set_up(managed_prefix())


def set_up(prefix: Path, pins: Path = PINS) -> Toolchain:
    """Install ``pins`` into ``prefix``, unless this or another process has done so already."""
    from filelock import FileLock

    unfinished = prefix.with_name(prefix.name + ".unfinished")
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_name(prefix.name + ".lock")):
            if not (prefix / COMPLETE).exists():
                if unfinished.exists():
                    shutil.rmtree(prefix, ignore_errors=True)
                elif prefix.exists() and any(prefix.iterdir()):
                    raise ToolchainError(f"{prefix} holds other files. Name an empty or new folder.")
                unfinished.touch()
                _install(pins, prefix)
                (prefix / COMPLETE).write_bytes(pins.read_bytes())
                unfinished.unlink()
    except OSError as error:
        raise ToolchainError(
            f"Cannot write the toolchain to {prefix}: {error.strerror}. "
            "Set CLINBRIDGE_CACHE to a writable folder with 4 GB free."
        ) from error
    return Toolchain(prefix)


def _install(pins: Path, prefix: Path) -> None:
    from bridge.engines.toolchain.installer import install

    try:
        install(pins, prefix, cache_dir() / "packages")
    except Exception as error:  # py-rattler's errors share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise ToolchainError(
            f"Could not install R and Java from conda-forge ({cause}).\n"
            "Check the network and any proxy (HTTPS_PROXY), then run `clinbridge setup` again. "
            "For a machine with no network, run `clinbridge setup --prefix FOLDER` on one that has it, "
            "copy FOLDER to the same path here, and set CLINBRIDGE_TOOLCHAIN=FOLDER."
        ) from error


def _checked(toolchain: Toolchain) -> Toolchain:
    needed = (toolchain.python, toolchain.r_library / "mlr", toolchain.javac, toolchain.h2o_jar)
    missing = [str(path.relative_to(toolchain.prefix)) for path in needed if not path.exists()]
    interrupted = toolchain.prefix.with_name(toolchain.prefix.name + ".unfinished").exists()
    if missing or interrupted:
        cause = f"lacks {', '.join(missing)}" if missing else "was not installed to the end"
        raise ToolchainError(
            f"CLINBRIDGE_TOOLCHAIN names {toolchain.prefix}, which {cause}. "
            "Make one with `clinbridge setup --prefix FOLDER`, or unset the variable."
        )
    return toolchain
