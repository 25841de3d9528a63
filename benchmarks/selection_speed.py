"""Dynamic selection beside DESlib, on the same fitted pools, in one process and one thread.

    python benchmarks/selection_speed.py

Times are CPU seconds, those of the Weka engine included, and the least of three tries where a try is short.
"""

import resource
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil
from deslib_environment import deslib_python
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from bridge import Classifier, DynamicSelector
from bridge.cli.output import print_table
from bridge.learners.selection.competence import Competence
from bridge.learners.selection.grid import selected_labels
from bridge.studies.selection.design import base_learners, places, pools

K = 7
X, Y = make_classification(111_000, 20, n_informative=10, flip_y=0.05, random_state=1)
TRAINING, VALIDATION, NEW = slice(1_000), slice(1_000, 11_000), X[11_000:]


def weka_pool() -> list[Any]:
    """The study's five learners, in the order and with the options that it gives for wdbc."""
    return fitted([Classifier(learner) for learner in base_learners("wdbc", "sound")])


def sklearn_pool() -> list[Any]:
    """The same five kinds of learner. The slowest comes first, and so wins the ties and is chosen most."""
    perceptron = MLPClassifier(17, max_iter=100, random_state=1)
    tree = DecisionTreeClassifier(min_samples_leaf=2, random_state=1)
    return fitted([SVC(), perceptron, GaussianNB(), tree, KNeighborsClassifier(8)])


def tree_pool() -> list[Any]:
    return fitted([DecisionTreeClassifier(max_features=0.5, random_state=seed) for seed in range(10)])


def forest_pool() -> list[Any]:
    """Our worst case: the first learner takes most of the time, and the learners seldom disagree."""
    forest = RandomForestClassifier(random_state=1)
    return fitted([forest, GaussianNB(), LogisticRegression(), KNeighborsClassifier()])


def fitted(pool: list[Any]) -> list[Any]:
    return [learner.fit(X[TRAINING], Y[TRAINING]) for learner in pool]


def selector(pool: list[Any], n_validation: int, **settings: Any) -> DynamicSelector:
    validation = {"X_val": X[VALIDATION][:n_validation], "y_val": Y[VALIDATION][:n_validation]}
    frozen = [FrozenEstimator(learner) for learner in pool]
    return DynamicSelector(frozen, scale=False, **settings).fit(X[TRAINING], Y[TRAINING], **validation)


def rival(method: str, pool: list[Any], n_validation: int) -> Any:
    from deslib import dcs

    return getattr(dcs, method)(pool, k=K).fit(X[VALIDATION][:n_validation], Y[VALIDATION][:n_validation])


def cpu_seconds() -> float:
    engines = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(engine.cpu_times()[:2]) for engine in engines)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    tries: list[float] = []
    while len(tries) < 3 and sum(tries) < 4:
        # Listing the engines takes time too, which is kept out of the measure.
        before, start = cpu_seconds() - time.process_time(), time.process_time()
        answer = work()
        own = time.process_time() - start
        tries.append(own + cpu_seconds() - time.process_time() - before)
    return min(tries), answer


def beside(theirs: Callable[[], Any], ours: Callable[[], Any]) -> list[str]:
    (slow, expected), (quick, found) = timed(theirs), timed(ours)
    return [
        f"{slow:.3f}",
        f"{quick:.3f}",
        f"{slow / quick:.1f}x",
        f"{np.mean(np.equal(expected, found)):.2%}",
    ]


def one_prediction(pool: list[Any], n_validation: int, n_rows: int) -> list[str]:
    theirs, ours = (
        rival("OLA", pool, n_validation),
        selector(pool, n_validation, method="OLA", region="knn", k=K),
    )
    return beside(lambda: theirs.predict(NEW[:n_rows]), lambda: ours.predict(NEW[:n_rows]))


def grid(pool: list[Any], n_validation: int, n_rows: int) -> list[str]:
    """From the fitted learners to the labels of 25 pools by two methods."""
    cells = [(method, places(name)) for name in pools().values() for method in ("OLA", "LCA")]
    new = NEW[:n_rows]

    def theirs() -> list[Any]:
        return [rival(method, [pool[at] for at in some], n_validation).predict(new) for method, some in cells]

    def ours() -> list[Any]:
        shared = selector(pool, n_validation, method="OLA", region="knn", k=K)
        predicted = np.column_stack([learner.predict(new) for learner in pool])
        competence = Competence(shared.record_, shared.finder_.find(new), predicted)
        return [selected_labels(method, competence, some) for method, some in cells]

    return beside(theirs, ours)


def speed() -> None:
    weka, five, trees = weka_pool(), sklearn_pool(), tree_pool()
    jobs = [
        ("One OLA prediction", one_prediction, "5 Weka", weka, 5_000, 10_000),
        ("One OLA prediction", one_prediction, "5 scikit-learn, SVC last", five[::-1], 5_000, 10_000),
        ("One OLA prediction", one_prediction, "10 trees", trees, 5_000, 10_000),
        ("One OLA prediction", one_prediction, "5 scikit-learn, SVC first", five, 5_000, 10_000),
        ("One OLA prediction", one_prediction, "4 scikit-learn, forest first", forest_pool(), 5_000, 10_000),
        ("25 pools, OLA and LCA", grid, "5 Weka", weka, 500, 1_000),
        ("25 pools, OLA and LCA", grid, "5 scikit-learn", five, 5_000, 10_000),
    ]
    rows = [
        [title, name, f"{n_validation:,}", f"{n_rows:,}", *measure(pool, n_validation, n_rows)]
        for title, measure, name, pool, n_validation, n_rows in jobs
    ]
    numeric = ["Validation", "Rows", "DESlib s", "clinbridge s", "Speed-up", "Same labels"]
    print_table(["Task", "Pool", *numeric], rows, numeric)


def memory() -> None:
    model = selector(sklearn_pool(), 10_000)
    seconds, _ = timed(lambda: model.predict(NEW))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\nA3-CA, 100,000 rows against 10,000 validation rows: {seconds:.1f} s, peak {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        subprocess.run([deslib_python(), __file__, "speed"], check=True)
        subprocess.run([sys.executable, __file__, "memory"], check=True)
    else:
        warnings.simplefilter("ignore")  # DESlib's deprecations, and the perceptron's convergence.
        with threadpool_limits(1):
            {"speed": speed, "memory": memory}[sys.argv[1]]()
