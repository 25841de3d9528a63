"""Where the jars and R packages that a user added are kept."""

import os
from pathlib import Path

import platformdirs


def folder() -> Path:
    """``CLINBRIDGE_ADDED`` moves it. It is not in the cache, since it cannot be downloaded again."""
    return Path(os.environ.get("CLINBRIDGE_ADDED") or platformdirs.user_data_dir("clinbridge")).absolute()


def jar_folder() -> Path:
    return folder() / "jars"


def jars() -> list[Path]:
    return sorted(jar_folder().glob("*.jar"))


def r_library() -> Path:
    return folder() / "r"


def r_files() -> list[Path]:
    return [file for file in r_library().rglob("*") if file.is_file()]
