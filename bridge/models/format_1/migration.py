"""Turn what format 1 stored into format 2.

The classes that were pickled are never imported, ours or scikit-learn's. Ours become kinds, and the
scikit-learn objects inside them become arrays. Any other estimator stays a pickle.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bridge.engines.records import SavedModel
from bridge.learners.predictors.from_sklearn import Converter, linear_scores
from bridge.learners.predictors.steps import Predictor
from bridge.models.format_1.inert import Inert, global_name, load_inert, reduce_inert
from bridge.models.kinds import Fields
from bridge.models.manifest import About
from bridge.models.parts import Part
from bridge.models.probe import Probe
from bridge.models.state import Stored, Writer

_PORTS = "bridge.learners.ports"
_OLD_CLASSES = {
    "bridge.engines.preparation.Column": "column-transform",
    "bridge.learners.classifier.Classifier": "classifier",
    "bridge.learners.learner.Learner": "learner",
    "bridge.selection.competence.Record": "selector-validation",
    "bridge.selection.competence.Standing": "selector-scores",
    "bridge.selection.ensemble.Ensemble": "ensemble",
    "bridge.selection.ensemble.TunedBoosting": "tuned-boosting",
    "bridge.selection.ensemble.TunedLogistic": "tuned-logistic",
    "bridge.selection.members.Member": "selector-member",
    "bridge.selection.region.RegionFinder": "selector-regions",
    "bridge.selection.selector.DynamicSelector": "selector",
    f"{_PORTS}.boosting.AdaBoostM1": "adaboost",
    f"{_PORTS}.boosting.Stump": "adaboost-stump",
    f"{_PORTS}.boosting.XGBoost": "xgboost",
    f"{_PORTS}.c45.C45": "c45",
    f"{_PORTS}.discriminant.LinearDiscriminant": "linear-discriminant",
    f"{_PORTS}.discriminant.MixtureDiscriminant": "mixture-discriminant",
    f"{_PORTS}.discriminant._Mixture": "mixture",
    f"{_PORTS}.forest.RandomForest": "random-forest",
    f"{_PORTS}.forest.Trees": "random-forest-trees",
    f"{_PORTS}.gaussian_process.GaussianProcess": "gaussian-process",
    f"{_PORTS}.glm.ElasticNetGLM": "elastic-net-glm",
    f"{_PORTS}.naive_bayes.NaiveBayes": "naive-bayes",
    f"{_PORTS}.neighbours.NearestNeighbours": "nearest-neighbours",
    f"{_PORTS}.networks.Perceptron": "perceptron",
    f"{_PORTS}.networks.StackedAutoencoder": "autoencoder",
    f"{_PORTS}.networks.StandardisedNetwork": "standardised-network",
    f"{_PORTS}.one_rule.OneRule": "one-rule",
    f"{_PORTS}.one_rule.Rule": "one-rule-intervals",
    f"{_PORTS}.random_trees.ExtraTree": "extra-tree",
    f"{_PORTS}.random_trees.RandomTree": "random-tree",
    f"{_PORTS}.svm.CalibratedLinearSVM": "calibrated-linear-svm",
    f"{_PORTS}.svm.LinearSVM": "linear-svm",
    f"{_PORTS}.svm.PairwiseSVM": "pairwise-svm",
    f"{_PORTS}.tree.Node": "tree-node",
}


def migrate_about(about: About, probe: Probe) -> About:
    """Format 1 kept no scale for an input. Its probe rows have the training means and variances."""
    return replace(about, schema=about.schema.with_scales_like(probe.values))


def migrate_part(saved: SavedModel) -> Part:
    """The Python part that format 1 saved so."""
    estimator, takes_frames = load_inert(saved.native, lambda number: Stored("part", {"number": number}))
    # Only the ensemble, LR and HGB were stored as a pipeline that takes unprepared numbers.
    if json.loads(saved.wrapping)["columns"] is None and not takes_frames:
        estimator = _predictor(estimator)
    state, block = _Migration().write((estimator, takes_frames))
    return Part("python", SavedModel(saved.wrapping, block), state)


class _Migration(Writer):
    def describe(self, value: Any) -> Stored | None:
        if isinstance(value, Stored):
            return value
        if kind := _kind(value):
            return Stored("class", {"of": kind})
        if kind := _kind(type(value)):
            fields = {name: each for name, each in value.__getstate__().items() if not name.startswith("_")}
            return Stored(kind, _CHANGES[kind](fields, value) if kind in _CHANGES else fields)
        return super().describe(value)

    def module_of(self, value: Any) -> str:
        if name := global_name(value):
            return name[0]
        return "builtins" if isinstance(value, Inert) else _unless_ours(super().module_of(value))

    def reduce(self, value: Any) -> Any:
        return reduce_inert(value)


def _unless_ours(module: str) -> str:
    """The stand-ins' own machinery is not in the pickle that is written."""
    return "builtins" if module in (Inert.__module__, "pkgutil", "copyreg") else module


def _kind(stand_in: Any) -> str | None:
    return _OLD_CLASSES.get(".".join(global_name(stand_in) or ()))


def _predictor(pipeline: Any) -> Predictor:
    return Predictor(Converter()(pipeline))


def _without(fields: Fields, *names: str) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}


def _converted(old: str, new: str, convert: Callable[[Any], Any]) -> Callable[[Fields, Any], Fields]:
    """Replaces one attribute, which an estimator that was not fitted lacks."""
    return lambda fields, _: _without(fields, old) | ({new: convert(fields[old])} if old in fields else {})


def _booster(classifier: Any) -> Stored:
    """xgboost pickled {"Config": ..., "Model": ...} in UBJSON. Only the model is in its lasting format."""
    snapshot, key = bytes(classifier._Booster.handle), b"L" + len("Model").to_bytes(8) + b"Model"
    return Stored("xgboost-booster", {"content": snapshot[snapshot.index(key) + len(key) : -1]})


_tuned = _converted("pipeline_", "pipeline_", _predictor)
_CHANGES: dict[str, Callable[[Fields, Any], Fields]] = {
    "learner": lambda fields, _: {
        name: fields[name] for name in ("id", "title", "family", "engine", "implementation")
    },
    "selector-validation": lambda fields, _: _without(fields, "correct"),
    "selector-regions": lambda fields, finder: fields | {"k": getattr(finder._neighbours, "k", None)},
    # The weights were a pickle of pandas, and predicting does not read them.
    "ensemble": lambda fields, old: _tuned(_without(fields, "weights_"), old),
    "tuned-boosting": _tuned,
    "tuned-logistic": _tuned,
    "standardised-network": _converted("model_", "model_", _predictor),
    "linear-svm": _converted("model_", "planes_", linear_scores),
    "calibrated-linear-svm": _converted("model_", "planes_", linear_scores),
    "xgboost": _converted("model_", "model_", _booster),
    "tree-node": _converted("left_share", "left_proportion", float),
}
