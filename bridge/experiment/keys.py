"""The keys under which fits are stored. Two fits have one key only if they must give the same predictions."""

import dataclasses
import json
import uuid
from collections.abc import Callable, Mapping
from typing import Any, get_args

import numpy as np

from bridge.digests import digest
from bridge.engines.records import Engine, Spec, TrainingData
from bridge.learners.learner import Learner, ProtocolName
from bridge.learners.tuning.search import REVISION, Search, specs_of
from bridge.resampling.splits import Split


def table_key(table: TrainingData) -> str:
    """Hash a table as the engines get it."""
    return _hash(table)


def rows_key(table: str, split: Split) -> str:
    """Hash a split's rows of the table with this key, in their order."""
    return digest(table, split.train.astype("<i4").tobytes(), split.test.astype("<i4").tobytes())


def learner_key(
    learner: Learner,
    spec: Spec | Search,
    fingerprint: Callable[[Engine], str],
    salt: str = "",
) -> str:
    """Hash what a learner and its members are told and run on. What it is called plays no part.

    A learner that is not ``reusable`` gets a new key each time, unless there is a ``salt``.
    """
    specs = list(specs_of(spec))
    # A member runs under a protocol of its own, or under the one that its parent chooses.
    for member in list(learner.walk())[1:]:
        specs += [
            member.spec(protocol)
            for protocol in ([member.protocol] if member.protocol else get_args(ProtocolName))
        ]
    tuned = any(each.tuned for each in learner.walk())
    values = spec.values if isinstance(spec, Search) else ()
    return _hash(
        {
            "specs": [_with_sorted_options(each) for each in specs],
            "revisions": [each.revision for each in learner.walk()],
            "engines": {engine: fingerprint(engine) for engine in sorted(learner.engines)},
            "salt": "" if learner.reusable else salt or uuid.uuid4().hex,
            **({"search": [values, REVISION]} if tuned else {}),
        }
    )


def _with_sorted_options(spec: Spec) -> Spec:
    if isinstance(spec.options, str):
        return spec
    return dataclasses.replace(spec, options=dict(sorted(spec.options.items())))


def _hash(value: object) -> str:
    return digest(json.dumps(_canonical(value), sort_keys=True, separators=(",", ":")))


def _canonical(value: Any) -> Any:
    """JSON that differs for any two values that a runtime could tell apart, such as 1, 1.0 and "1"."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.generic):
        return _canonical(value.item())
    if isinstance(value, bytes):
        return {"bytes": digest(value)}
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        content = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        return {"array": [value.dtype.str, value.shape, digest(content)]}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _canonical(list(value))}
    if isinstance(value, Mapping):
        # In their order, which counts in a named vector of R.
        return {"pairs": [_canonical([name, item]) for name, item in value.items()]}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: _canonical(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return {type(value).__name__: fields}
    import cloudpickle

    return {"pickle": digest(cloudpickle.dumps(value))}
