"""Private temporary folders that are removed even if this process is killed."""

import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

PREFIX = "clinbridge-"
# Nothing is ever written to its input, so `read` returns once every holder of the other end has gone.
_CLEANER = 'trap "" HUP INT TERM; read -r _; command -p rm -rf -- "$1"'


class Scratch:
    """A folder for files that may hold patients' data. As a context manager it gives its path.

    A shell in a session of its own waits for this process to end, and then removes the folder.

    Parameters
    ----------
    parent : Path, optional
        Where to make the folder. By default, the system's temporary folder.
    """

    def __init__(self, parent: Path | None = None) -> None:
        name = f"{PREFIX}{uuid.uuid4().hex[:16]}"
        self.path = parent / f".{name}" if parent else Path(tempfile.gettempdir(), name)
        # It starts before the folder exists, so there is no moment at which a kill would leave it.
        self._cleaner = subprocess.Popen(
            ["/bin/sh", "-c", _CLEANER, "sh", self.path.absolute()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._cleaner.stdin is not None
        self._lifeline = self._cleaner.stdin
        try:
            self.path.mkdir(mode=0o700)
        except OSError:
            self.remove()
            raise

    @property
    def lifeline(self) -> int:
        """A descriptor to pass to a child that writes here. The folder then lasts until both have ended."""
        return self._lifeline.fileno()

    def remove(self) -> None:
        """Remove the folder now."""
        shutil.rmtree(self.path, ignore_errors=True)
        self._cleaner.kill()
        self._cleaner.wait()
        self.disown()

    def disown(self) -> None:
        """Stop keeping the folder alive, as a forked child must."""
        self._lifeline.close()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()
