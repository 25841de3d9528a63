"""Read a study file, and run it."""

import os
import tomllib
from pathlib import Path
from typing import Any

from bridge.errors import InputError
from bridge.studies.keys import suggestion
from bridge.studies.registry import STUDIES
from bridge.studies.study import Study
from bridge.studies.toml_text import MAX_BYTES


def run(study: Path | str | Study[Any], *, out: Path | str | None = None, **keywords: Any) -> Any:
    """Run the job that a study file describes.

    Parameters
    ----------
    study : str, Path or Study
        A TOML study file, or what ``read_study`` returned. A file can name Python modules to import
        and models to load, so run only one whose author you trust.
    out : str or Path, default=None
        The run folder; for ``fit`` the model file, and for ``predict`` with no target the CSV file.
        By default the file's own, or else a folder under ``runs``.
    **keywords
        Keys of the study, such as ``seed``, ``jobs`` or ``tables``, in place of the file's values.
        Their paths are relative to the working folder. ``scheduler`` can be given only here.

    Returns
    -------
    Comparison, Benchmark, SelectionResult, Crosscheck, FittedModel or Predicted
        What the public function of the study's kind returns.

    Raises
    ------
    InputError
        If the file is not TOML, or has unknown keys or wrong values, all of which the message lists;
        or if a table or a learner cannot be used.

    Examples
    --------
    >>> import bridge
    >>> result = bridge.run("study.toml", out="runs/again", jobs=2)  # doctest: +SKIP
    """
    if isinstance(study, Study):
        given = {name: getattr(study, name) for name in study.model_fields_set} | keywords
        return study.from_keywords(given | ({} if out is None else {study.output_key(given): out})).run()
    return read_study(study, out=out, **keywords).run()


def read_study(file: Path | str, *, out: Path | str | None = None, **keywords: Any) -> Study[Any]:
    """Read and validate a study file, without opening its tables or fitting anything.

    Parameters
    ----------
    file : str or Path
        A TOML study file.
    out : str or Path, default=None
        Where the results go, as in ``run``.
    **keywords
        Keys of the study, in place of the file's values.

    Returns
    -------
    Study
        Frozen, with an attribute for each key.

    Raises
    ------
    InputError
        If the file is not TOML, or has unknown keys or wrong values, all of which the message lists.

    Examples
    --------
    >>> import bridge
    >>> bridge.read_study("study.toml").seed  # doctest: +SKIP
    1
    """
    path = Path(os.path.expanduser(file))  # noqa: PTH111 (pathlib raises for an unknown ~user)
    values = _parse(path)
    kind = _kind(path, values)
    # These change no result, so a script may give them to every study, even to one of a single fit.
    for name in {"jobs", "progress"} - set(kind.model_fields):
        keywords.pop(name, None)
    if out is not None:
        keywords[kind.output_key(values | keywords)] = out
    return kind.from_file(path, {name: value for name, value in values.items() if name != "study"}, keywords)


def _parse(path: Path) -> dict[str, Any]:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a study file, such as {path / 'study.toml'}.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is too large for a study file. For a table, use `clinbridge compare`.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check its name and permissions.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. A study file is TOML, saved as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Each line is key = value, with text in quotes and lists "
            'in brackets, as in learners = ["LR", "RF"]. Text with a backslash goes in single quotes.'
        ) from error


def _kind(path: Path, values: dict[str, Any]) -> type[Study[Any]]:
    kinds = {study.kind: study for study in STUDIES}
    if "study" not in values:
        known = {name for study in STUDIES for name in study.model_fields}
        unknown = "".join(
            f" There is no option {name!r}. {suggestion(name, ['study', *sorted(known)])}"
            for name in values
            if name not in known
        )
        raise InputError(
            f'{path} does not say what to run. Start it with a line such as study = "compare"; the kinds '
            f"are {', '.join(kinds)}.{unknown}"
        )
    name = str(values["study"])
    if name not in kinds:
        raise InputError(f"{path}: There is no study {name!r}. {suggestion(name, kinds)}")
    return kinds[name]
