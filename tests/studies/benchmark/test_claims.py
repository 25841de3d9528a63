import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bridge.analysis.ranks.ranking import Ranking
from bridge.studies.benchmark.claims import judge_claims, published_ranks, spearman

PAPER = 1 - published_ranks().mean(axis=1) / 50


def judged(aucs, schemes=("10ho", "5x2cv"), n_datasets=14):
    rankings = {scheme: Ranking(pd.DataFrame([aucs] * n_datasets)) for scheme in schemes}
    return judge_claims(rankings, {name: name for name in aucs.index})


def reproduced(claims):
    return list(np.flatnonzero(claims["verdict"] == "reproduced"))


def test_the_rules_on_the_papers_own_ranks():
    claims = judged(PAPER)
    unchecked = "cannot be checked"
    assert list(claims["published_verdict"]) == [
        "holds",
        "fails",
        "holds",
        unchecked,
        "holds",
        unchecked,
        "holds",
    ]
    assert claims["published_found"][1] == "GLM 5.43, LDA 5.63, RF 5.89, FPA 6.20"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [0, 2, 4, 6]),
        ({"FPA": 0.8}, [0, 1, 2, 4, 6]),
        ({"LDA": PAPER["CF"]}, [2, 4, 6]),
        ({"MLP": 0.7}, [0, 4, 6]),
        ({"RIP": 0.7}, [0, 2, 6]),
        ({"CF": 0.99, **dict.fromkeys(["RF", "FPA", "RoF", "DL", "GBM"], 0.95)}, [0, 2, 3, 4, 6]),
        ({"LR": 0.99}, [0, 2, 4, 6]),
    ],
)
def test_each_rule_follows_the_scores(changes, expected):
    assert reproduced(judged(pd.Series({**PAPER, **changes}))) == expected


def test_the_nemenyi_claim_needs_only_its_six_and_differs_by_scheme():
    six = pd.Series({"FPA": 0.9, "CF": 0.9, "GLM": 0.9, "LDA": 0.9, "DL": 0.8, "PART": 0.7})
    assert reproduced(judged(six, ["10cv"])) == [5]
    assert judged(six, ["10ho"])["verdict"][5] == "not reproduced"
    assert set(judged(six, ["10cv"], n_datasets=1)["verdict"]) == {"not tested"}


def test_a_learner_that_never_ran_reproduces_nothing_by_coming_last():
    assert judged(PAPER.mask(PAPER.index == "SAEDNN"))["verdict"][2] == "not tested"


def test_spearman_is_scipys_over_the_shared_learners():
    ranks = published_ranks()
    expected = stats.spearmanr(ranks["10cv"][3:], ranks["5x2cv"][3:]).statistic
    assert spearman(ranks["10cv"][3:].sort_values(), ranks["5x2cv"]) == pytest.approx(expected)
