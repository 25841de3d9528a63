"""Write a file that has a line per patient, or may hold patients' rows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bridge.errors import StorageError
from bridge.scratch import Scratch


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """Give a file to fill, which its owner alone can read. It becomes ``path`` only once it is whole.

    If the process is killed, ``path`` is as it was and no other file is left.
    """
    final = path.resolve()
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        if (descriptor := _nameless_file(final.parent)) is None:
            with _replacing(final) as staged:
                staged.touch(mode=0o600)
                yield staged
            return
        try:
            nameless = Path(f"/proc/self/fd/{descriptor}")
            yield nameless
            os.fsync(descriptor)
            # Naming a folder's descriptor makes Python call linkat, which alone follows the link in /proc.
            try:
                os.link(nameless, final, src_dir_fd=descriptor)
            except FileExistsError:
                with _replacing(final) as staged:
                    os.link(nameless, staged, src_dir_fd=descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. Free some space, or name another place with --out."
        ) from error


def _nameless_file(folder: Path) -> int | None:
    """A file that the system itself discards with the process, even at a power cut. Only Linux has them."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
    return None


@contextmanager
def _replacing(final: Path) -> Iterator[Path]:
    with Scratch(final.parent) as folder:
        yield folder / "unfinished"
        (folder / "unfinished").replace(final)
