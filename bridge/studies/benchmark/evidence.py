"""What the paper's claims are about, for one table of AUCs or for many draws of it at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.stats import chi2, rankdata

from bridge.analysis.ranks.from_scores import rounded
from bridge.analysis.ranks.rank_tests import critical_difference, friedman_chi2
from bridge.arrays import Bools, Floats
from bridge.studies.benchmark.paper import FAMILIES, published_ranks

LEARNERS = np.array(list(FAMILIES))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Learners are in the order of ``LEARNERS``. Any leading axis counts draws.

    Attributes
    ----------
    mean_ranks
        Shape (..., schemes, learners).
    scores
        Shape (..., datasets, schemes, learners), with minus infinity for no score. The paper gives none.
    attenuation
        Added to the ``correlations``.
    """

    schemes: Sequence[str]
    mean_ranks: Floats
    scores: Floats
    attenuation: Floats | float = 0.0

    @classmethod
    def of(cls, scores: Floats, schemes: Sequence[str]) -> Self:
        exact = np.where(np.isnan(scores), -np.inf, rounded(scores))
        return cls(schemes, _mean_ranks(exact), exact)

    @classmethod
    def published(cls) -> Self:
        ranks = published_ranks().loc[LEARNERS].T
        return cls(list(ranks.index), ranks.to_numpy(), np.empty((0, *ranks.shape)))

    @property
    def n_datasets(self) -> int:
        return int(self.scores.shape[-3])

    @cached_property
    def overall_rank(self) -> Floats:
        return rounded(self.mean_ranks.mean(axis=-2))

    @cached_property
    def mean_score(self) -> Floats:
        means: Floats = np.round(self.scores.mean(axis=(-3, -2)), 12)
        return means

    @cached_property
    def correlations(self) -> Floats:
        """Spearman's, for each pair of schemes. NaN where all learners tie."""
        centred = rankdata(self.mean_ranks, axis=-1) - (len(LEARNERS) + 1) / 2
        with np.errstate(invalid="ignore"):
            unit = centred / np.linalg.norm(centred, axis=-1, keepdims=True)
        first, second = np.triu_indices(len(self.schemes), 1)
        pairs: Floats = np.round((unit[..., first, :] * unit[..., second, :]).sum(axis=-1), 12)
        return pairs + self.attenuation

    def behind(self, among: Bools) -> Bools:
        """As ``Ranking.behind`` for these learners alone, with shape (..., schemes, those learners)."""
        ranks, n_learners = _mean_ranks(self.scores[..., among]), int(among.sum())
        differ = friedman_chi2(ranks, self.n_datasets) > chi2.isf(0.05, n_learners - 1)
        far = ranks - ranks.min(axis=-1, keepdims=True) >= critical_difference(n_learners, self.n_datasets)
        behind: Bools = far & differ[..., None]
        return behind


def _mean_ranks(scores: Floats) -> Floats:
    means: Floats = rankdata(-scores, axis=-1).mean(axis=-3)
    return means
