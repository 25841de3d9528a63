"""The two sides of a cross-check, under names of their own and with independent seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any, Literal

from bridge.errors import InputError
from bridge.learners.catalogue.counterparts import WHY_DIFFERENT, counterpart
from bridge.learners.catalogue.lookup import resolve_all
from bridge.learners.learner import Learner
from bridge.learners.seeding import without_fixed_seeds
from bridge.studies.crosscheck.settings import PairRecord
from bridge.studies.crosscheck.sides import Side, side_of

CheckProtocol = Literal["raw", "paper", "sound"]


@dataclass(frozen=True, eq=False)
class Pair:
    """Two sides to compare.

    Attributes
    ----------
    original, port : Learner
        Under ids that no other side of the run has, since each pair prepares its sides in its own way.
    names : tuple of str
        The original's and the port's names in the results.
    notes : tuple of str
        What was changed to make the two comparable.
    given : tuple of Side
        The two as the user named them.
    """

    original: Learner
    port: Learner
    names: tuple[str, str]
    notes: tuple[str, ...]
    known_difference: str
    given: tuple[Side, Side]

    @property
    def sides(self) -> tuple[Learner, Learner]:
        return self.original, self.port

    @property
    def row_by_row(self) -> bool:
        """Whether the port is fitted already, and so is compared on every row of a table."""
        return self.given[1].is_fitted

    def record(self, **found: Any) -> PairRecord:
        """Its entry in the run's settings, with the fields in ``found``."""
        fit_ids = (self.original.id, self.port.id)
        record = PairRecord(
            learner=self.names[0],
            port=self.names[1],
            learner_is_port=self.original.port_of is not None,
            notes=list(self.notes),
            known_difference=self.known_difference,
            missing={},
            skipped={},
            fit_ids=None if fit_ids == self.names else fit_ids,
        )
        return replace(record, **found)


def make_pairs(
    named: Sequence[tuple[Any, Any]], originals: Sequence[Any], protocol: CheckProtocol | None
) -> list[Pair]:
    """Each named (port, original), then each of ``originals`` with its Python counterpart."""
    sides = [(side_of(against), side_of(port)) for port, against in named]
    if originals:
        sides += [(Side(original), Side(counterpart(original.id))) for original in resolve_all(originals)]
    pairs: list[Pair] = []
    for original, port in sides:
        pairs.append(_apart_from(pairs, _pair(original, port, protocol)))
    return pairs


def _apart_from(earlier: Sequence[Pair], pair: Pair) -> Pair:
    original_name, port_name = pair.names
    port_name = unused(port_name, [each.names[1] for each in earlier if each.names[0] == original_name])
    taken = [side.id for each in earlier for side in each.sides]
    original = replace(pair.original, id=unused(pair.original.id, taken))
    port = replace(pair.port, id=unused(pair.port.id, [*taken, original.id]))
    return replace(pair, original=original, port=port, names=(original_name, port_name))


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, or if that is taken, the first that is free of ``name#2``, ``name#3`` and so on."""
    lower = {each.lower() for each in taken}
    return next(
        each for each in chain([name], (f"{name}#{n}" for n in count(2))) if each.lower() not in lower
    )


def _pair(first: Side, second: Side, protocol: CheckProtocol | None) -> Pair:
    _check_kinds(first, second)
    original, port = first.learner, second.learner
    known = WHY_DIFFERENT.get(original.id, "") if port.id == f"{original.id}-py" else ""
    port = replace(port, id=unused(port.id, [original.id]))
    notes = [
        f"{side.id} is H2O's elastic net. R's glm is mlr:classif.logreg."
        for side in (original, port)
        if side.implementation == "classif.h2o.glm"
    ][:1]
    if protocol in ("paper", "sound") and any(side.source is not None for side in (first, second)):
        notes.append(
            f"The protocol {protocol} does not apply: a script or a fitted model gets the raw table."
        )
        protocol = "raw"
    if not second.is_fitted:
        (original, freed), (port, port_freed) = without_fixed_seeds(original), without_fixed_seeds(port)
        notes += [
            f"The {side} fixes {', '.join(names)}. The check sets other seeds in its place, as it compares "
            "fits over many seeds."
            for side, names in (("original", freed), ("port", port_freed))
            if names
        ]
        specs = [side.spec("sound" if protocol == "sound" else "paper") for side in (original, port)]
        if specs[0].accepts.probabilities != specs[1].accepts.probabilities:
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
        given=(first, second),
    )


def _check_kinds(original: Side, port: Side) -> None:
    if port.is_script:
        raise InputError(
            f"{port.learner.id} is an R script, which can only be the original. Give it to --against."
        )
    if original.is_fitted and not port.is_fitted:
        raise InputError(
            f"{original.learner.id} is fitted and {port.learner.id} is not, and only you know which rows it "
            "should learn from. Fit the port on those, and give it as a .joblib file or an object. Or name "
            "the original as an algorithm or an .R script, so that both are fitted here."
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
