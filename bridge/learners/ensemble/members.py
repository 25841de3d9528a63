"""The ensemble's members. Each is fitted as a scikit-learn pipeline whose parts ``from_sklearn`` can read."""

from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import QuantileTransformer, SplineTransformer, StandardScaler

from bridge.learners.ensemble.features import Features, imputed, power_transformed, with_missing_values
from bridge.learners.ensemble.tuning import Setting, Training, Tuned, tune

ROWS_PER_TREE = 10_000
# Inner fits only weigh a forest, so they get few trees.
INNER_TREES, FEWEST_TREES, MOST_TREES = 40, 100, 250
# Beyond this many rows, the rotated trees' leaves grow with the table, which bounds the model's size.
SINGLE_ROW_LEAVES = 2_000
MAX_COMPONENTS = 100
ROUNDS: list[Setting] = [{"max_iter": rounds} for rounds in (20, 45, 80, 130, 200, 300, 450)]


def fit_members(training: Training) -> dict[str, Tuned]:
    """A large table does without four: there, the network and the boosting learn what those would add."""
    members = {
        "logistic": logistic(training),
        "additive": _additive(training),
        "boosting": boosting(training),
    }
    plain, transformed = imputed(training), power_transformed(training)
    members |= {
        "network": _network(transformed, training),
        "random_forest": _forest(plain, training, RandomForestClassifier(min_samples_leaf=3)),
        "extra_trees": _forest(plain, training, ExtraTreesClassifier(min_samples_leaf=2, max_features=1 / 3)),
    }
    if training.large:
        return members
    return members | {
        "power_transformed_logistic": _ridge(transformed, training, 0.003),
        "sparse_logistic": _sparse_logistic(transformed, training),
        "kernel": _kernel(transformed, training),
        "rotated_trees": _rotated_trees(transformed, training),
    }


def logistic(training: Training) -> Tuned:
    """Ridge logistic regression on standardised inputs."""
    return _ridge(imputed(training, StandardScaler()), training, 0.003)


def boosting(training: Training) -> Tuned:
    """Gradient boosting, whose trees grow with the table."""
    rows = len(training.outcome)
    model = HistGradientBoostingClassifier(
        learning_rate=0.1 if training.large else 0.05,
        max_leaf_nodes=int(np.clip(rows**0.5 / 4, 4, 48)),
        min_samples_leaf=int(np.clip(rows / 30, 2, 20)),
        max_features=0.3,
        l2_regularization=1.0,
        categorical_features=list(range(len(training.categorical))) or None,
        early_stopping=False,
        warm_start=True,
        random_state=training.seed,
    )
    return _tuned(with_missing_values(training), training, model, ROUNDS)


def _sparse_logistic(features: Features, training: Training) -> Tuned:
    """Logistic regression that is mostly a lasso, for tables in which few inputs matter."""
    model = LogisticRegression(
        l1_ratio=0.9, solver="saga", tol=3e-3, warm_start=True, random_state=training.seed
    )
    return _tuned(features, training, model, _penalties(0.1))


def _additive(training: Training) -> Tuned:
    """Logistic regression on a quadratic spline of each input's rank."""
    ranks = QuantileTransformer(n_quantiles=min(21, len(training.outcome)), random_state=training.seed)
    splines = make_pipeline(ranks, SplineTransformer(n_knots=3, degree=2))
    return _ridge(imputed(training, splines), training, 0.03)


def _kernel(features: Features, training: Training) -> Tuned:
    """Logistic regression with a linear plus a Gaussian kernel. Fourier features spare it keeping rows."""
    variance = features.values.var(axis=0).sum() or 1
    waves = RBFSampler(gamma=1 / variance, n_components=600, random_state=training.seed)
    parts = [("linear", "passthrough"), ("waves", waves)]
    both = FeatureUnion(parts, transformer_weights={"linear": variance**-0.5})
    return _ridge(features.then(both), training, 0.1)


def _network(features: Features, training: Training) -> Tuned:
    """A small network with tuned weight decay; on a large table a deeper one, stopped early."""
    path: list[Setting]
    if training.large:
        model = MLPClassifier((128, 64), alpha=0.03, batch_size=256, warm_start=True)
        stages = ((3e-3, 3), (2e-3, 6), (1e-3, 6), (3e-4, 4), (1e-4, 2))
        path = [{"learning_rate_init": rate, "max_iter": epochs} for rate, epochs in stages]
    else:
        model = MLPClassifier((32,), solver="lbfgs", max_iter=80)
        path = [{"alpha": decay} for decay in (20, 8, 3, 1, 0.3, 0.1)]
    return _tuned(features, training, model.set_params(random_state=training.seed), path)


def _rotated_trees(features: Features, training: Training) -> Tuned:
    """Fully grown extra trees that may also cut along principal components, across correlated inputs."""
    components = PCA(min(MAX_COMPONENTS, *features.values.shape), random_state=training.seed)
    leaf = 1 + len(training.outcome) // SINGLE_ROW_LEAVES
    model = ExtraTreesClassifier(criterion="entropy", min_samples_leaf=leaf)
    return _forest(features.then(make_union("passthrough", components)), training, model)


def _forest(features: Features, training: Training, model: Any) -> Tuned:
    rows = len(training.outcome)
    if rows > ROWS_PER_TREE:
        model.set_params(bootstrap=True, max_samples=ROWS_PER_TREE / rows)
    trees = int(np.clip(1e6 / rows, FEWEST_TREES, MOST_TREES))
    model.set_params(n_estimators=INNER_TREES if training.refit else trees, random_state=training.seed)
    return _tuned(features, training, model, [{}], final_setting={"n_estimators": trees})


def _ridge(features: Features, training: Training, strongest: float) -> Tuned:
    return _tuned(
        features, training, LogisticRegression(max_iter=300, warm_start=True), _penalties(strongest)
    )


def _penalties(strongest: float) -> list[Setting]:
    return [{"C": strongest * 10 ** (step / 2)} for step in range(10)]


def _tuned(
    features: Features,
    training: Training,
    model: Any,
    path: list[Setting],
    final_setting: Setting | None = None,
) -> Tuned:
    tuned = tune(training, features.values, model, path, final_setting)
    return Tuned(make_pipeline(features.transformer, tuned.estimator), tuned.held_out)
