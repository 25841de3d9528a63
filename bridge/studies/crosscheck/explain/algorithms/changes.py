"""Changes to a scikit-learn estimator, and the estimator that a set of them gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from inspect import Parameter, signature
from typing import Any

from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline

from bridge.engines.estimators import parameters_of


@dataclass(frozen=True, eq=False)
class Change:
    """One difference between an original and a port, with what removes it.

    Attributes
    ----------
    cause, why : str
        The difference in a few words, and in a sentence.
    settings : dict
        Parameters of the classifier.
    text, numbers, both : tuple of transformers
        Steps in front of it: for text columns, for numeric ones, and then for all.
    classifier : type, optional
        A class to take its place, with those of its parameters that the class has.
    without_steps : bool
        Leave out the steps that the port has in front of its classifier.
    """

    cause: str
    why: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    text: tuple[Any, ...] = ()
    numbers: tuple[Any, ...] = ()
    both: tuple[Any, ...] = ()
    classifier: type | None = None
    without_steps: bool = False

    @property
    def changes_steps(self) -> bool:
        return bool(self.text or self.numbers or self.both or self.without_steps)


def classifier_of(port: Any) -> Any:
    """The last step of a pipeline, or else the estimator itself."""
    return classifier_of(port[-1]) if isinstance(port, Pipeline) else port


def defaults_of(estimator: Any) -> dict[str, Any]:
    parameters = signature(type(estimator)).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not Parameter.empty}


def given_parameters(estimator: Any) -> dict[str, Any]:
    """The parameters that are not at their defaults."""
    defaults = defaults_of(estimator)
    return {
        name: value
        for name, value in parameters_of(estimator).items()
        if name not in defaults or repr(value) != repr(defaults[name])
    }


def changed(port: Any, changes: Sequence[Change]) -> Any:
    """A new, unfitted estimator."""
    classifier = clone(classifier_of(port), safe=False)
    for change in changes:
        if change.classifier:
            kept = given_parameters(classifier) if _related(classifier, change.classifier) else {}
            classifier = change.classifier()
            classifier = _with_settings(classifier, kept)
    for change in changes:
        classifier = _with_settings(classifier, change.settings)
    own = [] if any(change.without_steps for change in changes) else _steps_of(clone(port, safe=False))
    return _chained([*own, *added_steps(changes), classifier])


def added_steps(changes: Sequence[Change]) -> list[Any]:
    """What the changes put just in front of the classifier."""
    text, numbers, both = (
        [clone(step) for change in changes for step in getattr(change, place)]
        for place in ("text", "numbers", "both")
    )
    if text:
        coding = (_chained(text), make_column_selector(dtype_exclude="number"))
        numbers = [make_column_transformer(coding, remainder=_chained(numbers) if numbers else "passthrough")]
    return [*numbers, *both]


def _related(estimator: Any, kind: type) -> bool:
    """Whether their parameters mean the same."""
    return isinstance(estimator, kind) or issubclass(kind, type(estimator))


def _with_settings(estimator: Any, settings: Mapping[str, Any]) -> Any:
    known = {name: value for name, value in settings.items() if name in parameters_of(estimator)}
    return estimator.set_params(**known) if known else estimator


def _steps_of(port: Any) -> list[Any]:
    if not isinstance(port, Pipeline):
        return []
    return [*(step for _, step in port.steps[:-1]), *_steps_of(port[-1])]


def _chained(steps: Sequence[Any]) -> Any:
    return steps[0] if len(steps) == 1 else make_pipeline(*steps)
