import pandas as pd

from bridge.analysis.ranks.ranking import Ranking
from bridge.report.ranks.critical_difference import bars_of
from bridge.report.ranks.text import sentences


def test_bars_and_words_show_the_same_groups():
    # With four learners on ten datasets the critical difference is 1.48.
    ranking = Ranking(pd.DataFrame([[0.9, 0.8, 0.7, 0.6]] * 10, columns=list("ABCD")))
    assert bars_of(ranking) == [(1, 2, 0), (2, 3, 1), (3, 4, 0)]
    assert "puts C and D behind A; it cannot tell B from A" in sentences(ranking)[1]


def test_one_bar_joins_all_if_friedman_finds_nothing():
    ranking = Ranking(pd.DataFrame([[0.9, 0.8, 0.7]] * 2, columns=list("ABC")))
    assert bars_of(ranking) == [(1, 3, 0)]
    assert [text.split(" (")[0] for text in sentences(ranking)] == [
        "No difference between the learners is shown"
    ]
