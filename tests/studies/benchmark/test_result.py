import pytest
from sklearn.metrics import brier_score_loss, matthews_corrcoef

import bridge
from bridge.studies.benchmark import text
from bridge.studies.benchmark.report import write_report


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    options = bridge.RunOptions(tmp_path_factory.mktemp("benchmark"), jobs=1, progress=False)
    return bridge.replicate_benchmark(
        datasets="wpbc,pima", learners="LDA,NB,CART", schemes="3cv,5x2cv", options=options
    )


def test_only_the_papers_schemes_are_set_beside_its_ranks(result):
    assert result.tests["spearman"].isna().tolist() == [True, False]
    assert list(text.rank_table(result).columns[3:5]) == ["3cv", "5x2cv (paper)"]


@pytest.mark.parametrize(
    ("measure", "sign", "score"),
    [
        ("brier", 1, lambda outcome, test: brier_score_loss(outcome, test.scores[:, 1])),
        ("mcc", -1, lambda outcome, test: matthews_corrcoef(outcome, test.labels)),
    ],
)
def test_another_measure_ranks_in_its_direction_and_is_not_compared_with_the_paper(
    result, measure, sign, score
):
    ranked = write_report(result.run, measure)
    expected = [
        score(result.run.datasets[f.dataset].outcome[f.result.test.rows], f.result.test)
        for f in result.run.fits
    ]
    assert ranked.scores[measure].tolist() == pytest.approx(expected)
    ranking = ranked.rankings["3cv"]
    assert ranking.ranks.equals((sign * ranking.table).rank(axis=1))
    assert bridge.stats(result.run.folder).ranks.equals(ranked.ranks)
    assert set(ranked.claims["verdict"]) == {"not tested"} and ranked.tests["spearman"].isna().all()
    page = (result.run.folder / "report.html").read_text()
    assert "(paper)" not in page and f"{ranked.rank_by.heading} over the datasets" in page
    assert ranked.summary["mean_auc"].to_dict() == result.summary["mean_auc"].to_dict()
