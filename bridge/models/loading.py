"""Open a stored model, and only if it predicts as it did when it was fitted."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sklearn.exceptions import InconsistentVersionWarning

from bridge.engines import toolchain
from bridge.engines.toolchain import Toolchain
from bridge.errors import InputError, ToolchainError, explain
from bridge.models.file import Contents, not_a_model, read_model
from bridge.models.fitting import FittedModel
from bridge.models.origin import Origin
from bridge.models.parts import Fitted, assemble
from bridge.models.probe import TOLERANCE


class _Unlike(Exception):
    """The model does not load, or gives other scores than it did."""


def load_model(path: Path | str) -> FittedModel:
    """Open a file that ``fit`` wrote, setting up the toolchain that made it if that is not this one.

    Loading can run code that the file holds. Open only models from people whom you trust.
    """
    path = Path(path).expanduser()
    contents = read_model(path)
    try:
        return _opened(path, contents, Origin(**contents.about["origin"]))
    except (KeyError, TypeError, AttributeError) as error:
        raise not_a_model(path) from error


def _opened(path: Path, contents: Contents, origin: Origin) -> FittedModel:
    faults: list[str] = []
    changes = origin.changes()
    for tools in _toolchains(origin, faults):
        try:
            fitted = _checked(contents, tools)
        except _Unlike as fault:
            faults.append(str(fault))
            continue
        if tools and tools.packages != origin.conda:
            changes.append("the toolchain's packages differ")
        note = f"Since the model was fitted, {', '.join(changes)}. It still gives its stored probe scores."
        return FittedModel.of(contents, fitted, (note,) if changes else ())
    since = f"Since it was fitted, {', '.join(changes)}." if changes else ""
    added = (
        "" if changes else "If it uses a class or package of your own, install that, or `clinbridge add` it."
    )
    raise InputError(
        f"Cannot use the model {path}. {' '.join(dict.fromkeys(faults))} {since}{added}\n{origin.way_back()}"
    )


def _toolchains(origin: Origin, faults: list[str]) -> Iterator[Toolchain | None]:
    """Toolchains to try, the likeliest first. Each is set up only if those before it have failed."""
    if not origin.pins:
        yield None
        return
    try:
        tools = origin.pinned_toolchain()
        yield tools
        # A download is not worth trying while a Python package may be the cause.
        if tools.packages != origin.conda and not origin.changes():
            yield origin.exact_toolchain()
    except ToolchainError as error:
        faults.append(f"Its toolchain cannot be set up. {error}")
        with suppress(ToolchainError):
            yield from filter(None, [toolchain.find()])


def _checked(contents: Contents, tools: Toolchain | None) -> Fitted:
    try:
        # The probe answers the question that this warning raises.
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            fitted = assemble(contents.parts, tools)
        drift = contents.probe.drift(fitted, tuple(contents.about["levels"]))
    except Exception as error:  # Unpickling under other versions may raise anything.
        raise _Unlike(f"It does not load ({explain(error)}).") from error
    if drift > TOLERANCE:
        raise _Unlike(
            f"It no longer predicts as it did: its scores for probe rows moved by up to {drift:.2g}."
        )
    return fitted
