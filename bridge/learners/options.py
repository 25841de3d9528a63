"""Read learners as users write them: ``RF(ntree=100),J48(-C 0.1),py:sklearn.svm.SVC(C=2)``."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from bridge.engines.command_line import CommandLine
from bridge.engines.records import Engine, Options
from bridge.errors import InputError

_R_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None, "true": True, "false": False}
_COLLECTIONS = "c|list|dict|matrix"
QUOTED = r""""(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`"""


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    names, depth = [""], 0
    for piece in re.findall(rf"{QUOTED}|.", text, re.DOTALL):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and depth == 0:
            names.append("")
        else:
            names[-1] += piece
    return [name.strip() for name in names if name.strip()]


def split_name(text: str) -> tuple[str, str]:
    """A learner's name, and what stands in the parentheses after it."""
    name, opened, rest = text.strip().partition("(")
    if opened and not rest.endswith(")"):
        raise InputError(f"The options of {text!r} have no closing parenthesis.")
    return name.strip(), rest[:-1].strip()


def parse_options(text: str, engine: Engine) -> Options:
    """Weka's options are its own command line. Others are ``name=value``, read as data and never run.

    A value that holds ``tune(...)`` stays text, for the grid to read.

    >>> parse_options("ntree=50, classwt=c(yes=5, no=1)", "r")
    {'ntree': 50, 'classwt': {'yes': 5, 'no': 1}}
    """
    if engine == "weka":
        return text
    options = {}
    for pair in split_list(text):
        name, value = _argument(pair)
        if name in options:
            raise InputError(f"The option {name} is given twice. Give it once.")
        if not name:
            raise _unreadable(pair)
        options[name] = value if holds_tune(value) else option_value(name, value)
    return options


def option_value(name: str, text: str) -> Any:
    """The value of the option ``name=text``."""
    try:
        return _value(text)
    except (SyntaxError, ValueError, TypeError):
        raise _unreadable(f"{name}={text}") from None


def holds_tune(value: Any) -> bool:
    """Whether an option's value is the text ``tune(...)``, or that of a collection which holds one."""
    starts = isinstance(value, str) and re.match(rf"(tune|{_COLLECTIONS})\s*\(|[\[({{]", value)
    return bool(starts and tune_spans(value))


def tune_spans(text: str, within_quotes: bool = False) -> list[tuple[int, int]]:
    """Where each ``tune(...)`` starts and ends. Weka quotes the options of a kernel or a search."""
    spans, start, depth = [], 0, 0
    for piece in re.finditer(rf"{'' if within_quotes else f'{QUOTED}|'}(?<![\w.])tune\s*\(|[()]", text):
        if piece[0].startswith("tune") and not depth:
            start, depth = piece.start(), 1
        elif depth:
            depth += piece[0].endswith("(") - (piece[0] == ")")
            if not depth:
                spans.append((start, piece.end()))
    if depth:
        raise InputError(f"A tune( in {text!r} has no closing parenthesis.")
    return spans


def merged(defaults: Options, given: Options) -> Options:
    """``given`` over ``defaults``: by name, or for Weka by flag.

    >>> merged("-K 15 -I", "-K 3")
    '-I -K 3'
    >>> merged("-C 0.25 -U", {"C": 0.1, "U": False, "B": True})
    '-C 0.1 -U=off -B'
    """
    if isinstance(defaults, Mapping) and isinstance(given, Mapping):
        return {**defaults, **given}
    if isinstance(defaults, str) and isinstance(given, Mapping):
        given = str(CommandLine.of_settings(given))
    if defaults and given and isinstance(defaults, str) and isinstance(given, str):
        return _merged_lines(defaults, given)
    return given or defaults


def _merged_lines(defaults: str, given: str) -> str:
    """Each ``tune(...)`` is set aside meanwhile, since its commas and quotes are not Weka's."""
    calls: list[str] = []

    def parsed(line: str) -> CommandLine:
        for start, end in reversed(tune_spans(line, within_quotes=True)):
            calls.append(line[start:end])
            line = f"{line[:start]}tune({len(calls) - 1}){line[end:]}"
        return CommandLine.parse(line)

    line = str(parsed(given).over(parsed(defaults)))
    return re.sub(r"\btune\((\d+)\)", lambda found: calls[int(found[1])], line)


def _unreadable(pair: str) -> InputError:
    return InputError(
        f"Cannot read the option {pair!r}. Write name=value, where the value is a number, a word, "
        'quoted text, True, False, a list such as [10, 5] or named values such as {"yes": 5}.'
    )


def _argument(text: str) -> tuple[str, str]:
    """An argument's name, which is empty if it has none, and the text of its value."""
    found = re.fullmatch(rf"({QUOTED}|[\w.]+)\s*=(.*)", text, re.DOTALL)
    if found is None:
        return "", text
    return found[1][1:-1] if found[1][0] in "\"'`" else found[1], found[2].strip()


def _value(text: str) -> Any:
    """A literal of Python or R. R's calls are taken apart as text, since their names are not Python's."""
    if call := re.fullmatch(rf"({_COLLECTIONS})\((.*)\)", text, re.DOTALL):
        arguments = [(name, _value(value)) for name, value in map(_argument, split_list(call[2]))]
        unnamed = [value for name, value in arguments if not name]
        named = {name: value for name, value in arguments if name}
        if call[1] == "matrix":
            return _matrix(*unnamed, **named)
        if named and len(named) < len(arguments):
            raise ValueError(text)
        return named or unnamed
    return _literal(ast.parse(re.sub(r"^(-?\d+)L$", r"\1", text), mode="eval").body)


def _matrix(data: list[Any], nrow: int = 0, ncol: int = 0, byrow: bool = False) -> list[list[Any]]:
    """The rows of R's ``matrix``."""
    nrow = nrow or len(data) // (ncol or 1)
    ncol = ncol or len(data) // (nrow or 1)
    if nrow * ncol != len(data) or not isinstance(byrow, bool):
        raise ValueError(data)
    return [data[row * ncol : (row + 1) * ncol] if byrow else data[row::nrow] for row in range(nrow)]


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Name(id=word):
            return _R_CONSTANTS.get(word, word)
        case ast.BinOp(op=ast.Sub(), right=ast.Name()):  # An id such as k-NN.
            return ast.unparse(node).replace(" ", "")
        case ast.Call(func=ast.Name(id="c" | "list" | "dict" | "matrix")):
            return _value(ast.unparse(node))
        case ast.List(elts=items):
            return [_literal(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_literal(item) for item in items)
        case ast.Dict(keys=keys, values=values) if all(keys):
            return {_literal(key): _literal(value) for key, value in zip(keys, values, strict=True) if key}
    return ast.literal_eval(node)
