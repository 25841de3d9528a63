"""The two sides of a cross-check, with the same preprocessing and independent seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

from bridge.learners.catalogue.counterparts import WHY_DIFFERENT, counterpart
from bridge.learners.catalogue.lookup import resolve, resolve_all
from bridge.learners.learner import Learner, ProtocolName
from bridge.learners.seeding import without_fixed_seeds


@dataclass(frozen=True, eq=False)
class Pair:
    """Two learners to compare.

    Attributes
    ----------
    original, port : Learner
        Under ids that no other side of the run has, since each pair prepares its sides in its own way.
    names : tuple of str
        The original's and the port's names in the results.
    notes : tuple of str
        What was changed to make the two comparable.
    """

    original: Learner
    port: Learner
    names: tuple[str, str]
    notes: tuple[str, ...]
    known_difference: str

    @property
    def sides(self) -> tuple[Learner, Learner]:
        return self.original, self.port


def make_pairs(
    named: Sequence[tuple[Any, Any]], originals: Sequence[Any], protocol: ProtocolName
) -> list[Pair]:
    """Each named (port, original), then each of ``originals`` with its Python counterpart."""
    sides = [(resolve(against), resolve(port)) for port, against in named]
    if originals:
        sides += [(original, counterpart(original.id)) for original in resolve_all(originals)]
    pairs: list[Pair] = []
    for original, port in sides:
        pairs.append(_apart_from(pairs, _pair(original, port, protocol)))
    return pairs


def _apart_from(earlier: Sequence[Pair], pair: Pair) -> Pair:
    original_name, port_name = pair.names
    port_name = _unused(port_name, [each.names[1] for each in earlier if each.names[0] == original_name])
    taken = [side.id for each in earlier for side in each.sides]
    original = replace(pair.original, id=_unused(pair.original.id, taken))
    port = replace(pair.port, id=_unused(pair.port.id, [*taken, original.id]))
    return replace(pair, original=original, port=port, names=(original_name, port_name))


def _unused(name: str, taken: Iterable[str]) -> str:
    lower = {each.lower() for each in taken}
    return next(
        each for each in chain([name], (f"{name}#{n}" for n in count(2))) if each.lower() not in lower
    )


def _pair(original: Learner, port: Learner, protocol: ProtocolName) -> Pair:
    known = WHY_DIFFERENT.get(original.id, "") if port.id == f"{original.id}-py" else ""
    port = replace(port, id=_unused(port.id, [original.id]))
    (original, freed), (port, port_freed) = without_fixed_seeds(original), without_fixed_seeds(port)
    notes = [
        f"The {side} fixes {', '.join(names)}. The check sets other seeds in its place, as it compares fits "
        "over many seeds."
        for side, names in (("original", freed), ("port", port_freed))
        if names
    ]
    if original.spec(protocol).accepts.probabilities != port.spec(protocol).accepts.probabilities:
        notes.append("One side gives labels only, which count as probabilities of 0 and 1.")
    if protocol == "sound" and (own := [side.id for side in (original, port) if side.prepares_inputs]):
        notes += [f"{name} imputes, codes and scales its inputs itself." for name in own]
    elif protocol == "sound":
        original, port = _prepared_alike(original, port)
    return Pair(
        original=original,
        port=port,
        names=(original.id, port.id),
        notes=tuple(notes),
        known_difference=known,
    )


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
