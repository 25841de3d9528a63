"""Write a file that has a line per patient, or may hold patients' rows."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bridge.errors import InputError, StorageError


def destination(out: Path | str) -> Path:
    """``out``, provided that an ordinary file can stand there."""
    path = Path(out).expanduser()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file with --out.")
    if not (folder := next(parent for parent in path.absolute().parents if parent.exists())).is_dir():
        raise InputError(f"{folder} is a file, so {path} cannot be made. Name another place with --out.")
    return path


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """A file to fill, which its owner alone can read. It becomes ``path`` only once it is whole."""
    final = path.resolve()
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=final.parent, prefix=".clinbridge-") as staging:
            staged = Path(staging, "unfinished")
            staged.touch(mode=0o600)
            yield staged
            staged.replace(final)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. Free some space, or name another place with --out."
        ) from error
