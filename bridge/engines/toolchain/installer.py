"""Solve and download the pinned packages with py-rattler.

It imports nothing of clinbridge, so that an image can run it as a script before the code is copied:
``python installer.py PINS PREFIX CACHE``.
"""

import asyncio
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import rattler
import yaml


def install(pins: Path, prefix: Path, cache: Path) -> None:
    """Fill ``prefix`` with the packages that ``pins`` lists, keeping the downloads in ``cache``."""
    wanted = yaml.safe_load(pins.read_text(encoding="utf-8"))
    # A notebook already runs an event loop in the calling thread.
    thread = ThreadPoolExecutor(1)
    try:
        thread.submit(asyncio.run, _install(wanted, prefix, cache)).result()
    finally:
        thread.shutdown(wait=False)


async def _install(wanted: dict[str, Any], prefix: Path, cache: Path) -> None:
    channels = wanted["channels"]
    gateway = rattler.Gateway(cache_dir=cache / "index")
    records = await rattler.solve(
        channels, wanted["dependencies"], gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    for spec in wanted.get("without-dependencies", []):
        found = await gateway.query(channels, [rattler.Subdir.current()], [spec], recursive=False)
        builds = [record for source in found for record in source]
        if not builds:
            raise LookupError(f"there is no build of {spec} for {rattler.Subdir.current()}")
        records.append(max(builds, key=lambda record: record.build_number))
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(
        f"Setting up the toolchain, once: {len(records)} packages, {megabytes:.0f} MB to download, "
        f"about {megabytes * 2.7 / 1000:.1f} GB on disk, in {prefix}",
        file=sys.stderr,
    )
    await rattler.install(records, prefix, cache_dir=cache, execute_link_scripts=True)
    if " " in str(prefix):
        quote_r_scripts(prefix)


def quote_r_scripts(prefix: Path) -> None:
    """R's start-up script has the prefix unquoted, so a space in a home folder's name would break it."""
    for script in (prefix / "bin" / "R", prefix / "lib" / "R" / "bin" / "R"):
        if script.exists():
            text = re.sub(r"(?m)^SED=.*$", "SED=sed", script.read_text(encoding="utf-8"))
            text = re.sub(r"(?m)^(R_\w+_DIR)=(/.*)$", lambda line: f"{line[1]}={shlex.quote(line[2])}", text)
            script.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    install(*map(Path, sys.argv[1:4]))
