"""Which folder a run goes to. A default folder answers one question, and no other replaces its report."""

import itertools
import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from bridge.data.dataset import Dataset
from bridge.data.public.catalogue import PUBLIC
from bridge.digests import digest
from bridge.experiment.folder import QUESTION
from bridge.experiment.store import FILE_NAME, open_store
from bridge.paths import output_folder

RUNS = Path("runs")


def question_of(datasets: Iterable[Dataset], *model: str | int) -> str:
    """Hash what a run is about: the user's tables as they were read, and any fitted model that it scores.

    Learners, schemes, the seed and public datasets are left out, so a run that adds some reuses the folder.
    """
    return _question(
        {(data.name, data.checksum, data.classes) for data in datasets if not data.seed_name}, model
    )


def choose_folder(out: Path | str | None, default: Path, question: str, option: str = "--out") -> Path:
    """Return ``out`` if it is given, or else the first of ``default``, ``default-2``, ... that is free.

    One of those that already answers ``question`` comes first, so that the run resumes.

    Raises
    ------
    InputError
        If no folder can be written there. The message names ``option``.
    """
    if out is not None:
        return output_folder(out, option)
    default = output_folder(default, option)
    siblings = sorted(default.parent.iterdir()) if default.parent.is_dir() else []
    if (held := _question_in(default)) == question:
        return default
    for folder in siblings:
        if re.fullmatch(rf"{re.escape(default.name)}-\d+", folder.name) and _question_in(folder) == question:
            return folder
    if held is None:
        return default
    names = (default.with_name(f"{default.name}-{number}") for number in itertools.count(2))
    free = output_folder(next(folder for folder in names if not folder.exists()), option)
    print(
        f"{default} is about other data, another outcome or model, so this run goes to {free}.",
        file=sys.stderr,
    )
    return free


def _question(tables: Iterable[tuple[str, str, Sequence[str]]], model: Sequence[str | int] = ()) -> str:
    return digest(json.dumps(sorted(tables)), *model)


def _question_in(folder: Path) -> str | None:
    """The question that a folder answers, or None if it holds no run."""
    if (folder / QUESTION).is_file():
        return (folder / QUESTION).read_text(encoding="ascii", errors="replace")
    if not (folder / FILE_NAME).is_file():
        return None
    # Format 1 had no such file, and a copy of a folder may lack it.
    with open_store(folder, writing=False) as store:
        if store.note("manifest") is None:
            return None
        run = store.read()
    return _question(
        (name, checksum, run.datasets[name].classes)
        for name, checksum in run.manifest["datasets"].items()
        if name not in PUBLIC and not name.startswith("probe-")
    )
