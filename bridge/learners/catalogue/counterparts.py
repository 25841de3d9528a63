"""The Python counterpart of each original: a port of ours, or the nearest stock configuration.

This is catalogue data. It imports no estimator, so that listing the learners stays quick.
"""

from dataclasses import replace
from typing import Any

from bridge.errors import InputError
from bridge.learners.catalogue.benchmark import BENCHMARK, SELECTION_BASES
from bridge.learners.learner import Learner

_ORIGINALS = {row.id: row for row in (*BENCHMARK, *SELECTION_BASES)}
_PORTS = "bridge.learners.ports"
_TREE = "sklearn.tree.DecisionTreeClassifier"
_FOREST = "sklearn.ensemble.RandomForestClassifier"
_ENTROPY_TREE = {"criterion": "entropy", "min_samples_leaf": 2}


def _row(original_id: str, imitates: str, implementation: str, **differences: Any) -> Learner:
    """A row that gets the same rows, imputation and scaling as its original, but no category as such."""
    original = _ORIGINALS[original_id]
    row = Learner(
        f"{original.id}-py",
        f"{original.title}, in Python",
        original.family,
        "python",
        implementation,
        replace(original.accepts, categories=False, max_levels=None),
        scaled=original.scaled,
        learns_missing=original.learns_missing,
        imitates=imitates,
    )
    return replace(row, **differences)


# fmt: off
COUNTERPARTS: tuple[Learner, ...] = (
    _row("C50", "R C50's C5.0", f"{_PORTS}.C45"),
    _row("XT", "our Java port of Weka ExtraTree", f"{_PORTS}.ExtraTree"),
    _row("CDT", "our Java reconstruction of Weka CDT", _TREE, options=_ENTROPY_TREE),
    _row("CART", "our Java port of Weka SimpleCart", _TREE, options={"min_samples_leaf": 2}),
    _row("RT", "Weka RandomTree", f"{_PORTS}.RandomTree"),
    _row("FPA", "our Java port of Weka ForestPA", _FOREST,
         options={"n_estimators": 10, "max_features": None, "min_samples_leaf": 2}),
    _row("RoF", "our Java port of Weka RotationForest", _FOREST,
         options={"n_estimators": 10, "bootstrap": False, **_ENTROPY_TREE}),
    _row("RF", "R randomForest", f"{_PORTS}.RandomForest", cost=0.6, growth=1.3),
    _row("GBM", "H2O GBM", "sklearn.ensemble.HistGradientBoostingClassifier",
         options={"max_iter": 50, "max_depth": 5, "max_leaf_nodes": None, "min_samples_leaf": 10,
                  "early_stopping": False}, cost=0.2),
    _row("XGB", "R xgboost", f"{_PORTS}.XGBoost", sound_options=_ORIGINALS["XGB"].sound_options,
         requires="xgboost"),
    _row("CF", "R party's cforest", _FOREST,
         options={"n_estimators": 500, "max_features": 5, "max_samples": 0.632, "min_samples_split": 20,
                  "min_samples_leaf": 7}, cost=0.8, growth=1.2),
    _row("AB", "Weka AdaBoostM1", f"{_PORTS}.AdaBoostM1"),
    _row("DL", "H2O deep learning", f"{_PORTS}.StandardisedNetwork", cost=0.2),
    _row("MLP", "R RSNNS's mlp", f"{_PORTS}.Perceptron", cost=0.8),
    _row("GP", "R kernlab's gausspr", f"{_PORTS}.GaussianProcess", keeps_rows=True, growth=2, pair_bytes=8),
    _row("GLM", "H2O GLM", f"{_PORTS}.ElasticNetGLM"),
    _row("k-NN", "Weka IBk", f"{_PORTS}.NearestNeighbours", sound_options={"k": 15, "normalise": False},
         keeps_rows=True, growth=2),
    _row("SVM", "R LiblineaR's L2-loss SVC", f"{_PORTS}.LinearSVM",
         sound_implementation=f"{_PORTS}.CalibratedLinearSVM"),
    _row("LDA", "R MASS's lda", f"{_PORTS}.LinearDiscriminant"),
    _row("MDA", "R mda", f"{_PORTS}.MixtureDiscriminant", cost=0.2, growth=1.5),
    _row("NB", "R e1071's naiveBayes", f"{_PORTS}.NaiveBayes"),
    _row("1-R", "Weka OneR", f"{_PORTS}.OneRule"),
    _row("PART", "Weka PART", f"{_PORTS}.C45"),
    _row("SAEDNN", "our R port of deepnet's sae.dnn.train", f"{_PORTS}.StackedAutoencoder",
         sound_options=_ORIGINALS["SAEDNN"].sound_options),
    _row("RIP", "Weka JRip", _TREE, options={**_ENTROPY_TREE, "max_leaf_nodes": 8}),
    _row("J48", "Weka J48", f"{_PORTS}.C45"),
    _row("SMO", "Weka SMO", f"{_PORTS}.PairwiseSVM", sound_options={"calibrate": True}, cost=0.1,
         growth=2),
)
# fmt: on

# Measured identical or equivalent under the paper protocol.
VERIFIED = (
    "XT", "RT", "RF", "XGB", "AB", "GP", "GLM", "k-NN", "SVM", "LDA", "MDA", "NB", "1-R", "SAEDNN",
    "J48", "SMO",
)  # fmt: skip

WHY_DIFFERENT: dict[str, str] = {
    "C50": "The counterpart is C4.5. C5.0 also smooths its leaves and prunes the tree as a whole.",
    "CDT": "scikit-learn has no imprecise information gain and no reduced-error pruning.",
    "CART": "scikit-learn has no pruning chosen by cross-validation and no fractional rows.",
    "FPA": "Plain bagging: attributes used by earlier trees are not penalised, and trees are not pruned.",
    "RoF": "Trees vary by random attributes, not by rotations on principal axes, and are not pruned.",
    "GBM": "H2O bins at each node and splits on squared error; scikit-learn bins once, for Newton gain.",
    "CF": "Splits are chosen by Gini impurity, not permutation tests; leaves are averaged, not pooled.",
    "DL": "scikit-learn trains by Adam on batches, H2O by ADADELTA row by row.",
    "MLP": "On unscaled columns both saturate, and AUC varies too much with the seed to show equivalence.",
    "PART": "The counterpart is one C4.5 tree. PART takes a rule from each of many partial trees.",
    "RIP": "scikit-learn has no rule induction; a tree of eight leaves is the nearest model.",
}

_BY_ORIGINAL = {row.id.removesuffix("-py").lower(): row for row in COUNTERPARTS}


def counterpart(original_id: str) -> Learner:
    """The Python counterpart of an original, whose id is matched without regard to case.

    >>> counterpart("gp").id
    'GP-py'
    """
    if found := _BY_ORIGINAL.get(original_id.strip().lower()):
        return found
    known = ", ".join(row.id.removesuffix("-py") for row in COUNTERPARTS)
    raise InputError(f"The learner {original_id!r} has no Python counterpart. These have one: {known}.")


def verified_port(original_id: str) -> Learner:
    """The counterpart, provided that it was measured identical or equivalent to its original."""
    found = counterpart(original_id)
    name = found.id.removesuffix("-py")
    if name in VERIFIED:
        return found
    raise InputError(
        f"{name} has no verified Python port. {WHY_DIFFERENT.get(name, 'It has not been measured.')} "
        f"Use the original, or name {found.id} as a learner of its own. "
        f"These have a verified port: {', '.join(VERIFIED)}."
    )
