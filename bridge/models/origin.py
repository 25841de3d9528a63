"""What made a model, and how to have that again: the toolchain by itself, Python's packages by pip."""

import platform
import re
import shlex
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from bridge.engines import toolchain
from bridge.engines.records import Engine
from bridge.engines.toolchain import Toolchain
from bridge.engines.versions import JVM_PACKAGES, runtime_versions
from bridge.errors import ToolchainError

# A name, with a version and a build if any. There is no room for a channel, an address or a path.
_PLAIN_SPEC = re.compile(r"(?P<name>[A-Za-z0-9_][\w.-]*)(?:[ =<>!~][\w .*=<>!~,|+]*)?")
_LISTS = ("dependencies", "without-dependencies")


@dataclass(frozen=True)
class Origin:
    """``pins`` and ``conda`` are the toolchain's text and installed versions; empty if it needs none."""

    python: str
    pip: Mapping[str, str]
    pins: str
    conda: Mapping[str, str]

    @classmethod
    def here(cls, engines: set[Engine], implementation: str) -> "Origin":
        """That of a model fitted now with these engines."""
        names = ["clinbridge", *runtime_versions("python"), "cloudpickle"]
        names += [name for engine in sorted(engines) for name in JVM_PACKAGES.get(engine, ())]
        module = implementation.partition(".")[0]
        if "python" in engines and module not in ("bridge", "sklearn"):
            names += metadata.packages_distributions().get(module, [])
        pip = {name: version for name in names if (version := _installed(name))}
        if engines == {"python"}:
            return cls(platform.python_version(), pip, "", {})
        tools = toolchain.ensure()
        # A prefix keeps the pins that it was made from, which under CLINBRIDGE_TOOLCHAIN may not be ours.
        kept = tools.prefix / toolchain.COMPLETE
        pins = (kept if kept.exists() else toolchain.PINS).read_text(encoding="utf-8")
        return cls(platform.python_version(), pip, pins, tools.packages)

    def changes(self) -> list[str]:
        """Each Python package that is not as it was."""
        return [
            f"{name} was {version} and is {_installed(name) or 'missing'}"
            for name, version in self.pip.items()
            if _installed(name) != version
        ]

    def way_back(self) -> str:
        """How to get the Python packages again."""
        command = shlex.join(
            ["pip", "install", *(f"{name}=={version}" for name, version in self.pip.items())]
        )
        return f"In a new environment of Python {self.python.rpartition('.')[0]}, run: {command}"

    def pinned_toolchain(self) -> Toolchain:
        """The toolchain in use if it has the same packages, and else that of the model's pins."""
        current = toolchain.find()
        return current if current and current.packages == self.conda else _set_up(self.pins)

    def exact_toolchain(self) -> Toolchain:
        """As the pins, but with what they leave open, and every R package, at its recorded version."""
        wanted = _from_conda_forge(self.pins)
        named, apart = ({_name(spec) for spec in wanted[key]} for key in _LISTS)
        names = [
            name for name in self.conda if name in named or (name.startswith("r-") and name not in apart)
        ]
        wanted["dependencies"] += [f"{name}=={self.conda[name]}" for name in names]
        return _set_up(yaml.safe_dump(wanted))


def _set_up(pins: str) -> Toolchain:
    """The text names the prefix, so that one which an earlier release left in the cache is found."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "environment.yml")
        wanted, stated = _from_conda_forge(pins), yaml.safe_load(pins)
        text = pins if stated.get("channels") == wanted["channels"] else yaml.safe_dump(wanted)
        file.write_text(text, encoding="utf-8")
        return toolchain.set_up(toolchain.managed_prefix(file), file)


def _from_conda_forge(pins: str) -> dict[str, Any]:
    stated = yaml.safe_load(pins)
    wanted = {key: list(stated.get(key, [])) for key in _LISTS}
    for spec in (spec for specs in wanted.values() for spec in specs):
        _name(spec)
    return {"channels": ["conda-forge"], **wanted}


def _name(spec: Any) -> str:
    if not (match := _PLAIN_SPEC.fullmatch(str(spec))):
        raise ToolchainError(f"Its pins name {spec!r}, and only conda-forge's packages are installed.")
    return match["name"]


def _installed(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)
