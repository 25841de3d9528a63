"""The selection study's datasets, learners, pools and published figures."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from bridge.learners.catalogue.lookup import resolve
from bridge.learners.learner import Learner, ProtocolName

# The paper's names for its learners, and the catalogue's.
BASES = {"SMO": "SMO", "MLP": "Weka-MLP", "NB": "Weka-NB", "J48": "J48", "IBk": "k-NN"}
FOLDS = 10

_RBF = '-K "weka.classifiers.functions.supportVector.RBFKernel -G {}"'.format
_POLY = '-K "weka.classifiers.functions.supportVector.PolyKernel -E {}"'.format
# The paper's Table 2, in the order of BASES, and then IBk's distance.
_OPTIONS = {
    "cleveland": (f"-C 1 {_RBF(0.08)}", "-L 1.0 -M 0.6 -H 7", "-D", "-C 0.1", "-K 6", "Euclidean"),
    "wdbc": (f"-C 5 {_RBF(0.08)}", "-L 0.8 -M 0.8 -H 17", "", "-R -N 4", "-K 8", "Euclidean"),
    "dermatology": (f"-C 3.5 {_POLY(1)}", "-L 0.2 -M 0.1 -H 20", "", "-R -N 3", "-K 3", "Euclidean"),
    "retinopathy": (f"-C 1 {_POLY(1)}", "-L 0.3 -M 0.2 -H 10", "-D", "-C 0.15", "-K 7", "Manhattan"),
    "wbc": (f"-C 1 {_RBF(0.5)}", "-L 0.1 -M 0.1 -H 5", "-K", "-C 0.1", "-K 5", "Manhattan"),
    "mammographic": (f"-C 10 {_POLY(2)}", "-L 0.5 -M 0.4 -H 3", "-D", "-R -N 3", "-K 9", "Manhattan"),
}
DATASETS = tuple(_OPTIONS)
QUICK = ("wdbc", "wbc")


def learner_id(base: str, dataset: str) -> str:
    """Options differ by dataset, and a run describes each id once."""
    return f"{BASES[base]}@{dataset}"


def base_learners(dataset: str, protocol: ProtocolName) -> list[Learner]:
    """The five learners with the paper's options, to which ``sound`` adds what it does in the catalogue."""
    *given, distance = _OPTIONS[dataset]
    options, sound = dict(zip(BASES, given, strict=True)), protocol == "sound"
    metric = f"weka.core.{distance}Distance{' -D' if sound else ''}"
    options["IBk"] += f' -A "weka.core.neighboursearch.LinearNNSearch -A \\"{metric}\\""'
    options["MLP"] += " -N 500"
    if sound:
        options["SMO"] += " -M"
    else:
        # Table 2 sets no seeds, which leaves Weka's own. J48 takes one only with -R.
        options["SMO"] += " -W 1"
        options["MLP"] += " -S 0"
        if "-R" in options["J48"]:
            options["J48"] += " -Q 1"
    return [
        replace(resolve(BASES[base]), id=learner_id(base, dataset), options=options[base]) for base in BASES
    ]


def published(name: str) -> pd.DataFrame:
    """``accuracy`` (Tables A1 to A6), ``pool_tests`` (Table 5) or ``method_tests`` (section 3.5)."""
    return pd.read_csv(Path(__file__).with_name("published") / f"{name}.csv")


@cache
def pools() -> dict[int, str]:
    """The 25 pools' names by their numbers in the paper. A name lists the learners in order."""
    cells = published("accuracy")
    return dict(zip(cells["pool_id"].tolist(), cells["pool"], strict=True))


def places(pool: str) -> list[int]:
    """The positions in ``BASES`` of a pool's learners."""
    return [list(BASES).index(base) for base in pool.split("-")]
