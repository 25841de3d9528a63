"""The two sides of a cross-check, with the same preprocessing and independent seeds."""

import sys
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

from bridge.engines.adapters.python import build_estimator
from bridge.errors import InputError
from bridge.learners.catalogue.counterparts import COUNTERPARTS, WHY_DIFFERENT, counterpart
from bridge.learners.catalogue.lookup import resolve, resolve_all
from bridge.learners.learner import Learner, ProtocolName


@dataclass(frozen=True, eq=False)
class Pair:
    """``notes`` says what was changed to make the two comparable."""

    original: Learner
    port: Learner
    notes: tuple[str, ...]
    known_difference: str

    @property
    def sides(self) -> tuple[Learner, Learner]:
        return self.original, self.port


def make_pairs(
    port: Any, against: Any, learners: str | Iterable[str] | None, protocol: ProtocolName
) -> list[Pair]:
    """One named pair, or the named originals with their counterparts, or all that have one."""
    if (port is None) != (against is None):
        raise InputError("--port and --against go together: the learner to check, and its original.")
    if port is not None:
        if learners is not None:
            raise InputError("Give either --learners, to check their counterparts, or --port and --against.")
        return [_pair(resolve(against), resolve(port), protocol)]
    every = [row.id.removesuffix("-py") for row in COUNTERPARTS]
    originals = resolve_all(every if learners is None else learners)
    return [_pair(original, counterpart(original.id), protocol) for original in originals]


def _pair(original: Learner, port: Learner, protocol: ProtocolName) -> Pair:
    known = WHY_DIFFERENT.get(original.id, "") if port.id == f"{original.id}-py" else ""
    if port.id.lower() == original.id.lower():
        port = replace(port, id=f"{port.id}#2")
    port = replace(port, seed_shift=original.seed_shift + 1)
    (original, freed), (port, port_freed) = _with_free_seed(original), _with_free_seed(port)
    notes = [
        f"The {side} fixes {', '.join(names)}. The check sets other seeds in its place, as it compares fits "
        "over many seeds."
        for side, names in (("original", freed), ("port", port_freed))
        if names
    ]
    if original.spec(protocol).accepts.probabilities != port.spec(protocol).accepts.probabilities:
        notes.append("One side gives labels only, which count as probabilities of 0 and 1.")
    if protocol == "sound" and (own := [side.id for side in (original, port) if side.composite]):
        notes += [f"{name} imputes, codes and scales its inputs itself." for name in own]
    elif protocol == "sound":
        original, port = _prepared_alike(original, port)
    return Pair(_kept_for_this_call(original), _kept_for_this_call(port), tuple(notes), known)


def _prepared_alike(original: Learner, port: Learner) -> tuple[Learner, Learner]:
    """Both get the original's preprocessing, and imputation or indicators wherever either needs them."""
    categories = original.accepts.categories and port.accepts.categories
    limit = min(filter(None, (original.accepts.max_levels, port.accepts.max_levels)), default=None)

    def alike(side: Learner) -> Learner:
        return replace(
            side,
            accepts=replace(side.accepts, categories=categories, max_levels=limit),
            scaled=original.scaled,
            learns_missing=original.learns_missing and port.accepts.missing,
        )

    return alike(original), alike(port)


def _with_free_seed(learner: Learner) -> tuple[Learner, list[str]]:
    """The learner without a fixed seed, which would make all its fits one, and the settings taken out."""
    if not isinstance(learner.options, Mapping):
        return learner, []
    seed_option = "random_state" if learner.engine == "python" else "seed"
    options = {name: value for name, value in learner.options.items() if name != seed_option}
    if learner.engine != "python":
        return replace(learner, options=options), [seed_option] * (seed_option in learner.options)
    if learner.reusable and seed_option not in learner.options:
        return learner, []
    estimator = _built(learner)
    given = estimator.get_params() if hasattr(estimator, "get_params") else {}
    fixed = [name for name in given if name.split("__")[-1] == seed_option and given[name] is not None]
    if not fixed:
        return learner, []
    if learner.pickled is None and fixed == [seed_option]:
        return replace(learner, options={**options, seed_option: None}), fixed
    return replace(learner, pickled=cloudpickle.dumps(estimator.set_params(**dict.fromkeys(fixed)))), fixed


def _built(learner: Learner) -> Any:
    """The estimator as its worker makes it, which also looks for modules in the working directory."""
    sys.path.append(here := str(Path.cwd()))
    try:
        return build_estimator(learner.spec("paper"))
    finally:
        del sys.path[-1 - sys.path[::-1].index(here)]


def _kept_for_this_call(learner: Learner) -> Learner:
    """A user's class may change between calls, but its fits hold from one round of seeds to the next."""
    return learner if learner.reusable else replace(learner, salt=uuid.uuid4().hex)
