"""The dynamic selection methods as learners."""

from bridge.learners.learner import ANYTHING, Learner

_TITLES = {
    "A1-CR": "algorithm 1 by recall",
    "A1-CA": "algorithm 1 by accuracy",
    "A2-CR": "algorithm 2 by recall",
    "A2-CA": "algorithm 2 by accuracy",
    "A3-CR": "algorithm 3 by recall",
    "A3-CA": "algorithm 3 by accuracy",
    "OLA": "overall local accuracy",
    "LCA": "local class accuracy",
}
METHODS = tuple(_TITLES)
# The selection study's pool 22: four unlike learners in one runtime, without the slow perceptron.
DEFAULT_POOL = ("SMO", "k-NN", "Weka-NB", "J48")

SELECTORS = tuple(
    Learner(
        method,
        f"Dynamic selection, {title}",
        "selection",
        "python",
        "bridge.learners.selection.selector.DynamicSelector",
        ANYTHING,
        options={"method": method, "pool": DEFAULT_POOL, "random_state": None},
        prepares_inputs=True,
        keeps_rows=True,
        cost=0.3,
        growth=2,
    )
    for method, title in _TITLES.items()
)
