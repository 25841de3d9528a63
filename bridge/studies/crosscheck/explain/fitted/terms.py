"""Write log odds, or their difference, as a short sum of terms in the table's columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from bridge.arrays import Floats
from bridge.prose import listing
from bridge.studies.crosscheck.explain.explanation import Table
from bridge.studies.crosscheck.explain.fitted.sides import (
    ROLES,
    Repair,
    Sides,
    from_logits,
    logits,
    numbers,
    rounded,
)

# A sum with more terms for its rows could fit by chance.
ROWS_PER_TERM = 4
MAX_ADDED_TERMS = 12
MAX_KNOTS = 80
MAX_FACTORS = 40
MAX_LISTED = 6
_CURVES: dict[str, Callable[[Floats], Floats]] = {
    "log({})": np.log,
    "log(1 + {})": np.log1p,
    "sqrt({})": np.sqrt,
    "{}^2": np.square,
    "{}^3": lambda x: x**3,
    "1/{}": np.reciprocal,
}


@dataclass(frozen=True, eq=False)
class Term:
    """A function of ``columns``. ``kind`` says what it means if the two sides differ in it."""

    name: str
    columns: tuple[str, ...]
    kind: str
    values: Callable[[pd.DataFrame], Any] = field(repr=False)


INTERCEPT = Term("intercept", (), "intercept", lambda table: np.ones(len(table)))


@dataclass(frozen=True, eq=False)
class Sum:
    """Terms with their coefficients, of shape (terms, outputs)."""

    terms: Sequence[Term]
    coefficients: Floats

    def __call__(self, table: pd.DataFrame) -> Floats:
        total = np.zeros((len(table), self.coefficients.shape[1]))
        for term, coefficients in zip(self.terms, self.coefficients, strict=True):
            total += _design([term], table) * coefficients
        return total


def difference_repairs(sides: Sides, columns: Sequence[str]) -> Iterator[Repair]:
    """The difference in log odds as a sum of terms, if it is one. Other than linear ones use ``columns``."""
    sample = sides.sample
    further = [*_smooth_terms(sample, columns), *_stepped_terms(sample, columns)]
    found = _exact_sum(sample, sample.logit_difference, _linear_terms(sample), further, prune=True)
    if found is None or not found.terms:
        return
    parts = [
        f"{listing([rounded(each) for each in row])}{'' if term is INTERCEPT else f' * {term.name}'}"
        for term, row in zip(found.terms, found.coefficients, strict=True)
    ]
    written = " + ".join(parts[:MAX_LISTED]).replace("+ -", "- ")
    more = f" + {len(parts) - MAX_LISTED} more terms" if len(parts) > MAX_LISTED else ""
    sentence = f"The port's log odds, less the original's, are {written}{more}."
    cause = _cause(found.terms)
    if cause == "coefficients":
        sentence += (
            " When so many differ, the port was probably fitted again: on other rows, or with a penalty."
        )
    yield Repair(
        cause,
        sentence,
        "original",
        outputs=lambda scores, table: from_logits(logits(scores) + found(table)),
        parts=len(parts),
        reads=tuple(column for term in found.terms for column in term.columns),
    )


def linear_form(sides: Sides, columns: Sequence[str]) -> Sum | None:
    """Both sides' log odds in the same terms, the original's first, if both are linear and of two classes."""
    sample = sides.sample
    if len(sides.classes) != 2:
        return None
    both = np.hstack([logits(sample[role].scores) for role in ROLES])
    return _exact_sum(sample, both, _linear_terms(sample), _smooth_terms(sample, columns), prune=False)


def coefficient_table(form: Sum) -> Table:
    sizes = np.abs(form.coefficients)
    shown = np.where(sizes < 1e-9, 0, form.coefficients)
    rows = [
        [term.name, rounded(first, 6), rounded(second, 6), rounded(round(second - first, 8))]
        for term, (first, second) in zip(form.terms, shown, strict=True)
        if first or second
    ]
    title = "Coefficients on the logit scale, as measured from the predictions"
    return Table(title, ["term", "original", "port", "difference"], rows)


def rounding_repairs(form: Sum) -> Iterator[Repair]:
    """The original with its coefficients rounded, with or without the intercept."""
    exact = form.coefficients[:, 0]

    def repair(coefficients: Floats, words: str) -> Repair:
        # What a missing value adds is the imputed value times its column's coefficient.
        ratios = {term.name: ratio for term, ratio in zip(form.terms, coefficients / exact, strict=True)}
        for at, term in enumerate(form.terms):
            if term.kind == "missing values" and term.columns[0] in ratios:
                coefficients[at] = exact[at] * np.nan_to_num(ratios[term.columns[0]])
        change = Sum(form.terms, (coefficients - exact)[:, None])
        return Repair(
            "rounded coefficients",
            f"The port has the original's coefficients, rounded to {words}.",
            "original",
            outputs=lambda scores, table: from_logits(logits(scores) + change(table)),
        )

    for digits in range(1, 8):
        significant = np.array([float(rounded(each, digits)) for each in exact])
        ways = {"decimals": exact.round(digits), "significant digits": significant}
        for unit, coefficients in ways.items():
            yield repair(coefficients, f"{digits} {unit}")
            yield repair(np.r_[exact[0], coefficients[1:]], f"{digits} {unit}, but for the intercept")
        yield repair(
            np.r_[exact[0], np.log(np.exp(exact[1:]).round(digits))], f"{digits} decimals as odds ratios"
        )


def explained_by_column(sides: Sides) -> dict[str, float]:
    """The proportion of the variance of the difference in log odds that each column accounts for alone."""
    sample = sides.sample.take(np.flatnonzero(sides.sample.weights > 0))
    if len(sample.table) < 2 or not (total := sample.logit_difference.var(axis=0).sum()):
        return dict.fromkeys(sides.columns, 0.0)

    def explained(column: str) -> float:
        cells = sample.table[column]
        binned = column in sides.numeric and cells.nunique() > 10
        groups = pd.factorize(pd.qcut(cells, 10, duplicates="drop") if binned else cells)[0]
        means = pd.DataFrame(sample.logit_difference).groupby(groups).transform("mean")
        return float(means.to_numpy().var(axis=0).sum() / total)

    return {column: explained(column) for column in sides.columns}


def _cause(terms: Sequence[Term]) -> str:
    """The columns of the terms. A transform or an interaction brings its lower terms with it."""
    higher = [term for term in terms if term.kind in ("transform", "interaction", "threshold")]
    covered = {column for term in higher for column in term.columns}
    named = [*higher, *(term for term in terms if term.columns and not covered.issuperset(term.columns))]
    causes = list(dict.fromkeys(f"{', '.join(term.columns)} ({term.kind})" for term in named))
    return "coefficients" if len(causes) > 3 else "; ".join(causes) or "intercept"


def _exact_sum(
    sides: Sides, targets: Floats, start: Sequence[Term], further: Sequence[Term], prune: bool
) -> Sum | None:
    """Add terms by forward selection until the fit is exact. With ``prune``, drop all that it can spare."""
    rows = np.flatnonzero(sides.weights > 0)
    terms, weights = [*start, *further], sides.weights[rows, None]
    most = min(len(rows) // ROWS_PER_TERM, len(start) + MAX_ADDED_TERMS)
    if len(start) > most:
        return None
    # Weighted so that a residual is about the error that it leaves in a probability.
    design, targets = _design(terms, sides.table.iloc[rows]) * weights, targets[rows] * weights
    norms = np.linalg.norm(design, axis=0)
    design /= np.where(norms > 0, norms, 1)

    def fit(chosen: Sequence[int]) -> tuple[Floats, bool]:
        coefficients = np.linalg.lstsq(design[:, chosen], targets)[0]
        return coefficients, np.abs(targets - design[:, chosen] @ coefficients).max() <= sides.tolerance

    chosen: list[int] = []
    rest, residual = design.copy(), targets.copy()
    queue = list(range(len(start)))
    while queue or np.abs(residual).max() > sides.tolerance:
        lengths = np.linalg.norm(rest, axis=0)
        if queue:
            best = queue.pop(0)
        else:
            gains = np.linalg.norm(rest.T @ residual, axis=1) / np.where(lengths > 1e-7, lengths, np.inf)
            # Of terms that do equally well, the first is the simplest.
            best = int(np.argmax(gains >= gains.max() * (1 - 1e-9)))
            if len(chosen) >= most or not gains[best]:
                return None
        if lengths[best] > 1e-7:
            direction = rest[:, best] / lengths[best]
            rest -= np.outer(direction, direction @ rest)
            residual -= np.outer(direction, direction @ residual)
            chosen.append(best)
    for candidate in reversed(chosen.copy()):
        fewer = [each for each in chosen if each != candidate]
        if (prune or candidate >= len(start)) and fit(fewer)[1]:
            chosen = fewer
    return Sum([terms[at] for at in chosen], fit(chosen)[0] / norms[chosen, None])


def _design(terms: Sequence[Term], table: pd.DataFrame) -> Floats:
    """A term is 0 where it has no value."""
    columns = [np.asarray(term.values(table), dtype=float) for term in terms]
    design: Floats = np.nan_to_num(np.column_stack(columns), posinf=0, neginf=0)
    return design


def _main_terms(sides: Sides, column: str) -> list[Term]:
    if column in sides.numeric:
        return [Term(column, (column,), "coefficient", partial(numbers, column=column))]

    def indicator(level: Any) -> Term:
        return Term(f"[{column} = {level}]", (column,), "levels", lambda table: table[column].isin([level]))

    return [indicator(level) for level in sides.levels[column][1:]]


def _linear_terms(sides: Sides) -> list[Term]:
    def missing(column: str) -> Term:
        return Term(f"[{column} is missing]", (column,), "missing values", lambda table: table[column].isna())

    incomplete = [column for column in sides.columns if sides.table[column][sides.answered].isna().any()]
    main = [term for column in sides.columns for term in _main_terms(sides, column)]
    return [INTERCEPT, *main, *map(missing, incomplete)]


def _smooth_terms(sides: Sides, columns: Sequence[str]) -> list[Term]:
    """Curves in one column, and products of two."""

    def curve(column: str, name: str) -> Term:
        return Term(
            name.format(column), (column,), "transform", lambda table: _CURVES[name](numbers(table, column))
        )

    def product(first: Term, second: Term) -> Term:
        return Term(
            f"{first.name} * {second.name}",
            first.columns + second.columns,
            "interaction",
            lambda table: _design([first, second], table).prod(axis=1),
        )

    def defined(term: Term) -> bool:
        return bool((np.isfinite(term.values(sides.table)) | sides.table[term.columns[0]].isna()).all())

    curves = [curve(column, name) for column in columns if column in sides.numeric for name in _CURVES]
    factors = [term for column in columns for term in _main_terms(sides, column)][:MAX_FACTORS]
    pairs = [pair for pair in combinations(factors, 2) if pair[0].columns != pair[1].columns]
    return [*filter(defined, curves), *(product(*pair) for pair in pairs)]


def _stepped_terms(sides: Sides, columns: Sequence[str]) -> Iterator[Term]:
    """Steps and bends at the values of a column that has few, and otherwise at round numbers."""

    def at(column: str, knot: float) -> Iterator[Term]:
        values = partial(numbers, column=column)
        yield Term(f"[{column} > {knot:g}]", (column,), "threshold", lambda table: values(table) > knot)
        yield Term(f"[{column} >= {knot:g}]", (column,), "threshold", lambda table: values(table) >= knot)
        name = f"max({column} - {knot:g}, 0)"
        yield Term(name, (column,), "transform", lambda table: (values(table) - knot).clip(0))

    for column in columns:
        if column in sides.numeric:
            known = sides.table[column].dropna().unique()
            knots = sorted({float(rounded(each, 2)) for each in known})[1:-1]
            for knot in knots[:: len(knots) // MAX_KNOTS + 1]:
                yield from at(column, knot)
