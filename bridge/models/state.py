"""A fitted Python model as JSON and one block of bytes. docs/models.md describes both.

Our own objects are stored by kind and fields. Any other object is a pickle, in which ours are numbers that
refer to the JSON, so that no pickle names a class of ours.
"""

import io
import math
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import cloudpickle
import numpy as np

from bridge.engines.user_code import working_folder_importable
from bridge.errors import InputError
from bridge.models.kinds import KINDS, NAMES, Fields

# Opens a pickle, given the function that finds the objects it refers to.
Opener = Callable[[bytes, Callable[[int], Any]], Any]


@dataclass(frozen=True, eq=False)
class Stored:
    """An object as the file has it. Beside ``KINDS`` there are the kinds part, class and pickle."""

    kind: str
    fields: Fields


@dataclass(frozen=True)
class State:
    """The model is ``root``. Each of ``objects`` refers only to those before it."""

    root: Any
    objects: list[Stored]

    @property
    def pickled_modules(self) -> set[str]:
        """The top-level modules that its pickles import, with cloudpickle if they hold code."""
        return {name for each in self.objects if each.kind == "pickle" for name in each.fields["modules"]}


class Writer:
    """Encodes one model. ``part_of`` gives the number of a model that is stored beside it, else None."""

    def __init__(self, part_of: Callable[[Any], int | None] = lambda _: None) -> None:
        self._part_of = part_of
        self._objects: list[Stored] = []
        # The object is kept so that its id is not used again.
        self._numbers: dict[int, tuple[Any, int]] = {}
        self._offsets: dict[bytes, int] = {}
        self._size = 0

    def write(self, model: Any) -> tuple[State, bytes]:
        root = self._encode(model)
        return State(root, self._objects), b"".join(self._offsets)

    def describe(self, value: Any) -> Stored | None:
        """The kind and fields of one of our objects, and None for any other."""
        if (name := NAMES.get(type(value))) is not None:
            return Stored(name, KINDS[name].fields_of(value))
        if isinstance(value, type) and value in NAMES:
            return Stored("class", {"of": NAMES[value]})
        number = self._part_of(value)
        return None if number is None else Stored("part", {"number": number})

    def module_of(self, value: Any) -> str:
        """What must be imported to unpickle ``value``."""
        if isinstance(value, CodeType):
            return "cloudpickle"
        return str((value if isinstance(value, type | FunctionType) else type(value)).__module__)

    def reduce(self, value: Any) -> Any:
        """How to pickle ``value``, if not in its own way."""
        return NotImplemented

    def _encode(self, value: Any) -> Any:
        if isinstance(value, np.number | np.bool_ | np.str_):
            value = value.item()
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is list:
            return self._table(value) or [self._encode(item) for item in value]
        if kind is tuple:
            return {"tuple": [self._encode(item) for item in value]}
        if kind is dict:
            return {"dict": [[self._encode(key), self._encode(item)] for key, item in value.items()]}
        if kind is bytes:
            return {"bytes": [self._append(value), len(value)]}
        if kind is np.ndarray and value.dtype.kind in "biufU":
            order = "F" if value.flags.f_contiguous and value.ndim > 1 else "C"
            return {"array": [self._append(value.tobytes(order)), value.dtype.str, list(value.shape), order]}
        if kind is np.ndarray and value.dtype == object and value.ndim == 1:
            return {"labels": [self._encode(item) for item in value]}
        number = self._own_number(value)
        return {"object": self._add(value, self._pickled(value)) if number is None else number}

    def _table(self, items: list[Any]) -> dict[str, Any] | None:
        first = self.describe(items[0]) if items and id(items[0]) not in self._numbers else None
        if not (first and first.kind in KINDS and KINDS[first.kind].tabular):
            return None
        rows = [row.fields for item in items if (row := self.describe(item))]
        columns = {name: self._encode(np.array([row[name] for row in rows])) for name in first.fields}
        return {"table": [first.kind, columns]}

    def _own_number(self, value: Any) -> int | None:
        """The number of an object that is stored already, or is one of ours."""
        if id(value) in self._numbers:
            return self._numbers[id(value)][1]
        described = self.describe(value)
        return None if described is None else self._add(value, described)

    def _add(self, value: Any, stored: Stored) -> int:
        encoded = {name: self._encode(field) for name, field in stored.fields.items()}
        self._objects.append(Stored(stored.kind, encoded))
        self._numbers[id(value)] = value, len(self._objects) - 1
        return len(self._objects) - 1

    def _pickled(self, value: Any) -> Stored:
        writer, stream, modules = self, io.BytesIO(), set()

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, held: Any) -> int | None:
                known = writer._numbers.get(id(held))
                # A pickle is whole in itself but for our objects, since it may be opened in another process.
                in_a_pickle = known is not None and writer._objects[known[1]].kind == "pickle"
                if in_a_pickle or (number := writer._own_number(held)) is None:
                    modules.add(writer.module_of(held).partition(".")[0])
                    return None
                return number

            def reducer_override(self, held: Any) -> Any:
                reduced = writer.reduce(held)
                return super().reducer_override(held) if reduced is NotImplemented else reduced

        with working_folder_importable():
            Pickler(stream, protocol=5).dump(value)
        return Stored("pickle", {"content": stream.getvalue(), "modules": sorted(modules - {"builtins"})})

    def _append(self, content: bytes) -> int:
        if content not in self._offsets:
            self._offsets[content] = self._size
            self._size += len(content)
        return self._offsets[content]


def unpickle(content: bytes, find: Callable[[int], Any]) -> Any:
    """Open a pickle in this process."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> Any:
            return find(number)

    with working_folder_importable():
        return Unpickler(io.BytesIO(content)).load()


def read_state(state: State, block: bytes, parts: Sequence[Any], open_pickle: Opener = unpickle) -> Any:
    """The model. Only ``open_pickle`` can run code that the file holds."""
    built: list[Any] = []
    for stored in state.objects:
        fields = {name: _decode(value, block, built) for name, value in stored.fields.items()}
        match stored.kind:
            case "part":
                built.append(parts[fields["number"]])
            case "class":
                built.append(KINDS[fields["of"]].cls)
            case "pickle":
                built.append(open_pickle(fields["content"], built.__getitem__))
            case kind if kind in KINDS:
                built.append(KINDS[kind].build(fields))
            case kind:
                raise InputError(
                    f"It holds a {kind!r}, which this release does not know. Upgrade clinbridge."
                )
    return _decode(state.root, block, built)


def _decode(encoded: Any, block: bytes, objects: Sequence[Any]) -> Any:
    def decode(value: Any) -> Any:
        match value:
            case list():
                return [decode(item) for item in value]
            case {"object": number}:
                return objects[number]
            case {"array": [offset, dtype, shape, order]}:
                flat = np.frombuffer(block, dtype, math.prod(shape), offset)
                return flat.copy().reshape(shape, order=order)
            case {"tuple": items}:
                return tuple(decode(items))
            case {"dict": pairs}:
                return dict(decode(pairs))
            case {"float": text}:
                return float(text)
            case {"bytes": [offset, size]}:
                return block[offset : offset + size]
            case {"labels": items}:
                return np.fromiter(decode(items), dtype=object)
            case {"table": [kind, columns]}:
                arrays = map(decode, columns.values())
                rows = zip(*(array if array.ndim > 1 else array.tolist() for array in arrays), strict=True)
                return [KINDS[kind].build(dict(zip(columns, row, strict=True))) for row in rows]
            case dict():
                raise ValueError(f"there is no value of the form {list(value)}")
        return value

    return decode(encoded)
