"""The model file: a zip archive of JSON, probe rows and each runtime's own bytes.

docs/models.md describes format 1. Whatever changes here must go on reading it.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bridge.engines.records import SavedModel
from bridge.errors import InputError
from bridge.models.output import destination, private_file
from bridge.models.parts import Part
from bridge.models.probe import Probe

FORMAT_VERSION = 1
MANIFEST = "clinbridge-model.json"


@dataclass(frozen=True, eq=False)
class Contents:
    """``about`` is plain data. The last of ``parts`` is the model, and any others are its members."""

    about: dict[str, Any]
    parts: Sequence[Part]
    probe: Probe


def is_model(path: Path) -> bool:
    """Whether this is a model file of any format."""
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def model_destination(out: Path | str) -> Path:
    """``out``, provided that writing there would destroy nothing but an earlier model."""
    path = destination(out)
    if path.exists() and path.stat().st_size and not is_model(path):
        raise InputError(f"{path} exists and is not a model, so it is left alone. Name another with --out.")
    return path


def write_model(out: Path | str, contents: Contents) -> None:
    listed = [{"engine": part.engine, "wrapping": json.loads(part.saved.wrapping)} for part in contents.parts]
    manifest = {"format": FORMAT_VERSION, **contents.about, "parts": listed}
    with (
        private_file(model_destination(out)) as staged,
        zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1) + "\n")
        with archive.open("probe.npz", "w") as file:
            np.savez(file, values=contents.probe.values, scores=contents.probe.scores)
        for number, part in enumerate(contents.parts):
            archive.writestr(f"parts/{number}", part.saved.native)


def read_model(path: Path) -> Contents:
    """Read the archive. No part is given to its runtime yet, so this runs no code."""
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read(MANIFEST))
            if (version := about.pop("format")) != FORMAT_VERSION:
                raise InputError(
                    f"{path} is a model of format {version}, and this release reads up to {FORMAT_VERSION}. "
                    "Upgrade clinbridge."
                )
            parts = [
                Part(
                    part["engine"], SavedModel(json.dumps(part["wrapping"]), archive.read(f"parts/{number}"))
                )
                for number, part in enumerate(about.pop("parts"))
            ]
            probe = np.load(io.BytesIO(archive.read("probe.npz")), allow_pickle=False)
            return Contents(about, parts, Probe(probe["values"], probe["scores"]))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError) as error:
        raise not_a_model(path) from error


def not_a_model(path: Path) -> InputError:
    return InputError(f"{path} is not a model, or is damaged. Name a file that `clinbridge fit` wrote.")
