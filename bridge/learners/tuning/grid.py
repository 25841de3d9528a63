"""Read the ``tune(...)`` in a learner's options, and write out each combination of their values."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from bridge.engines.command_line import OFF
from bridge.engines.records import Options
from bridge.errors import InputError
from bridge.learners.options import QUOTED, holds_tune, option_value, split_list, tune_spans

MOST_CANDIDATES = 100

_POWER_OF_INPUTS = re.compile(r"inputs\s*\^\s*(-?(?:\d?\.\d+|\d))")
_SWITCHES = {"true": "", "false": OFF}


@dataclass(frozen=True)
class Setting:
    """One point of a grid: each tuned option's value as text, and all the options that follow."""

    values: dict[str, str]
    options: Options


@dataclass(frozen=True)
class _Axis:
    """One ``tune(...)``, which stands at ``span`` in the text of ``option``, or in Weka's command line."""

    name: str
    option: str
    span: tuple[int, int]
    values: list[str]


def is_tuned(options: Options) -> bool:
    if isinstance(options, str):
        return bool(tune_spans(options, within_quotes=True))
    return any(map(holds_tune, options.values()))


def settings_of(options: Options, n_inputs: int) -> list[Setting]:
    """The grid in the order written, with the last option changing fastest.

    >>> [setting.options for setting in settings_of("-C tune(0.1, 0.25) -M 2", n_inputs=9)]
    ['-C 0.1 -M 2', '-C 0.25 -M 2']
    >>> [setting.values for setting in settings_of({"mtry": "tune(1, inputs^0.5)"}, n_inputs=9)]
    [{'mtry': '1'}, {'mtry': '3'}]
    """
    axes = list(_weka_axes(options) if isinstance(options, str) else _named_axes(options))
    if (size := math.prod(len(axis.values) for axis in axes)) > MOST_CANDIDATES:
        raise InputError(
            f"The values in tune(...) make {size:,} combinations, and the limit is {MOST_CANDIDATES}. "
            "List fewer values, or tune fewer options."
        )
    names = [axis.name for axis in axes]
    names = [
        f"{name}#{names[: at + 1].count(name)}" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
    grid = product(*([_sized(value, n_inputs) for value in axis.values] for axis in axes))
    return [
        Setting(
            dict(zip(names, map(_unquoted, values), strict=True)),
            _filled(options, list(zip(axes, values, strict=True))),
        )
        for values in grid
    ]


def _weka_axes(line: str) -> Iterator[_Axis]:
    for start, end in tune_spans(line, within_quotes=True):
        flag = re.search(r"""(?:^|[\s"'])-([A-Za-z][\w-]*)\s+["']?$""", line[:start])
        if flag is None:
            raise InputError(f"In {line!r}, tune(...) must follow a flag, as in -C tune(0.1, 0.25).")
        yield _Axis(flag[1], "", (start, end), _values(flag[1], line[start:end]))


def _named_axes(options: Mapping[str, str]) -> Iterator[_Axis]:
    for option, text in options.items():
        for start, end in tune_spans(text) if holds_tune(text) else ():
            entry = re.search(rf"({QUOTED}|[\w.]+)\s*[=:]\s*$", text[:start])
            name = f"{option}[{_unquoted(entry[1])}]" if entry else option
            yield _Axis(name, option, (start, end), _values(name, text[start:end]))


def _values(name: str, call: str) -> list[str]:
    values = split_list(call.partition("(")[2][:-1])
    if not values or any(map(tune_spans, values)):
        raise InputError(f"Cannot read {call!r} for {name}. List the values to try, as in tune(2, 4, 8).")
    return values


def _sized(value: str, n_inputs: int) -> str:
    """``inputs^0.5`` is rounded down to a count. A negative power gives a fraction."""
    if (found := _POWER_OF_INPUTS.fullmatch(value)) is None:
        return value
    size = n_inputs ** float(found[1])
    # Without the rounding, a whole root that comes out a hair low would lose 1.
    return f"{size:.3g}" if size < 1 else str(math.floor(round(size, 9)))


def _unquoted(value: str) -> str:
    return value[1:-1] if re.fullmatch(QUOTED, value) else value


def _filled(options: Options, chosen: list[tuple[_Axis, str]]) -> Options:
    """Values go in from the right, so that the places of the others still hold."""
    texts = {axis.option: options if isinstance(options, str) else options[axis.option] for axis, _ in chosen}
    for axis, value in reversed(chosen):
        before, after = texts[axis.option][: axis.span[0]], texts[axis.option][axis.span[1] :]
        if isinstance(options, str):
            if before.endswith('"') and after.startswith('"'):  # Quoted on its way from a dict.
                before, after = before[:-1], after[1:]
            if value.lower() in _SWITCHES:
                before, value = before.rstrip(), _SWITCHES[value.lower()]
        texts[axis.option] = before + value + after
    if isinstance(options, str):
        return texts[""]
    return {**options, **{name: option_value(name, text) for name, text in texts.items()}}
