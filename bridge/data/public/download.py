"""Fetch one file into the cache, checked by its SHA-256."""

import io
import zipfile
from pathlib import Path, PurePosixPath

from bridge.errors import InputError

CONNECT_SECONDS, READ_SECONDS = 5, 30


class DatasetUnavailable(InputError):
    """A study's dataset is not on this machine. The message gives the way to get it."""


def fetch(url: str, sha256: str, path: Path, way_out: str) -> Path:
    """Download ``url`` to ``path``, unless it is there already.

    Of a zip archive only the member named like ``path`` is kept and checked, so that an archive which
    has merely been packed again still passes.
    """
    import pooch
    import requests

    def download(url: str, output: str, _: object) -> None:
        received = io.BytesIO()
        pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS), chunk_size=2**16)(url, received, None)
        content = received.getvalue()
        if url.endswith(".zip"):
            with zipfile.ZipFile(received) as archive:
                members = {PurePosixPath(member).name.lower(): member for member in archive.namelist()}
                content = archive.read(members[path.name.lower()])
        Path(output).write_bytes(content)

    try:
        pooch.retrieve(url, f"sha256:{sha256}", fname=path.name, path=path.parent, downloader=download)
    except requests.HTTPError as error:
        raise DatasetUnavailable(f"The server refused the download ({error}). {way_out}") from error
    except requests.RequestException as error:
        raise DatasetUnavailable(f"Cannot reach {url}. Check the network. {way_out}") from error
    except (ValueError, KeyError, zipfile.BadZipFile) as error:
        raise DatasetUnavailable(
            f"{url} did not give the file with the expected SHA-256, so nothing was kept. {way_out}"
        ) from error
    except OSError as error:
        raise DatasetUnavailable(
            f"Cannot write to {path.parent}: {error.strerror}. Set CLINBRIDGE_CACHE to a writable folder."
        ) from error
    return path
