"""The selection study's Wilcoxon tests, and its claims tested on our cells and on its own."""

from collections.abc import Callable, Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bridge.analysis.ranks.rank_tests import two_sided
from bridge.analysis.ranks.verdicts import Verdict, weigh
from bridge.analysis.ranks.wilcoxon import signed_rank_z
from bridge.arrays import Bools, Floats
from bridge.learners.catalogue.selectors import METHODS
from bridge.prose import listing
from bridge.studies.selection.design import published
from bridge.studies.selection.tables import by_pool

ALPHA = 0.05
RIVALS = ["OLA", "LCA"]
PROPOSED = [method for method in METHODS if method not in RIVALS]
# From a dataset's accuracies with shape (draws, pools, METHODS): which parts of the claim hold in each draw,
# and the figures that say so of the first.
Check = Callable[[Floats], tuple[Bools, str]]


def compare(first: pd.Series, second: pd.Series) -> tuple[float, str]:
    """The p-value, by the normal approximation that comes nearest the paper's, and the finding."""
    differences = (first - second).to_numpy()
    if np.isnan(differences).any():
        return np.nan, "not tested"
    z = signed_rank_z(differences.round(9))
    return float(two_sided(z)), str(_findings(z))


def _findings(z: Floats) -> NDArray[np.str_]:
    return np.where(two_sided(z) >= ALPHA, "no difference", np.where(z > 0, "better", "worse"))


def method_tests(cells: pd.DataFrame) -> pd.DataFrame:
    """Each proposed method against OLA and LCA, over one dataset's 25 pools."""
    wide = by_pool(cells)
    rows = [(method, rival, *compare(wide[method], wide[rival])) for rival in RIVALS for method in PROPOSED]
    return pd.DataFrame(rows, columns=["method", "against", "p", "finding"])


def pool_tests(dataset: str, cells: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Table 5: the paper's chosen pool against each other over the eight methods, and our best pool too."""
    printed = published("pool_tests").query("dataset == @dataset").drop(columns="dataset").iloc[0]
    ours, chosen = by_pool(cells), int(printed["pool_id"])
    rows = {
        "printed": printed.to_dict() | {"better": ""},
        "published cells": _pool_test(by_pool(paper), chosen),
    }
    if ours.notna().all(axis=None):
        rows["this run"] = _pool_test(ours, chosen)
        # Pools are numbered from small to large, so the smaller wins a tie.
        rows["this run's best pool"] = _pool_test(ours, ours.index[int(ours.mean(axis=1).round(9).argmax())])
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("source").reset_index()


def claims(dataset: str, cells: pd.DataFrame, paper: pd.DataFrame, drawn: Floats) -> pd.DataFrame:
    """What the paper says of this dataset, each with a verdict. ``drawn`` is from ``other_seeds``."""
    ours, theirs = (by_pool(table)[list(METHODS)].to_numpy()[None] for table in (cells, paper))
    rows = []
    for claim, check in _checks(dataset):
        verdict, evidence = Verdict(), "a fit failed"
        if not np.isnan(ours).any():
            here, evidence = check(ours)
            verdict = weigh(here[0], check(drawn)[0])
        published_cells = {"holds_in_published_cells": bool(check(theirs)[0].all())}
        rows.append({"claim": claim, **asdict(verdict), "evidence": evidence, **published_cells})
    return pd.DataFrame(rows)


def _pool_test(wide: pd.DataFrame, chosen: int) -> dict[str, object]:
    others = {pool: compare(wide.T[chosen], wide.T[pool]) for pool in wide.index.drop([chosen])}
    tests = pd.DataFrame.from_dict(others, orient="index", columns=["p", "finding"])
    significant = tests.loc[tests["p"] < ALPHA, "p"]
    return {
        "pool_id": chosen,
        "p_low": significant.min(),
        "p_high": significant.max(),
        "alike": " ".join(map(str, tests.index[tests["finding"] == "no difference"])),
        "better": " ".join(map(str, tests.index[tests["finding"] == "worse"])),
    }


def _checks(dataset: str) -> Iterator[tuple[str, Check]]:
    yield "A proposed method has the highest mean accuracy", _highest_mean
    if dataset in ("cleveland", "wdbc", "dermatology"):
        yield "In most pools a proposed method exceeds both OLA and LCA", _most_pools
    if dataset == "dermatology":
        yield "A2 and A3 give the same accuracies", _hybrid_is_second
    stated = published("method_tests").query("dataset == @dataset")
    for (rival, finding), tests in stated.groupby(["against", "finding"]):
        methods = tests["method"].tolist()
        subject = "All six proposed methods" if methods == PROPOSED else listing(methods)
        relation = "significantly better than" if finding == "better" else "not significantly different from"
        verb = "is" if len(methods) == 1 else "are"
        yield f"{subject} {verb} {relation} {rival}", _finding(methods, str(rival), str(finding))


def _of(accuracy: Floats, methods: list[str]) -> Floats:
    return accuracy[..., [METHODS.index(method) for method in methods]]


def _highest_mean(accuracy: Floats) -> tuple[Bools, str]:
    ours, theirs = (_of(accuracy, methods).mean(axis=1).round(9) for methods in (PROPOSED, RIVALS))
    evidence = ", ".join(
        f"{methods[means[0].argmax()]} {means[0].max():.2f}"
        for methods, means in ((PROPOSED, ours), (RIVALS, theirs))
    )
    return (ours.max(axis=1) > theirs.max(axis=1))[:, None], evidence


def _most_pools(accuracy: Floats) -> tuple[Bools, str]:
    ahead = _of(accuracy, PROPOSED).max(axis=2) > _of(accuracy, RIVALS).max(axis=2) + 1e-9
    return ahead.mean(axis=1, keepdims=True) > 0.5, f"in {ahead[0].sum()} of {len(ahead[0])} pools"


def _hybrid_is_second(accuracy: Floats) -> tuple[Bools, str]:
    second, hybrid = _of(accuracy, ["A2-CR", "A2-CA"]), _of(accuracy, ["A3-CR", "A3-CA"])
    same = np.asarray(np.isclose(second, hybrid, rtol=0).all(axis=2))
    return np.asarray(same.all(axis=1, keepdims=True)), f"in {same[0].sum()} of {len(same[0])} pools"


def _finding(methods: list[str], rival: str, stated: str) -> Check:
    def check(accuracy: Floats) -> tuple[Bools, str]:
        differences = (_of(accuracy, methods) - _of(accuracy, [rival])).round(9)
        found = _findings(signed_rank_z(differences.swapaxes(1, 2)))
        counts = pd.Series(found[0]).value_counts()
        return found == stated, ", ".join(f"{finding}: {count}" for finding, count in counts.items())

    return check
