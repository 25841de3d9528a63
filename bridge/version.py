"""The version of this copy of clinbridge. The build runs this file by itself, so it imports none of ours."""

import hashlib
import re
import subprocess
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

# The next release. The commit with the tag v<RELEASE> is that release; raise it in the commit after.
RELEASE = "0.2.0"
PACKAGE = Path(__file__).parent
# The build writes this file into wheels and source distributions.
STAMP = "_version.txt"
# A commit's time, hash and tags. `git archive` writes the same into .git_archival.txt.
COMMIT_FORMAT = "%ct %H %D"
SOURCE_SUFFIXES = (".py", ".R", ".java")


@cache
def current() -> str:
    """Return the version, which differs between any two commits.

    It is ``0.2.0`` for a release and ``0.2.0.dev<time of commit>+g<commit>`` before it. Uncommitted changes,
    or sources with no record of their commit, add ``src<hash of the sources>``.
    """
    root = PACKAGE.parent
    if (stamp := PACKAGE / STAMP).is_file():
        return stamp.read_text(encoding="ascii").strip()
    if (root / ".git").exists():
        commit = _git("log", "-1", "--no-show-signature", "--decorate=short", f"--format={COMMIT_FORMAT}")
        edited = bool(_git("status", "--porcelain", "--", "bridge", "r", "java"))
    else:
        archival = root / ".git_archival.txt"
        commit, edited = archival.read_text(encoding="utf-8") if archival.is_file() else "", False
    if not (found := re.match(r"(\d+) ([0-9a-f]+) ?(.*)", commit)):
        return f"{RELEASE}.dev0+src{source_hash()}"
    seconds, sha, names = found.groups()
    if f"tag: v{RELEASE}" in names.split(", ") and not edited:
        return RELEASE
    version = f"{RELEASE}.dev{datetime.fromtimestamp(int(seconds), UTC):%Y%m%d%H%M%S}+g{sha[:7]}"
    return f"{version}.src{source_hash()}" if edited else version


@cache
def source_hash() -> str:
    """Return a hash of the code, the same in a checkout and in a wheel built from it."""
    beside = [] if (PACKAGE / "_sources").is_dir() else [PACKAGE.parent / "r", PACKAGE.parent / "java"]
    folders = [PACKAGE, *beside]
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in SOURCE_SUFFIXES]
    hashes = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files if file.is_file())
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:8]


def _git(*arguments: str) -> str:
    """What git prints of this checkout, or nothing if git is absent or refuses it."""
    root = PACKAGE.parent
    command = ["git", "--no-optional-locks", "-C", str(root), "--git-dir", ".git", *arguments]
    try:
        return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")
    except (OSError, subprocess.CalledProcessError):
        return ""
