"""Find the modules that ``py:`` names and users' pickles refer to, the same way in every process."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from bridge.errors import FitError
from bridge.paths import PACKAGE

# The user's modules that were imported here, each with its file and that file's time of change.
_imported: dict[str, tuple[Path, int | None]] = {}


def import_path() -> tuple[str, ...]:
    """Where modules are looked for: Python's own path, and then the working folder."""
    return tuple(dict.fromkeys(map(os.path.abspath, [*sys.path, ""])))


@contextmanager
def modules_from(folders: Sequence[Path]) -> Iterator[None]:
    """Look for modules in ``folders`` first, in this process and in the workers that it uses meanwhile."""
    added = [str(folder.absolute()) for folder in folders]
    sys.path[:0] = added
    try:
        yield
    finally:
        for folder in added:
            sys.path.remove(folder)


@contextmanager
def working_folder_importable() -> Iterator[None]:
    """Let the user's code, or a pickle of it, import modules from the working folder."""
    before = set(sys.modules)
    sys.path.append("")
    try:
        yield
    finally:
        del sys.path[-1 - sys.path[::-1].index("")]
        for name in set(sys.modules) - before:
            file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
            if file.suffix == ".py" and not _is_installed(file):
                _imported[name] = file.absolute(), _time_of_change(file)


def forget_changed_modules() -> None:
    """If a module of the user's was edited, or its name now leads to another file, import them all anew."""
    changed = [
        file
        for name, (file, time) in list(_imported.items())
        if _time_of_change(file) != time or ("." not in name and _file_of(name) not in (file, None))
    ]
    if not changed:
        return
    for file in changed:
        # Python trusts its compiled copy after an edit within one second that keeps the length.
        if os.access((compiled := Path(cache_from_source(str(file)))).parent, os.W_OK):
            compiled.unlink(missing_ok=True)
    while _imported:
        sys.modules.pop(_imported.popitem()[0], None)
    invalidate_caches()


def import_object(name: str) -> Any:
    """The class, function or object that ``package.module.name`` names."""
    module, _, attribute = name.rpartition(".")
    if not module:
        raise FitError("name it as package.module.Class")
    # Standard output is for results.
    with working_folder_importable(), redirect_stdout(sys.stderr):
        return getattr(import_module(module), attribute)


def module_folder(name: str) -> Path | None:
    """The folder in which a top-level module would be found, or None if it is installed or absent."""
    spec = PathFinder.find_spec(name, import_path())
    places = [] if spec is None else list(spec.submodule_search_locations or [spec.origin or ""])
    return Path(places[0]).parent if places and not _is_installed(Path(places[0])) else None


def _file_of(name: str) -> Path | None:
    spec = PathFinder.find_spec(name, import_path())
    return Path(spec.origin) if spec and spec.origin else None


def _time_of_change(file: Path) -> int | None:
    return file.stat().st_mtime_ns if file.exists() else None


def _is_installed(file: Path) -> bool:
    return str(file.absolute() / "_").startswith(_installation_folders())


@cache
def _installation_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), PACKAGE]
    return tuple(f"{folder}{os.sep}" for folder in folders)
