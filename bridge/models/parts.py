"""Take a fitted model apart into what each runtime stores, and put it together again.

A Python model may hold others, as a selector holds its pool. It names those by number. They are stored
beside it, so that each can be given the toolchain that made it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bridge.engines.adapters.python import PythonAdapter
from bridge.engines.client import LocalModel, RemoteModel
from bridge.engines.model import Model
from bridge.engines.records import Engine, SavedModel
from bridge.engines.toolchain import Toolchain
from bridge.learners.ensemble.estimators import Ensemble, TunedBoosting, TunedLogistic
from bridge.models.state import Opener, State, Writer, read_state, unpickle

Fitted = LocalModel | RemoteModel


@dataclass(frozen=True)
class Part:
    """One fitted learner. A Python one has a ``state``, whose block of bytes is ``saved.native``."""

    engine: Engine
    saved: SavedModel
    state: State | None = None


class _Verbatim(PythonAdapter):
    """Lets ``Model`` save and load its preprocessing around bytes that are made here."""

    def dump(self, model: Any) -> bytes:
        return bytes(model)

    def load(self, native: bytes) -> Any:
        return native


def take_apart(model: Fitted) -> list[Part]:
    """The parts, each after any that it holds."""
    parts: list[Part] = []

    def add(fitted: Any) -> int | None:
        if isinstance(fitted, RemoteModel):
            parts.append(Part(fitted.engine, fitted.saved))
        elif isinstance(fitted, LocalModel):
            state, block = Writer(add).write(_essential(fitted.model.native))
            parts.append(
                Part("python", replace(fitted.model, adapter=_Verbatim(), native=block).save(), state)
            )
        else:
            return None
        return len(parts) - 1

    add(model)
    return parts


def assemble(parts: Sequence[Part], toolchain: Toolchain | None, open_pickle: Opener = unpickle) -> Fitted:
    """The model, with its R, Weka and H2O parts set to run under ``toolchain``."""
    built: list[Fitted] = []
    for part in parts:
        if part.state is not None:
            native = read_state(part.state, part.saved.native, built, open_pickle)
            model = Model.load(_Verbatim(), part.saved)
            built.append(LocalModel(replace(model, adapter=PythonAdapter(), native=native)))
        else:
            # R saves some models with rounded weights, so the worker that fitted one must read it again.
            saved = replace(part.saved, reloaded=part.engine == "r")
            built.append(RemoteModel(part.engine, saved, toolchain))
    return built[-1]


def pickled_modules(parts: Sequence[Part]) -> set[str]:
    """The top-level modules that the parts' pickles import. There are none if there is no pickle."""
    return {name for part in parts if part.state for name in part.state.pickled_modules}


def _essential(native: tuple[Any, Any]) -> tuple[Any, Any]:
    """Our tuned learners only turn their data frame back into the engine's numbers, which takes time."""
    estimator, inputs = native
    if inputs is True and type(estimator) in (Ensemble, TunedBoosting, TunedLogistic):
        return estimator.pipeline_, False
    return native
