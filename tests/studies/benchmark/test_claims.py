import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.claim_verdicts import simulate
from bridge.analysis.ranks.ranking import Ranking
from bridge.studies.benchmark import claims as rules
from bridge.studies.benchmark.claims import WINNERS, judge_claims
from bridge.studies.benchmark.completion import completed
from bridge.studies.benchmark.evidence import LEARNERS, Evidence
from bridge.studies.benchmark.paper import published_ranks, spearman
from bridge.studies.benchmark.plan import STUDY

PAPER = 1 - published_ranks().mean(axis=1) / 50


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(rules, "DRAWS", 300)


def judged(aucs, schemes=("10ho", "5x2cv"), n_datasets=14):
    rankings = {scheme: Ranking(pd.DataFrame([aucs] * n_datasets, STUDY[:n_datasets])) for scheme in schemes}
    return judge_claims(rankings, {}, {})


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


def test_a_near_miss_is_undecided_on_four_datasets_and_a_wide_one_is_not_reproduced():
    second, last = pd.Series({**PAPER, "GLM": 0.99}), pd.Series({**PAPER, "CF": 0.5})
    assert judged(second, n_datasets=4)["verdict"][0] == "undecided"
    assert judged(second)["verdict"][0] == judged(last, n_datasets=4)["verdict"][0] == "not reproduced"
    probabilities = [judged(PAPER, n_datasets=n)["probability"][0] for n in (1, 4, 14)]
    assert probabilities[0] < probabilities[1] < probabilities[2] == 1


def test_a_lead_within_the_noise_of_the_splits_is_undecided():
    rng, aucs = np.random.default_rng(1), pd.Series({**PAPER, "GLM": PAPER["CF"] + 1e-5})
    noise = rng.normal(0, 0.002, (len(STUDY), 10, len(aucs)))
    noise -= noise.mean(axis=1, keepdims=True)
    splits = {
        (name, "10cv"): pd.DataFrame(each, columns=aucs.index) + aucs
        for name, each in zip(STUDY, noise, strict=True)
    }
    best = judge_claims({"10cv": Ranking(pd.DataFrame([aucs] * 14, STUDY))}, splits, {}).iloc[0]
    assert best["verdict"] == "undecided" and 0.3 < best["probability"] < 0.7


def test_other_learners_datasets_and_schemes_sway_nothing():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.random((6, 26)), ["mine", *STUDY[:4], "dermatology"], ["Ours", *LEARNERS])
    wider = {"3cv": Ranking(1 - table), "10cv": Ranking(table)}
    pd.testing.assert_frame_equal(
        judge_claims(wider, {}, {}), judge_claims({"10cv": Ranking(table.iloc[1:5, 1:])}, {}, {})
    )


def test_draws_are_judged_as_a_ranking_is():
    rng = np.random.default_rng(1)
    scores = (rng.random((5, 2, 25)) + np.linspace(0, 1, 25)).round(1)
    scores[0, 0, LEARNERS == "CF"] = np.nan
    drawn = completed(scores, {}, 14, 20, rng)
    assert np.array_equal(drawn[7, :5], scores, equal_nan=True)
    evidence, six = Evidence.of(drawn, ["10cv", "10ho"]), np.isin(LEARNERS, WINNERS)
    assert evidence.behind(six).any()
    for at, draw in enumerate(drawn):
        first, second = (Ranking(pd.DataFrame(draw[:, scheme], columns=LEARNERS)) for scheme in (0, 1))
        assert evidence.mean_ranks[at, 0] == pytest.approx(first.mean_ranks[LEARNERS].to_numpy())
        assert evidence.correlations[at, 0] == pytest.approx(spearman(first.mean_ranks, second.mean_ranks))
        assert set(LEARNERS[six][evidence.behind(six)[at, 0]]) == set(first.among(list(WINNERS)).behind)


@pytest.mark.parametrize(("world", "n_shown"), [("varied", 4), ("two-kinds", 4), ("heavy-tailed", 12)])
def test_a_true_claim_is_seldom_refuted_and_a_false_one_mostly(world, n_shown):
    rates = simulate(world, n_shown, trials=15, draws=300).mean()
    assert rates["true_refuted"] <= 0.05 < rates["true_fails_here"]
    assert rates["false_refuted"] > 0.5
