"""xgboost as mlr calls it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bridge.arrays import Floats, Ints
from bridge.errors import InputError
from bridge.learners.estimator import seed_of
from bridge.learners.ports.base import Port, proportions


@dataclass(frozen=True, eq=False)
class BoosterFile:
    """A fitted booster in xgboost's model format (UBJSON), which its later releases read."""

    content: bytes

    def predict_proba(self, X: Floats) -> Floats:
        scores = self._booster.inplace_predict(X)
        return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else np.asarray(scores)

    @cached_property
    def _booster(self) -> Any:
        return _xgboost().Booster({"nthread": 1}, model_file=bytearray(self.content))


class XGBoost(Port):
    """xgboost's own library, called as mlr's ``classif.xgboost`` calls it.

    Parameters
    ----------
    nrounds : int, default=1
        The number of boosting rounds.
    eta : float, default=0.3
        The learning rate.
    max_depth : int, default=6
        The greatest depth of a tree.
    subsample, colsample_bytree : float, default=1.0
        The proportions of the rows and of the columns that each tree is grown on.
    random_state : int, RandomState instance or None, default=None
        Seeds those draws.
    scale_pos_weight : float, default=1.0
        The weight of the rows of the second of two classes.
    base_score : float, optional
        The probability of the second class before the first round. By default it is estimated.
    monotone_constraints : sequence of {-1, 0, 1}, optional
        For each column, whether that probability must fall with it, is free, or must rise.
    """

    takes_missing = True

    def __init__(
        self,
        nrounds: int = 1,
        eta: float = 0.3,
        max_depth: int = 6,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        random_state: Any = None,
        scale_pos_weight: float = 1.0,
        base_score: float | None = None,
        monotone_constraints: Sequence[int] | None = None,
    ) -> None:
        self.nrounds = nrounds
        self.eta = eta
        self.max_depth = max_depth
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.random_state = random_state
        self.scale_pos_weight = scale_pos_weight
        self.base_score = base_score
        self.monotone_constraints = monotone_constraints

    def _fit(self, X: Floats, outcome: Ints) -> None:
        weighted = self.scale_pos_weight != 1
        if weighted and len(self.classes_) > 2:
            raise InputError(f"scale_pos_weight is for two classes, and there are {len(self.classes_)}.")
        model = _xgboost().XGBClassifier(
            n_estimators=self.nrounds,
            learning_rate=self.eta,
            max_depth=self.max_depth,
            subsample=self.subsample,
            colsample_bytree=self.colsample_bytree,
            scale_pos_weight=self.scale_pos_weight if weighted else None,
            base_score=self.base_score,
            monotone_constraints=self._constraints(),
            random_state=seed_of(self.random_state),
            n_jobs=1,
        )
        self.model_ = BoosterFile(bytes(model.fit(X, outcome).get_booster().save_raw("ubj")))

    def _constraints(self) -> tuple[int, ...] | None:
        """Those of the columns that vary, since xgboost is given no others."""
        if self.monotone_constraints is None:
            return None
        if len(given := np.atleast_1d(self.monotone_constraints)) != self.n_features_in_:
            raise InputError(
                f"monotone_constraints has {len(given)} entries. Give one for each of the "
                f"{self.n_features_in_} columns."
            )
        return tuple(map(int, given[self.varying_]))

    def _probabilities(self, X: Floats) -> Floats:
        return proportions(self.model_.predict_proba(X).astype(float))


def _xgboost() -> Any:
    try:
        import xgboost
    except ImportError:
        raise InputError(
            "XGB-py needs the xgboost package. Install clinbridge with its `xgboost` extra."
        ) from None
    return xgboost
