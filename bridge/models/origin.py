"""What made a model, and how to have that again: its toolchain, and the packages of its pickles."""

import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from bridge.engines import toolchain
from bridge.engines.records import Engine
from bridge.engines.toolchain import Toolchain
from bridge.engines.versions import JVM_PACKAGES
from bridge.errors import ToolchainError
from bridge.scratch import Scratch
from bridge.version import current

# A name, with a version and a build if any. There is no room for a channel, an address or a path.
_PLAIN_SPEC = re.compile(r"(?P<name>[A-Za-z0-9_][\w.-]*)(?:[ =<>!~][\w .*=<>!~,|+]*)?")
_LISTS = ("dependencies", "without-dependencies")
# Any pickled estimator may need these. Each goes by the same name on PyPI and on conda-forge.
_SCIENTIFIC = ("numpy", "scipy", "pandas", "scikit-learn", "cloudpickle")
_JVM = {name for names in JVM_PACKAGES.values() for name in names}
_XGBOOST = ("xgboost", "xgboost-cpu")


@dataclass(frozen=True)
class Origin:
    """The versions under which a model was fitted.

    Attributes
    ----------
    pip : dict
        The versions of Python packages, by their names on PyPI.
    pins : str
        The text that the toolchain was made from; empty if the model needs none.
    conda : dict
        The version of each package in that toolchain.
    """

    python: str
    pip: dict[str, str]
    pins: str
    conda: dict[str, str]

    @classmethod
    def here(cls, engines: set[Engine], modules: set[str]) -> "Origin":
        """That of a model fitted now with these engines, whose pickles import these ``modules``."""
        names = [*_SCIENTIFIC, *(name for engine in sorted(engines) for name in JVM_PACKAGES.get(engine, ()))]
        if others := modules - {"sklearn", *_SCIENTIFIC, "bridge", *sys.stdlib_module_names}:
            distributions = metadata.packages_distributions()
            names += [name for module in sorted(others) for name in distributions.get(module, ())]
        pip = {"clinbridge": current(), **{name: found for name in names if (found := _installed(name))}}
        if engines == {"python"}:
            return cls(platform.python_version(), pip, "", {})
        tools = toolchain.ensure()
        # A prefix keeps the pins that it was made from, which under CLINBRIDGE_TOOLCHAIN may not be ours.
        kept = tools.prefix / toolchain.COMPLETE
        pins = (kept if kept.exists() else toolchain.PINS).read_text(encoding="utf-8")
        return cls(platform.python_version(), pip, pins, tools.packages)

    def changes(self, modules: set[str]) -> list[str]:
        """Each Python package that is not as it was, and that matters if the pickles import ``modules``."""
        names = [*self._packages(modules), *(name for name in self.pip if name in _JVM)]
        found = [
            f"{name} was {self.pip[name]} and is {_installed(name) or 'missing'}"
            for name in names
            if _installed(name) != self.pip[name]
        ]
        if modules and not self.same_python:
            found.append(f"Python was {self.python} and is {platform.python_version()}")
        return found

    @property
    def same_python(self) -> bool:
        return _series(self.python) == _series(platform.python_version())

    def same_libraries(self, modules: set[str]) -> bool:
        """Whether the libraries whose estimators are pickled are installed in the recorded minor series."""
        names = [name for name in self._packages(modules) if name not in _SCIENTIFIC]
        names += ["scikit-learn"] if "sklearn" in modules and "scikit-learn" in self.pip else []
        return all(_series(self.pip[name]) == _series(_installed(name) or "") for name in names)

    def interpreter(self, modules: set[str]) -> Path:
        """A Python with the recorded packages, installed first if need be.

        conda-forge lacks some of PyPI's versions, so each is the latest that is no later than the recorded
        one. A package that it lacks altogether, such as the user's own, is taken from this installation.
        """
        names = self._packages(modules)
        try:
            return self._environment(names).python
        except ToolchainError:
            if set(names) <= set(_SCIENTIFIC):
                raise
            return self._environment(name for name in names if name in _SCIENTIFIC).python

    def _packages(self, modules: set[str]) -> list[str]:
        # Format 1 recorded xgboost whether or not it was used.
        unused = {"clinbridge", *_JVM, *(() if "xgboost" in modules else _XGBOOST)}
        return [name for name in self.pip if name not in unused] if modules else []

    def _environment(self, names: Iterable[str]) -> Toolchain:
        specs = [f"python={_series(self.python)}"]
        for name in names:
            version = self.pip[name].partition("+")[0]
            least = "" if name in _SCIENTIFIC and name != "scikit-learn" else f">={_series(version)},"
            specs.append(f"{'py-xgboost-cpu' if name in _XGBOOST else name.lower()}{least}<={version}")
        return _set_up(yaml.safe_dump({"dependencies": specs}))

    def pinned_toolchain(self) -> Toolchain:
        """The toolchain in use if it has the same packages, and else that of the model's pins."""
        in_use = toolchain.find()
        return in_use if in_use and in_use.packages == self.conda else _set_up(self.pins)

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
    with Scratch() as folder:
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


def _series(version: str) -> str:
    return ".".join(version.split(".")[:2])


def _installed(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)
