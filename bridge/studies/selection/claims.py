"""The selection study's Wilcoxon tests, and its claims tested on our cells and on its own."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from bridge.analysis.ranks.wilcoxon import wilcoxon
from bridge.learners.catalogue.selectors import METHODS
from bridge.prose import listing
from bridge.studies.selection.design import published
from bridge.studies.selection.tables import by_pool

ALPHA = 0.05
RIVALS = ["OLA", "LCA"]
PROPOSED = [method for method in METHODS if method not in RIVALS]
# From a dataset's accuracies by pool and method: whether the claim holds, and the figures that say so.
Check = Callable[[pd.DataFrame], tuple[bool, str]]


def compare(first: pd.Series, second: pd.Series) -> tuple[float, str]:
    """The p-value, by the normal approximation that comes nearest the paper's, and the finding."""
    differences = (first - second).round(9)
    if differences.isna().any():
        return np.nan, "not tested"
    p = wilcoxon(first, second, method="normal").p
    signed_ranks = np.sign(differences) * rankdata(differences.abs().replace(0, np.nan), nan_policy="omit")
    return p, "no difference" if p >= ALPHA else "better" if np.nansum(signed_ranks) > 0 else "worse"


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


def claims(dataset: str, cells: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """What the paper says of this dataset, each with a verdict."""
    ours, rows = by_pool(cells), []
    for claim, check in _checks(dataset):
        verdict, evidence = "not tested", "a fit failed"
        if ours.notna().all(axis=None):
            holds, evidence = check(ours)
            verdict = "reproduced" if holds else "not reproduced"
        rows.append((claim, verdict, evidence, check(by_pool(paper))[0]))
    return pd.DataFrame(rows, columns=["claim", "verdict", "evidence", "holds_in_published_cells"])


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


def _highest_mean(wide: pd.DataFrame) -> tuple[bool, str]:
    ours, theirs = (wide[methods].mean().round(9) for methods in (PROPOSED, RIVALS))
    evidence = f"{ours.idxmax()} {ours.max():.2f}, {theirs.idxmax()} {theirs.max():.2f}"
    return bool(ours.max() > theirs.max()), evidence


def _most_pools(wide: pd.DataFrame) -> tuple[bool, str]:
    ahead = int((wide[PROPOSED].max(axis=1) > wide[RIVALS].max(axis=1) + 1e-9).sum())
    return ahead > len(wide) / 2, f"in {ahead} of {len(wide)} pools"


def _hybrid_is_second(wide: pd.DataFrame) -> tuple[bool, str]:
    same = int(np.isclose(wide[["A2-CR", "A2-CA"]], wide[["A3-CR", "A3-CA"]], rtol=0).all(axis=1).sum())
    return same == len(wide), f"in {same} of {len(wide)} pools"


def _finding(methods: list[str], rival: str, stated: str) -> Check:
    def check(wide: pd.DataFrame) -> tuple[bool, str]:
        found = pd.Series([compare(wide[method], wide[rival])[1] for method in methods])
        counts = ", ".join(f"{finding}: {count}" for finding, count in found.value_counts().items())
        return bool((found == stated).all()), counts

    return check
