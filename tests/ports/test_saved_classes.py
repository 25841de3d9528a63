"""Saved models name the ports' classes, each with a version number that must never change."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

from bridge.engines.java import classpath

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "models" / "format-1"


def saved_versions(model):
    """In Java's stream, a class is the tag 0x72, its name's length, its name and its version."""
    with zipfile.ZipFile(model) as archive:
        stream = b"".join(map(archive.read, archive.namelist()))
    for found in re.finditer(rb"\x72\x00(.)(?=clinbridge\.weka\.)", stream, re.DOTALL):
        end = found.end() + ord(found[1])
        yield stream[found.end() : end].decode(), int.from_bytes(stream[end : end + 8], signed=True)


def test_the_ports_declare_the_versions_that_saved_models_hold(toolchain):
    ports = ("CART", "FPA", "CDT", "XT", "RoF")
    saved = dict(pair for port in ports for pair in saved_versions(FORMAT_1 / f"{port}.model"))
    command = [toolchain.java.with_name("serialver"), "-classpath", os.pathsep.join(classpath(toolchain))]
    printed = subprocess.check_output([*command, *saved], env=toolchain.environment(), text=True)
    assert len(saved) == 12
    assert [int(version) for version in re.findall(r"= (-?\d+)L", printed)] == list(saved.values())
