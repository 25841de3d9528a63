"""Install R packages from conda-forge beside the toolchain, which is left as it is."""

import asyncio
import os
import re
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rattler
from filelock import FileLock
from rattler.exceptions import SolverError

from bridge.engines.toolchain import Toolchain, added
from bridge.errors import InputError, ToolchainError
from bridge.paths import cache_dir

_REQUEST = re.compile(r"r:(?P<name>[A-Za-z][A-Za-z0-9.]*)(?:==?(?P<version>[0-9][0-9._-]*))?")
# conda-forge writes in lower case the names that R tells apart by case.
_LOAD = """
installed <- basename(list.dirs(.libPaths(), recursive = FALSE))
for (name in commandArgs(TRUE)) loadNamespace(c(installed[tolower(installed) == name], name)[1L])
"""


def install_r_packages(requests: Sequence[str], tools: Toolchain) -> None:
    """Install each ``r:NAME`` or ``r:NAME=VERSION``, with what it needs and the toolchain lacks.

    If one cannot be installed or does not load, the added packages stay as they were.
    """
    wanted = dict(map(_parsed, requests))
    prefix = added.beside(tools).prefix
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_name(prefix.name + ".lock")), ThreadPoolExecutor(1) as thread:
        present = added.beside(tools).packages | tools.packages
        for name, version in wanted.items():
            if version and tools.packages.get(name, version) != version:
                raise InputError(f"{name[2:]} is pinned at {present[name]}, and cannot be changed.")
        lacking = {
            name: version
            for name, version in wanted.items()
            if name not in present or version not in (None, present[name])
        }
        if lacking:
            # A notebook already runs an event loop in the calling thread.
            thread.submit(asyncio.run, _add(lacking, tools, prefix)).result()


def _parsed(request: str) -> tuple[str, str | None]:
    if not (match := _REQUEST.fullmatch(request)):
        raise InputError(f"{request!r} names no R package. Write it as r:glmnet, or r:glmnet=4.1-10.")
    return f"r-{match['name'].lower()}", match["version"] and match["version"].replace("-", "_")


async def _add(wanted: dict[str, str | None], tools: Toolchain, prefix: Path) -> None:
    cache, earlier = cache_dir() / "packages", _records(prefix)
    names = ", ".join(name[2:] for name in wanted)
    try:
        records = await _solve(wanted, tools, earlier, cache)
        try:
            await rattler.install(records, prefix, cache_dir=cache, show_progress=False)
            _load([name[2:] for name in wanted], tools)
        except BaseException:
            await rattler.install(earlier, prefix, cache_dir=cache, show_progress=False)
            raise
    except SolverError as error:
        raise InputError(
            f"conda-forge has no build of {names} that suits R {tools.packages['r-base']} and the pinned "
            "packages, so nothing was added. Check the spelling, or give `clinbridge add` the source "
            f"package (.tar.gz).\n{str(error).strip()[:800]}"
        ) from error
    except InputError:
        raise
    except Exception as error:  # py-rattler's errors share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise ToolchainError(
            f"Could not install {names} from conda-forge ({cause}). Check the network and any proxy "
            "(HTTPS_PROXY), and try again."
        ) from error


async def _solve(
    wanted: dict[str, str | None], tools: Toolchain, earlier: list[rattler.RepoDataRecord], cache: Path
) -> list[rattler.RepoDataRecord]:
    """The packages that the added prefix should hold. Those added earlier keep their versions."""
    versions = {record.name.normalized: str(record.version) for record in earlier} | wanted
    specs = [
        f"{name}=={version}" if version else name
        for name, version in versions.items()
        if name not in tools.packages
    ]
    solved = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        locked_packages=earlier,
        pinned_packages=_records(tools.prefix),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    return [record for record in solved if record.name.normalized not in tools.packages]


def _records(prefix: Path) -> list[rattler.RepoDataRecord]:
    return [rattler.PrefixRecord.from_path(file) for file in sorted((prefix / "conda-meta").glob("*.json"))]


def _load(names: list[str], tools: Toolchain) -> None:
    result = subprocess.run(
        [tools.prefix / "bin" / "R", "--vanilla", "--no-echo", "--args", *names],
        input=_LOAD,
        env={**tools.environment(), "R_LIBS": os.pathsep.join(added.r_libraries(tools))},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise InputError(f"R cannot load what was installed, so nothing was added:\n{result.stderr[-800:]}")
