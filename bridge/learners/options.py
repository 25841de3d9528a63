"""Read learners as users write them: ``RF(ntree=100),J48(-C 0.1),py:sklearn.svm.SVC(C=2)``."""

import ast
import re
from typing import Any

from bridge.engines.records import Engine, Options
from bridge.errors import InputError

_R_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None, "true": True, "false": False}


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    names, depth = [""], 0
    for piece in re.findall(r"""'[^']*'|"[^"]*"|.""", text, re.DOTALL):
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
    """Weka's options are its own command line. Others are ``name=value``, read as data and never run."""
    if engine == "weka":
        return text
    options = {}
    for pair in split_list(text):
        name, equals, value = (part.strip() for part in pair.partition("="))
        try:
            if not (name and equals):
                raise ValueError(pair)
            options[name] = _literal(ast.parse(value, mode="eval").body)
        except (SyntaxError, ValueError):
            raise InputError(
                f"Cannot read the option {pair!r}. Write name=value, where the value is a number, "
                "a word, quoted text, True, False or a list such as [10, 5]."
            ) from None
    return options


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Name(id=word):
            return _R_CONSTANTS.get(word, word)
        case ast.BinOp(op=ast.Sub(), right=ast.Name()):  # An id such as k-NN.
            return ast.unparse(node).replace(" ", "")
        case ast.Call(func=ast.Name(id="c"), args=items, keywords=[]) | ast.List(elts=items):
            return [_literal(item) for item in items]
    return ast.literal_eval(node)
