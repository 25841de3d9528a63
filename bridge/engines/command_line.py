"""Weka's command lines: read into flags and values, and merged by flag.

Flags are told from values as Weka's ``Utils.getOption`` tells them: a flag starts with a hyphen and is
not a number. ``listOptions`` is no guide, since it declares some flags that take a value as taking none.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bridge.errors import InputError

# After a flag, this removes it from the defaults, as in -M=off.
OFF = "=off"

_WORD = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'|(\S+)""", re.DOTALL)
_FLAG = re.compile(r"-(?![\d.]|Infinity$)\S+")
_ESCAPES = {"\\": "\\", '"': '"', "'": "'", "%": "%", "t": "\t", "n": "\n", "r": "\r"}


@dataclass(frozen=True)
class CommandLine:
    """The options of one Weka class.

    Attributes
    ----------
    name : tuple of str
        The words before the first flag: the class, in a nested specification.
    flags : tuple of tuple of str
        Each flag with its values. Some may be repeated, such as Vote's ``-B``.
    base : CommandLine or None
        What follows ``--``: the options of the classifier that ``-W`` names.
    """

    name: tuple[str, ...] = ()
    flags: tuple[tuple[str, ...], ...] = ()
    base: "CommandLine | None" = None

    @classmethod
    def parse(cls, text: str) -> "CommandLine":
        return cls._of(split_words(text))

    @classmethod
    def of_settings(cls, settings: Mapping[str, object]) -> "CommandLine":
        """From flags, with or without their hyphen. True is a bare flag; False or None switches one off."""
        flags: list[tuple[str, ...]] = []
        for name, value in settings.items():
            flag = f"-{name.removeprefix('-')}"
            if value is None or isinstance(value, bool | np.bool_):
                flags.append((flag if value else flag + OFF,))
            else:
                flags.append((flag, str(value)))
        return cls(flags=tuple(flags))

    @classmethod
    def _of(cls, words: list[str]) -> "CommandLine":
        end = words.index("--") if "--" in words else len(words)
        groups: list[list[str]] = [[]]
        for word in words[:end]:
            if _FLAG.fullmatch(word):
                groups.append([])
            groups[-1].append(word)
        base = cls._of(words[end + 1 :]) if end < len(words) else None
        return cls(tuple(groups[0]), tuple(map(tuple, groups[1:])), base)

    def values(self, flag: str) -> list[tuple[str, ...]]:
        """The values of each occurrence of ``flag``."""
        return [given[1:] for given in self.flags if given[0] == flag]

    def without(self, *flags: str) -> "CommandLine":
        return CommandLine(self.name, tuple(each for each in self.flags if each[0] not in flags), self.base)

    def in_effect(self) -> "CommandLine":
        """What Weka is given: the line less the flags that are switched off, at every depth."""
        flags = tuple(
            (flag, *map(_nested_in_effect, values)) for flag, *values in self.flags if not flag.endswith(OFF)
        )
        return CommandLine(self.name, flags, self.base and self.base.in_effect())

    def over(self, defaults: "CommandLine") -> "CommandLine":
        """These options, and each default whose flag they do not mention."""
        mentioned = {flag.removesuffix(OFF) for flag, *_ in self.flags}
        kept = tuple(each for each in defaults.flags if each[0].removesuffix(OFF) not in mentioned)
        own = tuple(_over_nested(each, defaults.values(each[0])) for each in self.flags)
        base = self.base
        if defaults.base and ("-W" not in mentioned or self.values("-W") == defaults.values("-W")):
            base = (base or CommandLine()).over(defaults.base)
        return CommandLine(self.name or defaults.name, kept + own, base)

    def words(self) -> list[str]:
        own = [*self.name, *(word for each in self.flags for word in each)]
        return [*own, "--", *self.base.words()] if self.base else own

    def __str__(self) -> str:
        return " ".join(map(_quoted, self.words()))


def split_words(text: str) -> list[str]:
    """Split as Weka's ``Utils.splitOptions`` does. Single quotes group words too, as in a shell."""
    words = []
    for double, single, bare in _WORD.findall(text):
        if bare.startswith(('"', "'")):
            raise InputError(f"The Weka options {text!r} have a quote that is not closed.")
        words.append(
            re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), double) or single or bare
        )
    return words


def _quoted(word: str) -> str:
    if word and not re.search(r"""[\s"']""", word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _nested_in_effect(value: str) -> str:
    return str(CommandLine.parse(value).in_effect()) if re.search(rf"\s-\S+{OFF}\b", value) else value


def _over_nested(given: tuple[str, ...], defaults: list[tuple[str, ...]]) -> tuple[str, ...]:
    """A quoted specification keeps the options of the default one if both name the same class."""
    match given, defaults:
        case (flag, value), [(default,)] if re.match(r"(\w+\.)+\w+\s+-", default):
            if value.split()[:1] == default.split()[:1]:
                return flag, str(CommandLine.parse(value).over(CommandLine.parse(default)))
    return given
