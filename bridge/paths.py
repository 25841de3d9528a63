"""Where clinbridge keeps things: its cache, its R and Java sources, and the outputs that users name."""

import errno
import os
import stat
import tempfile
from pathlib import Path

from bridge.errors import InputError

PACKAGE = Path(__file__).parent
# SQLite opens no path above 512 bytes, which must also hold the names of a scratch folder and of the store.
MAX_FOLDER_BYTES = 440


def cache_dir() -> Path:
    """The folder for the toolchain, compiled Java and downloads. ``CLINBRIDGE_CACHE`` moves it."""
    import platformdirs  # The R worker imports this module and has no platformdirs.

    return Path(os.environ.get("CLINBRIDGE_CACHE") or platformdirs.user_cache_dir("clinbridge")).absolute()


def sources(language: str) -> Path:
    """The ``r`` or ``java`` folder: inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE / "_sources" / language
    return packaged if packaged.is_dir() else PACKAGE.parent / language


def output_file(out: Path | str, option: str = "--out") -> Path:
    """Return ``out`` with ``~`` expanded, or raise ``InputError`` unless a file can be written there."""
    path = _expanded(out, option)
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path.exists raises for a long name.)
        raise InputError(f"{path} is a folder or a device. Name a file with {option}.")
    _require_writable(path, option)
    return path


def output_folder(out: Path | str, option: str = "--out") -> Path:
    """Return ``out`` with ``~`` expanded, or raise ``InputError`` unless a run can be written there."""
    path = _expanded(out, option)
    if printable(path) != str(path):
        raise InputError(f"The name {printable(path)} is not valid text. Name another folder with {option}.")
    if len(os.fsencode(os.path.realpath(path))) > MAX_FOLDER_BYTES:
        raise InputError(
            f"The full path of {path} is over {MAX_FOLDER_BYTES} bytes. Name a shorter one with {option}."
        )
    _require_writable(path, option)
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a new or empty folder with {option}.")
    return path


def printable(text: Path | str) -> str:
    """Return a path or a command with any undecodable bytes written as escapes."""
    return os.fsencode(text).decode(errors="backslashreplace")


def _expanded(out: Path | str, option: str) -> Path:
    if not str(out).strip() or "\0" in str(out):
        raise InputError(f"{option} needs a name, not {str(out)!r}.")
    try:
        return Path(out).expanduser()
    except RuntimeError:
        raise InputError(
            f"There is no home folder {Path(out).parts[0]}. Give {option} a full path."
        ) from None


def _require_writable(path: Path, option: str) -> None:
    """Make a nameless file in the nearest folder that exists. Permissions do not show a read-only disk."""
    real = Path(os.path.realpath(path))
    try:
        for nearest in (real, *real.parents):
            try:
                if stat.S_ISDIR(nearest.stat().st_mode):
                    break
            except (FileNotFoundError, NotADirectoryError):
                continue
            if nearest != real:
                raise InputError(
                    f"{nearest} is a file, so {path} cannot be made. Name another place with {option}."
                )
        if any(len(os.fsencode(part)) > os.pathconf(nearest, "PC_NAME_MAX") for part in real.parts):
            raise OSError(errno.ENAMETOOLONG, os.strerror(errno.ENAMETOOLONG))
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Name another place with {option}."
        ) from error
