"""Recognise a file in which one class was made larger with copied or interpolated rows (SMOTE)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bridge.arrays import Bools, Floats, Ints
from bridge.data.checks.duplicates import exact_duplicates
from bridge.data.checks.profile import RANKED_ROWS, Profile
from bridge.prose import listed

_ROWS = 3000
_TRIED_ROWS = 100
_NEIGHBOURS = 100
_LEAST_ROWS = 20


def oversampling(profile: Profile, classes: tuple[str, ...], tested: Bools) -> str | None:
    """The question about an oversampled class. Only ``tested`` rows count, as a training set may be one."""
    members = profile.classes
    sized = [code for code, rows in enumerate(members) if tested[rows].sum() >= _LEAST_ROWS]
    if len(sized) < 2:
        return None
    signs: dict[int, list[str]] = {code: [] for code in sized}
    rows = {code: members[code] for code in sized}
    for find in (_copied, _off_grid, _on_lines):
        for code, sign in find(profile, rows, tested):
            signs[code].append(sign)
    if not signs[code := max(signs, key=lambda code: len(signs[code]))]:
        return None
    return (
        f"The class {classes[code]!r} seems to have been oversampled, as by SMOTE: "
        f"{'; '.join(signs[code])}. Made-up rows give away the rows that they were made from, so even noise "
        "would score well. Use the file as it was before balancing. If every row is a real and different "
        "patient, give --group none."
    )


def _balanced(members: dict[int, Ints]) -> bool:
    """Classes of one size lower the evidence that is needed."""
    sizes = [len(rows) for rows in members.values()]
    return min(sizes) >= max(100, 0.99 * max(sizes))


def _copied(profile: Profile, members: dict[int, Ints], tested: Bools) -> Iterator[tuple[int, str]]:
    repeated = np.bincount(np.hstack(exact_duplicates(profile)), minlength=len(tested)) > 0
    proportions = {code: repeated[rows[tested[rows]]].mean() for code, rows in members.items()}
    for code, proportion in proportions.items():
        if proportion > max(0.3, 10 * min(proportions.values())):
            yield code, f"{proportion:.0%} of its rows have an exact copy"


def _off_grid(profile: Profile, members: dict[int, Ints], tested: Bools) -> Iterator[tuple[int, str]]:
    """Interpolation leaves such values as a sex of 0.39, or an age of 44.4978."""
    found: dict[int, list[str]] = {code: [] for code in members}
    samples = {code: rows[tested[rows]][:_ROWS] for code, rows in members.items()}
    for name in profile.sorted_samples.keys() - profile.nominal:
        decimals = {code: _decimals(profile.columns[name][rows]) for code, rows in samples.items()}
        finest = min((places.max() for places in decimals.values() if len(places) >= _LEAST_ROWS), default=9)
        for code, places in decimals.items():
            if np.count_nonzero(places > finest + 1) >= max(8, len(places) / 10):
                found[code].append(name)
    for code, names in found.items():
        if len(names) > (0 if _balanced(members) else 1):
            yield code, f"it alone has values between the steps of {listed(sorted(names), 4)}"


def _decimals(values: Floats) -> Ints:
    """The decimal places of the known values, up to 6."""
    scaled = values[~np.isnan(values), None] * 10.0 ** np.arange(6)
    # Wide enough for numbers that were stored in single precision.
    places: Ints = np.count_nonzero(np.abs(scaled - scaled.round()) > 2e-7 * np.abs(scaled), axis=1)
    return places


def _on_lines(profile: Profile, members: dict[int, Ints], tested: Bools) -> Iterator[tuple[int, str]]:
    """An interpolated row lies on the straight line between two others, even once it is rounded."""
    # A sample of a larger class would seldom hold both ends of a line.
    if min(map(len, members.values())) > 2 * RANKED_ROWS:
        return
    fine = {
        name: known
        for name, known in profile.sorted_samples.items()
        if name not in profile.nominal
        and len(known) > 0.9 * min(len(tested), RANKED_ROWS)
        and all(_finely_graded(profile.columns[name][rows[:_ROWS]]) for rows in members.values())
    }
    # A column that follows from others adds no dimension, and in a plane many rows line up.
    sample = pd.DataFrame({name: profile.columns[name][profile.order[:_ROWS]] for name in fine})
    dimensions = np.count_nonzero(np.linalg.eigvalsh(sample.corr().fillna(0)) > 0.02) if fine else 0
    if dimensions < (3 if _balanced(members) else 4):
        return
    steps = np.array([np.median(np.diff(np.unique(known))) for known in fine.values()])
    means, spreads = np.array([(known.mean(), known.std()) for known in fine.values()]).T
    neighbours = min(_NEIGHBOURS, *(len(rows) - 1 for rows in members.values()))
    generator, bends = np.random.default_rng(0), {}
    for code, rows in members.items():
        rows = rows[:RANKED_ROWS]
        points = np.column_stack([profile.columns[name][rows] for name in fine])
        points = np.where(np.isnan(points), means, points)
        # Rounded values line up by chance, and no longer do once they are moved within their rounding.
        points = (points + steps * generator.uniform(-0.25, 0.25, points.shape)) / spreads
        tried = np.flatnonzero(tested[rows])[:_TRIED_ROWS]
        bends[code] = np.quantile([_least_bend(points - points[row], neighbours) for row in tried], 0.25)
    straightest, following = sorted(bends, key=bends.__getitem__)[:2]
    if bends[straightest] < (0.65 if _balanced(members) and dimensions > 4 else 0.3) * bends[following]:
        yield straightest, "many of its rows lie on a straight line between two others"


def _finely_graded(values: Floats) -> bool:
    counts = np.unique(values, return_counts=True)[1]
    return bool(len(counts) > 10 and counts.max() < 0.3 * len(values))


def _least_bend(offsets: Floats, neighbours: int) -> float:
    """The least angle by which a path from one neighbour through a row to another bends."""
    lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    near = np.argpartition(lengths, neighbours)[: neighbours + 1]
    near = near[lengths[near] > 0]
    directions = offsets[near] / lengths[near, None]
    return float(np.arccos(min(1, -(directions @ directions.T).min(initial=0))))
