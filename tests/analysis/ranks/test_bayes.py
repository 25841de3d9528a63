import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bridge
from bridge.analysis.ranks.bayes import signed_rank_posterior
from bridge.errors import InputError
from bridge.report.ranks.text import bayes_sentence

CASES = json.loads(Path(__file__).with_name("baycomp_answers.json").read_text())["cases"]
BASE = np.linspace(0.6, 0.9, 10)
SCORES = pd.DataFrame(
    {"A": BASE, "B": BASE + 0.001, "C": BASE - 0.05, "D": BASE + np.resize([-0.1, 0.1], 10)}
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{len(case['first'])}-{case['rope']}")
def test_it_gives_baycomps_answers(case):
    ours = signed_rank_posterior(case["first"], case["second"], case["rope"])
    assert astuple(ours) == pytest.approx(case["answer"], abs=0.012)


def test_the_unit_does_not_move_a_sum_off_its_boundary():
    first, second = np.array(CASES[-3]["first"]), np.array(CASES[-3]["second"])
    assert signed_rank_posterior(first / 100, second / 100, 0.01) == signed_rank_posterior(first, second, 1)


def test_a_missing_score_is_the_greatest_loss():
    assert signed_rank_posterior([5, 6, 7, np.nan, np.nan], [4, 4, 4, 4, np.nan], 1) == signed_rank_posterior(
        [5, 6, 7, -99, 0], [4, 4, 4, 4, 0], 1
    )


def test_equal_scores_favour_neither_even_with_no_region():
    assert astuple(signed_rank_posterior([0, 0], [0, 0], 0)) == (0.5, 0, 0.5)


@pytest.mark.parametrize(("higher", "side"), [(True, "worse"), (False, "better")])
def test_stats_sets_each_learner_against_the_control(tmp_path, higher, side):
    result = bridge.stats(SCORES, control="A", bayes=True, higher_is_better=higher, out=tmp_path)
    table = pd.read_csv(tmp_path / "bayes.csv").set_index("learner")
    assert table["p_equivalent"]["B"] == 1 and table[f"p_{side}"]["C"] > 0.99
    assert set(table["rope"]) == {0.01} and set(table["control"]) == {"A"}
    said = bayes_sentence(result.rankings["all"])
    assert f"C practically {side}" in said and "B practically equivalent" in said and "1 other" in said
    assert bridge.stats(SCORES, out=tmp_path).bayes.empty and not (tmp_path / "bayes.csv").exists()


def test_a_wider_region_holds_more():
    table = bridge.stats(SCORES, control="A", rope=0.2).bayes
    assert table["p_equivalent"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("arguments", [{"bayes": True}, {"rope": -1}, {"rope": np.nan}, {"rope": np.inf}])
def test_a_region_that_cannot_be_meant_is_refused(arguments):
    with pytest.raises(InputError, match="--rope"):
        bridge.stats(100 * SCORES, **arguments)
