import numpy as np
import pandas as pd
import pytest

from bridge.analysis.ranks.ranking import Ranking
from bridge.studies.benchmark.paper import published_ranks
from bridge.studies.benchmark.plan import STUDY
from bridge.studies.benchmark.reach import reach_table

PAPER = 1 - published_ranks()["10cv"] / 50


def reach(table):
    return reach_table({"10cv": Ranking(table)}, ["FPA"]).set_index("learner")


def test_last_on_eleven_datasets_cannot_become_fifth_on_fourteen():
    table = reach(pd.DataFrame([{**PAPER, "CF": 0.1}] * 11, STUDY[:11]))
    figures = table.loc["CF", ["best", "worst", "needed"]].tolist()
    assert figures == pytest.approx([(11 * 25 + 3) / 14, 25, (73 - 11 * 25) / 3], abs=1e-4)
    assert not table["reachable"]["CF"] and table["reachable"]["XGB"]
    assert list(table.query("port").index) == ["FPA"]


@pytest.mark.parametrize("seed", range(5))
def test_the_bounds_hold_the_whole_tables_rank_whatever_is_withheld(seed):
    rng = np.random.default_rng(seed)
    whole = pd.DataFrame(rng.random((14, 25)).round(1), STUDY, PAPER.index)
    part = whole.iloc[: 14 - seed, seed:]
    table = reach(part.mask(rng.random(part.shape) < 0.02 * seed))
    true = Ranking(whole).mean_ranks[table.index]
    assert (table["best"] <= true + 1e-9).all() and (true <= table["worst"] + 1e-9).all()
    assert np.allclose(table["best"], table["worst"]) == (seed == 0)
