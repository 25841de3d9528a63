"""A table as the checks see it: every possible input, and the rows in an order of their own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bridge.arrays import Bools, Floats, Ints
from bridge.data.dataset import numbers_of

# Rows are compared on at most this many columns, and ranked among this many rows.
MOST_COLUMNS = 40
RANKED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Ranks:
    """Shape (rows, columns): the proportion of values below a cell, and up to and including it."""

    below: Floats
    up_to: Floats
    nominal: Bools

    @property
    def middle(self) -> Floats:
        return (self.below + self.up_to) / 2

    def take(self, rows: Ints) -> "Ranks":
        return Ranks(self.below[rows], self.up_to[rows], self.nominal)


@dataclass(frozen=True, eq=False)
class Profile:
    """Dropped columns are in it too, so that ``--drop`` changes no group and so no split.

    Attributes
    ----------
    columns
        Numbers, or the codes of the ``nominal`` columns, with NaN for missing.
    """

    columns: Mapping[str, Floats]
    nominal: frozenset[str]
    outcome: Ints

    @classmethod
    def of(cls, inputs: pd.DataFrame, outcome: Ints) -> "Profile":
        nominal = frozenset(str(name) for name, dtype in inputs.dtypes.items() if dtype == "category")
        return cls({str(name): numbers_of(column) for name, column in inputs.items()}, nominal, outcome)

    def among(self, names: Collection[str]) -> "Profile":
        """The profile of these columns alone."""
        columns = {name: values for name, values in self.columns.items() if name in names}
        return self if len(columns) == len(self.columns) else Profile(columns, self.nominal, self.outcome)

    @cached_property
    def hashes(self) -> np.ndarray:
        """A number for each row, which only rows with equal values share."""
        total = np.zeros(len(self.outcome), dtype=np.uint64)
        for values in self.columns.values():
            # Shifts and a large odd factor mix the bits. fmin gives every NaN the same bits.
            total ^= np.fmin(values, np.inf).view(np.uint64)
            total ^= total >> np.uint64(31)
            total *= np.uint64(0x94D049BB133111EB)
        hashes: np.ndarray = pd.util.hash_array(total)
        return hashes

    @cached_property
    def order(self) -> Ints:
        """The rows as if shuffled, in the same way however the file is sorted. Samples are taken from it."""
        return np.argsort(self.hashes + self.outcome.astype(np.uint64))

    @cached_property
    def classes(self) -> list[Ints]:
        """The rows of each class, in that order."""
        in_order = self.outcome[self.order]
        return [self.order[in_order == code] for code in range(in_order.max() + 1)]

    @cached_property
    def sorted_samples(self) -> dict[str, Floats]:
        """Known values, in order, of the columns that tell rows apart best."""
        samples = {name: values[self.order[:RANKED_ROWS]] for name, values in self.columns.items()}
        known = {name: np.sort(sample[~np.isnan(sample)]) for name, sample in samples.items()}
        steps = {name: np.count_nonzero(np.diff(values)) for name, values in known.items()}
        varied = sorted((name for name in known if steps[name]), key=lambda name: (-steps[name], name))
        varied = varied[:MOST_COLUMNS]
        # Categories that only rename another column, as a code's description does, would count it twice.
        sizes = {
            name: sorted(np.unique(known[name], return_counts=True)[1])
            for name in varied
            if 5 < steps[name] < 1000
        }
        renamed = {
            name
            for name in self.nominal & sizes.keys()
            if any(
                sizes[name] == sizes[other]
                for other in sizes
                if other < name or (other != name and other not in self.nominal)
            )
        }
        return {name: known[name] for name in varied if name not in renamed}

    def ranks(self, rows: Ints) -> Ranks:
        """The ranks of these rows, in the columns of ``sorted_samples``."""
        return self._all_ranks.take(rows) if len(self.outcome) <= RANKED_ROWS else self._ranks(rows)

    @cached_property
    def _all_ranks(self) -> Ranks:
        return self._ranks(np.arange(len(self.outcome)))

    def _ranks(self, rows: Ints) -> Ranks:
        bounds = np.empty((2, len(rows), len(self.sorted_samples)), dtype=np.float32)
        for at, (name, known) in enumerate(self.sorted_samples.items()):
            values = self.columns[name][rows]
            below, up_to = np.searchsorted(known, values), np.searchsorted(known, values, "right")
            bounds[:, :, at] = np.where(
                np.isnan(values), np.nan, [below, np.maximum(up_to, below + 1)]
            ) / len(known)
        return Ranks(
            bounds[0], bounds[1], np.array([name in self.nominal for name in self.sorted_samples], dtype=bool)
        )
