"""Take the fixed seeds out of a learner, for a study that compares fits over many seeds."""

from collections.abc import Mapping
from dataclasses import replace

import cloudpickle

from bridge.engines.estimators import build_estimator, parameters_named
from bridge.learners.learner import Learner


def without_fixed_seeds(learner: Learner) -> tuple[Learner, list[str]]:
    """The learner with each fit's own seed, and the names of the settings that fixed another.

    A seed in a Weka command line, or in the code of a class, stays.
    """
    freed = [] if learner.seed is None else ["random_state"]
    learner = replace(learner, seed=None)
    if not isinstance(learner.options, Mapping):
        return learner, freed
    if learner.engine == "python" and learner.tuned:
        if not isinstance(learner.options.get("random_state"), int):
            return learner, freed
        return replace(learner, options={**learner.options, "random_state": None}), ["random_state"]
    if learner.engine != "python":
        options = {name: value for name, value in learner.options.items() if name != "seed"}
        return replace(learner, options=options), [*freed, "seed"] if "seed" in learner.options else freed
    if not learner.user_code and "random_state" not in learner.options:
        return learner, freed
    estimator = build_estimator(learner.spec(learner.protocol or "paper"))
    fixed = [key for key, seed in parameters_named(estimator, "random_state").items() if seed is not None]
    if not fixed:
        return learner, freed
    if not learner.user_code:
        return replace(learner, options={**learner.options, "random_state": None}), fixed
    pickled = cloudpickle.dumps(estimator.set_params(**dict.fromkeys(fixed)))
    return replace(learner, pickled=pickled, options={}), list(dict.fromkeys([*freed, *fixed]))
