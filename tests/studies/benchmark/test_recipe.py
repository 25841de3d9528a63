import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from typer.testing import CliRunner

import bridge
from bridge.cli.app import app
from bridge.data.public.catalogue import PUBLIC
from bridge.errors import InputError
from bridge.learners.catalogue import originals
from bridge.studies.benchmark import recipe as benchmark
from bridge.studies.benchmark import text as benchmark_text
from bridge.studies.benchmark.plan import STUDY, dataset_names

# Asks for more neighbours than the training half of wpbc has rows.
FRAGILE = "py:sklearn.neighbors.KNeighborsClassifier(n_neighbors=120)"


def replicate(folder, **arguments):
    options = bridge.RunOptions(folder, jobs=1, progress=False)
    return bridge.replicate_benchmark(options=options, **{"schemes": "5x2cv", **arguments})


def page(result):
    return (result.run.folder / "report.html").read_text()


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    return replicate(folder, quick=True, schemes=None, learners="LDA,NB,SAEDNN,C50", ports="lda@pima")


def test_ranks_follow_from_the_written_scores(quick):
    scores, ranks = (pd.read_csv(quick.run.folder / name) for name in ("scores.csv", "ranks.csv"))
    assert len(scores) == 4 * 4 * 10 and set(scores["status"]) == {"ok"}
    means = scores.pivot_table(index="dataset", columns="ranked_as", values="auc")
    assert list(ranks.columns) == ["scheme", "learner", "mean_rank", "port"]
    assert ranks.set_index("learner")["mean_rank"].to_dict() == dict(
        means.rank(axis=1, ascending=False).mean()
    )
    pd.testing.assert_frame_equal(bridge.stats(quick.run.folder / "scores.csv").ranks, ranks)


def test_means_and_sds_follow_from_the_written_scores(quick):
    scores, means = (pd.read_csv(quick.run.folder / name) for name in ("scores.csv", "means.csv"))
    assert list(means.columns) == ["dataset", "scheme", "learner", "measure", "mean", "sd", "port"]
    expected = scores.groupby(["dataset", "ranked_as"])["auc"].agg(["mean", "std"])
    means = means.set_index(["dataset", "learner"]).sort_index()
    assert means[["mean", "sd"]].to_numpy() == pytest.approx(expected.to_numpy())
    assert list(means.xs("LDA", level="learner").query("port").index) == ["pima"]
    cell = "{:.3f} ({:.3f})".format(*expected.loc["wpbc", "NB"])
    assert cell in page(quick) and cell in (quick.run.folder / "tables" / "means_5x2cv.tex").read_text()


def test_a_port_stands_in_on_one_dataset_and_is_marked(quick):
    assert set(quick.scores.query("learner == 'LDA-py'")["dataset"]) == {"pima"}
    assert set(quick.scores.query("learner == 'LDA'")["dataset"]) == {"wdbc", "wbc", "wpbc"}
    assert set(quick.ranks.query("port")["learner"]) == {"LDA", "SAEDNN"}
    for name in ("report.html", "pairs.csv", "tables/ranks.tex", "figures/critical_difference_5x2cv.svg"):
        text = (quick.run.folder / name).read_text()
        assert "LDA (port on pima)" in text and "SAEDNN (port)" in text


def test_the_command_resumes_and_prints_the_verdict(quick):
    before = (quick.run.folder / "ranks.csv").read_text()
    line = "replicate benchmark --quick --learners LDA,NB,SAEDNN,C50 --ports LDA@pima --jobs 1 --out"
    done = CliRunner().invoke(app, [*line.split(), str(quick.run.folder)])
    assert done.exit_code == 0 and "all reused" in done.stderr
    for expected in ("LDA (port on pima) ranks first", "(5.89)", "Spearman", "not tested", "report.html"):
        assert expected in done.stdout
    assert bridge.redraw(quick.run.folder).ranks.to_csv(index=False) == before


def test_a_failing_learner_ranks_last_and_the_report_says_so(tmp_path):
    result = replicate(tmp_path, datasets="wdbc,wpbc", learners=[FRAGILE, "py:sklearn.dummy.DummyClassifier"])
    assert result.rankings["5x2cv"].ranks[FRAGILE].to_dict() == {"wdbc": 1, "wpbc": 2}
    assert pd.isna(result.summary["mean_auc"][FRAGILE])
    assert result.means["sd"].isna().tolist() == [False, False, True, False]
    assert f"Ranked last for want of a score: {FRAGILE} on wpbc" in page(result)


@pytest.mark.parametrize(
    ("learner", "said"), [(FRAGILE, "nothing to rank"), (GaussianNB(), "the only learner")]
)
def test_one_learner_on_one_dataset(tmp_path, learner, said):
    result = replicate(tmp_path, datasets=["wpbc"], learners=[learner])
    assert said in page(result) and "nan" not in " ".join(benchmark_text.finding(result))


def test_a_port_everywhere_under_the_sound_protocol(tmp_path):
    result = replicate(tmp_path, datasets="wpbc", learners="LDA,NB", ports="LDA", protocol="sound")
    assert result.labels["LDA"] == "LDA (port)"
    assert result.run.datasets["wpbc"].n_inputs == 32
    assert "Missing inputs are imputed" in page(result) and "(5.89)" in page(result)


def test_a_private_dataset_joins_if_supplied_and_is_named_if_not(tmp_path, monkeypatch):
    (tmp_path / "rsmh").mkdir()
    rows = "".join(f"{20 + at * 7 % 31},{at * 3 % 11 + 4 * (at % 2)},{at % 2}\n" for at in range(60))
    (tmp_path / "rsmh" / "rsmh.csv").write_text("age,glucose,outcome\n" + rows)
    monkeypatch.setenv("CLINBRIDGE_DATA", str(tmp_path))
    monkeypatch.setattr(benchmark, "STUDY", [name for name in STUDY if not PUBLIC[name].url])
    result = replicate(tmp_path / "run", learners="NB")
    assert list(result.run.datasets) == ["wdbc", "wbc", "wpbc", "pima", "rsmh"]
    assert "Not available: seizure" in page(result) and "FOLDER/tabriz/tabriz.csv" in page(result)
    with pytest.raises(InputError, match="tabriz cannot be downloaded"):
        replicate(tmp_path / "run", learners="NB", datasets="pima,tabriz")


def test_an_added_original_is_announced_and_is_no_port(tmp_path, monkeypatch):
    (tmp_path / "originals.json").write_text('{"SAEDNN": "classif.lda"}')
    monkeypatch.setattr(originals, "register_file", lambda: tmp_path / "originals.json")
    result = replicate(tmp_path / "run", datasets="wpbc", learners="SAEDNN")
    assert "used in place of our ports: SAEDNN (classif.lda)" in page(result)
    assert not result.ranks["port"].any()


def test_small_names_eleven_datasets():
    assert len(dataset_names(["small"])) == 11
    assert set(STUDY) - set(dataset_names(["Small", "pima", "seizure"])) == {"tabriz", "rsmh"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"datasets": "iris"}, "no dataset 'iris'"),
        ({"ports": "CF"}, "no verified Python port"),
        ({"ports": "LDA", "learners": "NB"}, "not among the learners"),
        ({"ports": "LDA", "learners": "LDA,LDA-py"}, "cannot stand in"),
        ({"ports": "LDA@ckd"}, "names the dataset 'ckd'"),
    ],
)
def test_bad_input_stops_before_any_fit(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        replicate(tmp_path / "run", quick=True, **arguments)
    assert not (tmp_path / "run").exists()
