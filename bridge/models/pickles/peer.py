"""One end of the link between clinbridge and a process with other versions of its packages.

Run as a script it is the far end, so it imports nothing of clinbridge and suits any Python from 3.11.
Either end answers requests while it waits for a reply: a pickled grid search may hold one of our estimators.
"""

import io
import os
import pickle
import sys
from collections.abc import Callable
from functools import cached_property, partial
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
ATTRIBUTES = ("classes_", "n_features_in_", "feature_names_in_")


class PeerError(Exception):
    """What the other end raised. ``module`` is the one that it could not import, if that was the cause."""

    def __init__(self, text: str, module: str | None = None) -> None:
        super().__init__(text)
        self.module = module


class PeerRefusal(PeerError, ValueError):
    """The estimator there refused its input, which scikit-learn says with ValueError or TypeError."""


class Proxy(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A fitted classifier at the other end, which ``ask`` reaches under this ``key``."""

    def __init__(self, ask: Callable[..., Any], key: Any) -> None:
        self.ask = ask
        self.key = key

    def fit(self, X: Any, y: Any) -> None:
        raise TypeError("a stored model is not fitted again")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getattr__(self, name: str) -> Any:
        if name not in (*METHODS, *ATTRIBUTES) or name not in self._offered:
            raise AttributeError(name)
        return partial(self.ask, self.key, name) if name in METHODS else self._offered[name]

    @cached_property
    def _offered(self) -> dict[str, Any]:
        return dict(self.ask(self.key, "offered"))


class Peer:
    """Asks the other end, and answers it from the objects that ``find`` gives for its keys."""

    def __init__(self, incoming: Connection, outgoing: Connection, find: Callable[[Any], Any]) -> None:
        self._incoming, self._outgoing, self._find = incoming, outgoing, find

    def ask(self, key: Any, name: str, *arguments: Any) -> Any:
        self._send("request", (key, name, arguments))
        return self.serve()

    def serve(self) -> Any:
        """Answer requests until a reply comes."""
        while True:
            kind, content = _Unpickler(io.BytesIO(self._incoming.recv_bytes())).load()
            if kind == "reply":
                return content
            if kind != "request":
                raise (PeerRefusal if kind == "refusal" else PeerError)(*content)
            try:
                self._send("reply", self._answer(*content))
            except Exception as error:
                module = error.name if isinstance(error, ModuleNotFoundError) else None
                kind = "refusal" if isinstance(error, ValueError | TypeError) else "error"
                self._send(kind, (f"{type(error).__name__}: {error}", module))

    def _answer(self, key: Any, name: str, arguments: tuple[Any, ...]) -> Any:
        target = self._find(key)
        if name == "value":
            # A user's subclass of one of our estimators needs that class itself, and the plain data it holds.
            return target if isinstance(target, type) or not hasattr(target, "fit") else None
        if name == "offered":
            methods = {method: None for method in METHODS if hasattr(target, method)}
            return methods | {each: getattr(target, each) for each in ATTRIBUTES if hasattr(target, each)}
        return getattr(target, name)(*arguments)

    def _send(self, kind: str, content: Any) -> None:
        stream = io.BytesIO()
        _Pickler(stream, protocol=5).dump((kind, content))
        self._outgoing.send_bytes(stream.getbuffer())


class _Pickler(pickle.Pickler):
    """Sends arrays and frames as built-in types, since their own pickles depend on the version."""

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, pd.DataFrame):
            return "frame", list(value.columns), [column for _, column in value.items()]
        if isinstance(value, pd.Series) and isinstance(value.dtype, pd.CategoricalDtype):
            return "levels", value.cat.codes.to_numpy(), value.cat.categories.to_numpy(), value.cat.ordered
        if isinstance(value, pd.Series):
            return "column", value.to_numpy(), str(value.dtype)
        if isinstance(value, np.ndarray) and value.dtype == object:
            return "objects", value.tolist()
        if isinstance(value, np.ndarray | np.generic):
            return "array", value.tobytes(), value.dtype.str, value.shape
        return ("missing",) if value is pd.NA else None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, sent: Any) -> Any:
        match sent:
            case "frame", names, columns:
                return pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1)
            case "levels", codes, categories, ordered:
                return pd.Series(pd.Categorical.from_codes(codes, categories, ordered))
            case "column", values, dtype:
                return pd.Series(values, dtype=dtype)
            case "objects", values:
                return np.array(values, dtype=object)
            case "array", content, dtype, shape:
                return np.frombuffer(content, dtype).reshape(shape).copy()[()]
        return pd.NA


def main() -> None:
    """Open each pickle when it is first asked about. The users' own modules come after our packages."""
    incoming, outgoing = (Connection(int(descriptor)) for descriptor in sys.argv[1:3])
    for connection in (incoming, outgoing):
        os.set_inheritable(connection.fileno(), False)
    sys.path += sys.argv[3:]
    opened: dict[int, Any] = {}

    def find(number: int) -> Any:
        class Unpickler(pickle.Unpickler):
            def persistent_load(self, held: int) -> Any:
                value = peer.ask((number, held), "value")
                return Proxy(peer.ask, (number, held)) if value is None else value

        if number not in opened:
            opened[number] = Unpickler(io.BytesIO(peer.ask((number, None), "value"))).load()
        return opened[number]

    peer = Peer(incoming, outgoing, find)
    try:
        peer.serve()
    except (EOFError, BrokenPipeError):
        return


if __name__ == "__main__":
    main()
