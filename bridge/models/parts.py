"""Take a fitted model apart into each runtime's own bytes, and put it together again.

A Python model may hold others, as a selector holds its pool. Its pickle names those by number. They
are stored beside it, so that each can be given the toolchain that made it.
"""

import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle

from bridge.engines.adapters.python import PythonAdapter
from bridge.engines.client import LocalModel, RemoteModel
from bridge.engines.model import Model
from bridge.engines.records import Engine, SavedModel
from bridge.engines.toolchain import Toolchain
from bridge.learners.ensemble.estimators import SelfTuning
from bridge.models.old_names import current_name

Fitted = LocalModel | RemoteModel


@dataclass(frozen=True)
class Part:
    engine: Engine
    saved: SavedModel


def take_apart(model: Fitted) -> list[Part]:
    """The parts, each after any that it holds."""
    parts: list[Part] = []

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, held: Any) -> int | None:
            return add(held) if isinstance(held, Fitted) else None

    class Packing(PythonAdapter):
        def dump(self, model: tuple[Any, bool]) -> bytes:
            stream = io.BytesIO()
            # Our classes will change. These ones have all their state in a scikit-learn pipeline.
            plain = (model[0].pipeline_, False) if model[1] and isinstance(model[0], SelfTuning) else model
            Pickler(stream, protocol=5).dump(plain)
            return stream.getvalue()

    def add(fitted: Fitted) -> int:
        if isinstance(fitted, RemoteModel):
            parts.append(Part(fitted.engine, fitted.saved))
        else:
            parts.append(Part("python", replace(fitted.model, adapter=Packing()).save()))
        return len(parts) - 1

    add(model)
    return parts


def assemble(parts: Sequence[Part], toolchain: Toolchain | None) -> Fitted:
    """The model, with its R, Weka and H2O parts set to run under ``toolchain``."""
    built: list[Fitted] = []

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> Fitted:
            return built[number]

        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(*current_name(module, name))

    class Unpacking(PythonAdapter):
        def load(self, native: bytes) -> Any:
            return Unpickler(io.BytesIO(native)).load()

    for part in parts:
        if part.engine == "python":
            built.append(LocalModel(replace(Model.load(Unpacking(), part.saved), adapter=PythonAdapter())))
        elif part.engine == "r":
            # R saves some models with rounded weights. Under a new token, the worker that fitted this one
            # answers from the saved bytes, as any other would.
            built.append(
                RemoteModel("r", replace(part.saved, wrapping=part.saved.wrapping + "\n"), toolchain)
            )
        else:
            built.append(RemoteModel(part.engine, part.saved, toolchain))
    return built[-1]
