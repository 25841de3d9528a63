import io
import os
import shlex
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from typer.testing import CliRunner

from bridge import InputError, RunOptions, redraw, replicate_selection
from bridge.cli.app import app
from bridge.data.public import catalogue as public
from bridge.engines import client
from bridge.engines.java import classpath
from bridge.experiment.run import Result
from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.encoding import table_of
from bridge.studies.selection import claims as selection_claims
from bridge.studies.selection import tables as selection_tables
from bridge.studies.selection.design import DATASETS, base_learners, places, pools, published
from bridge.studies.selection.figures import draw_best_pools
from bridge.studies.selection.outcomes import replay
from bridge.studies.selection.recipe import write_report
from bridge.studies.selection.regions import min_max_scaled, pack_regions, unpack_regions
from bridge.studies.selection.splits import halved_splits
from tests.learners.selection import plain
from tests.ports.tables import write_arff


def run_wbc(folder, **settings):
    return replicate_selection(datasets="wbc", options=RunOptions(folder, jobs=1, progress=False), **settings)


@pytest.fixture(scope="module")
def wbc(tmp_path_factory):
    return run_wbc(tmp_path_factory.mktemp("selection"))


def paper(dataset):
    return published("accuracy").query("dataset == @dataset")


def test_selection_csv_is_laid_out_like_the_published_table_and_lies_near_it(wbc):
    ours, theirs = pd.read_csv(wbc.run.folder / "selection.csv"), paper("wbc").reset_index(drop=True)
    assert list(ours) == list(theirs)
    pd.testing.assert_frame_equal(ours.iloc[:, :4], theirs.iloc[:, :4])
    gaps = (ours["accuracy"] - theirs["accuracy"]).groupby(ours["method"]).mean().abs()
    assert gaps.mean() < 1.0
    assert gaps.max() < 2.5
    assert len(wbc.run.fits) == 50


@pytest.mark.parametrize("learner", base_learners("wbc", "paper"), ids=lambda learner: learner.id)
def test_a_learner_predicts_as_in_the_cross_validation_of_wekas_command_line(
    wbc, toolchain, tmp_path, learner
):
    dataset = min_max_scaled(public.load_public("wbc", protocol="paper", r_library=toolchain.r_library))
    inputs = dataset.inputs.set_axis(list("abcdefghi"), axis="columns")
    rows = write_arff(tmp_path / "wbc.arff", inputs.assign(y=pd.Categorical(dataset.outcome)))
    java = [toolchain.java, "-Dweka.packageManager.offline=true", f"-Duser.home={tmp_path}"]
    java += ["-cp", os.pathsep.join(classpath(toolchain))]
    output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
    command = [*java, learner.implementation, "-t", rows, "-classifications", output]
    done = subprocess.run(
        [*command, *shlex.split(learner.options)], env=toolchain.environment(), capture_output=True, text=True
    )
    printed = done.stdout[done.stdout.index("inst#") :].replace("*", "")
    theirs = pd.read_csv(io.StringIO(printed), header=None, skiprows=1).iloc[:, -2:]
    ours = [fit.result.test.scores for fit in wbc.run.fits if fit.learner == learner.id]
    np.testing.assert_allclose(np.concatenate(ours), theirs, atol=1e-9)


@pytest.mark.parametrize("pool_id", [3, 21])
def test_cells_match_a_plain_reading_of_the_stored_predictions(wbc, toolchain, pool_id):
    dataset = public.load_public("wbc", protocol="paper", r_library=toolchain.r_library)
    scaled = (dataset.inputs - dataset.inputs.min()) / (dataset.inputs.max() - dataset.inputs.min())
    points, pool = scaled.fillna(scaled.mean()).to_numpy(), places(pools()[pool_id])
    hits = {method: [[] for _ in range(10)] for method in ("A2-CR", "OLA", "LCA")}
    for fold, packed in enumerate(wbc.run.manifest["settings"]["regions"]["wbc"]):
        tests = [fit.result.test for fit in wbc.run.fits if fit.split.number == fold]
        rows, labels = tests[0].rows, np.array([test.labels for test in tests]).T
        truth, scores = dataset.outcome[rows], np.stack([test.scores for test in tests], axis=1)
        for tested, other, _ in unpack_regions(packed, len(rows)):
            assert np.abs(np.bincount(truth[tested]) - np.bincount(truth[other])).max() <= 1
            validation = [each[other].tolist() for each in (truth, labels, scores)]
            for row in tested:
                near = plain.region(points[rows[row]], points[rows[other]], "adaptive", None)
                for method, found in hits.items():
                    chosen = plain.choose(method, pool, near, labels[row], validation, None)
                    found[fold].append(100 * (labels[row, chosen] == truth[row]))
    cells = wbc.selection.set_index(["pool_id", "method"]).loc[pool_id]
    for method, found in hits.items():
        assert len(np.concatenate(found)) == 699
        assert cells.loc[method, "accuracy"] == pytest.approx(np.concatenate(found).mean())
        assert cells.loc[method, "sd"] == pytest.approx(np.std([np.mean(fold) for fold in found], ddof=1))


def test_the_oracle_bounds_every_method_and_the_cases_add_up(wbc):
    oracle = wbc.baselines.query("method == 'oracle'").set_index("pool_id")["accuracy"]
    assert (wbc.selection.groupby("pool_id")["accuracy"].max() <= oracle).all()
    np.testing.assert_allclose(wbc.cases[["case_1", "case_2", "case_3"]].sum(axis=1), 100)


def test_a_stored_run_is_drawn_again_the_same(wbc):
    files = [wbc.run.folder / name for name in ("report.html", "selection.csv")]
    before = [file.read_text(encoding="utf-8") for file in files]
    redraw(wbc.run.folder)
    assert [file.read_text(encoding="utf-8") for file in files] == before
    assert "Does selection beat the best single learner?" in before[0]


def test_a_failed_fit_leaves_its_pools_without_a_score(wbc, tmp_path):
    fits = [replace(wbc.run.fits[0], result=Result("failed", "out of memory")), *wbc.run.fits[1:]]
    folder = shutil.copytree(wbc.run.folder, tmp_path / "run")
    result = write_report(replace(wbc.run, folder=folder, fits=fits))
    lost = result.selection["pool"].str.contains("SMO")
    assert result.selection["accuracy"].isna().equals(lost)
    assert result.selection[~lost].equals(wbc.selection[~lost])
    assert result.means["accuracy"].isna().all()
    assert set(result.claims["verdict"]) == {"not tested"}
    assert "This run cannot say" in (folder / "report.html").read_text(encoding="utf-8")


def test_the_command_adds_repeats_to_a_run_and_names_a_missing_dataset(wbc, tmp_path, monkeypatch):
    monkeypatch.delenv("CLINBRIDGE_DATA", raising=False)
    monkeypatch.setattr("bridge.studies.selection.recipe.DATASETS", ("wbc", "cleveland"))
    monkeypatch.setitem(
        public.PUBLIC, "cleveland", replace(public.PUBLIC["cleveland"], url="", file="absent")
    )
    folder = shutil.copytree(wbc.run.folder, tmp_path / "run")
    arguments = ["--repeats", "2", "--jobs", "1", "--out", str(folder)]
    done = CliRunner().invoke(app, ["replicate", "selection", *arguments])
    assert done.exit_code == 0
    assert "100 fits, 50 reused." in done.stderr
    assert "Not run: cleveland" in done.stdout
    assert "Not run, for want of data: cleveland" in (folder / "report.html").read_text(encoding="utf-8")
    first, second = (
        table["accuracy"] for _, table in pd.read_csv(folder / "selection_repeats.csv").groupby("repeat")
    )
    np.testing.assert_allclose(first, wbc.repeats["accuracy"])
    assert first.tolist() != second.tolist()


def test_sound_keeps_patients_together_and_caps_regions(tmp_path):
    result = run_wbc(tmp_path, protocol="sound")
    groups, packed = result.run.datasets["wbc"].groups, result.run.manifest["settings"]["regions"]["wbc"]
    assert not result.run.failures
    for fit in result.run.fits[::5]:
        held = groups[fit.split.test]
        assert not set(held) & set(groups[fit.split.train])
        for tested, other, regions in unpack_regions(packed[fit.split.number], len(held)):
            assert not set(held[tested]) & set(held[other])
            assert regions.sizes.max() == 7
    assert (result.gains["low"] < result.gains["high"]).all()


def test_sound_scales_distances_by_the_training_rows(toolchain):
    dataset = public.load_public("wdbc", protocol="sound", r_library=toolchain.r_library)
    halved, values = halved_splits(dataset, "sound", 1, 1)[0], dataset.inputs.to_numpy()
    points = values[halved.split.test] / values[halved.split.train].std(axis=0)
    for tested, other, regions in unpack_regions(pack_regions(dataset, halved, "sound", 7), len(points)):
        expected = [sorted(plain.region(point, points[other], "adaptive", 7)) for point in points[tested]]
        assert regions.members.tolist() == np.concatenate(expected).tolist()


@pytest.mark.parametrize("protocol", ["paper", "sound"])
def test_weka_takes_every_datasets_options(toolchain, protocol):
    table = table_of(public.load_public("wbc", protocol=protocol, r_library=toolchain.r_library), protocol)
    few = table.take(np.arange(40))
    for learner in (learner for name in DATASETS for learner in base_learners(name, protocol)):
        labels = client.fit(learner.spec(protocol), few, 1).predict(few.inputs).labels
        assert np.mean(labels == few.outcome) > 0.7, learner.id


def test_the_published_cells_give_the_papers_tables_3_and_4():
    means = selection_tables.method_means(paper("retinopathy")).set_index("method").loc[list(METHODS)]
    assert means["accuracy"].tolist() == pytest.approx(
        [66.94, 68.57, 66.92, 68.5, 67.08, 68.8, 68.15, 65.21], abs=0.01
    )
    best = [selection_tables.best_cell(paper(name)).iloc[0] for name in DATASETS]
    assert [row["accuracy"] for row in best] == [85.48, 98.24, 99.18, 72.11, 97.71, 82.73]
    assert best[0]["pools"] == "SMO-IBk-NB"


def test_figure_3_shows_the_five_pools_that_the_paper_names():
    cells, figure = paper("dermatology"), Figure()
    draw_best_pools(figure, cells.assign(accuracy=cells["accuracy"] - 1), cells)
    named = ["MLP-NB", "SMO-MLP-NB", "J48-NB-IBk", "MLP-NB-IBk", "SMO-IBk-NB-MLP"]
    assert {axes.get_title() for axes in figure.axes} == set(named)
    for axes in figure.axes:
        assert [max(line.get_xdata()) for line in axes.lines] == pytest.approx([99.18, 98.18])


def test_method_tests_match_scipy_and_tell_better_from_worse():
    wide = selection_tables.by_pool(paper("retinopathy"))
    tests = selection_claims.method_tests(paper("retinopathy")).set_index(["method", "against"])
    for (method, rival), p in tests["p"].items():
        assert p == pytest.approx(
            stats.wilcoxon((wide[method] - wide[rival]).round(2), method="approx").pvalue
        )
    assert tests.loc[[("A3-CA", "OLA"), ("A1-CR", "OLA")], "finding"].tolist() == ["better", "worse"]


def test_claims_follow_the_cells_and_the_other_seeds():
    cells = paper("wdbc")
    strong_rivals = cells.assign(accuracy=cells["accuracy"] + 2 * cells["method"].isin(["OLA", "LCA"]))

    def verdicts(here, *others):
        drawn = np.repeat([selection_tables.by_pool(each)[list(METHODS)] for each in others], 200, axis=0)
        return set(selection_claims.claims("wdbc", here, cells, drawn)["verdict"])

    assert verdicts(cells, cells) == {"reproduced"}
    assert verdicts(strong_rivals, strong_rivals) == {"not reproduced"}
    assert verdicts(strong_rivals, cells, strong_rivals) == {"undecided"}
    assert verdicts(cells, cells, strong_rivals) == {"undecided"}


def test_other_seeds_lie_about_the_runs_accuracies_as_its_folds_do(wbc):
    drawn = selection_tables.other_seeds(replay(wbc.run, "wbc")).reshape(-1, len(wbc.selection))
    assert drawn.mean(axis=0) == pytest.approx(wbc.selection["accuracy"].to_numpy(), abs=0.1)
    # The variance of a mean of ten from an urn of ten, by their sample SD.
    expected = wbc.selection["sd"].to_numpy() * np.sqrt(0.9 / 10 * 20 / 11)
    assert drawn.std(axis=0) == pytest.approx(expected, rel=0.1)


def test_an_interval_is_scipys_and_copies_of_a_patient_do_not_narrow_it():
    values = np.random.default_rng(1).normal(size=30)
    expected = (values.mean(), *stats.ttest_1samp(values, 0).confidence_interval(1 - 0.05 / 8))
    assert selection_tables.mean_interval(values, None) == pytest.approx(expected)
    assert selection_tables.mean_interval(values.repeat(3), np.arange(30).repeat(3)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    "settings", [{"datasets": "pima"}, {"datasets": ""}, {"repeats": 0}, {"protocol": "x"}]
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, settings):
    with pytest.raises(InputError):
        replicate_selection(options=RunOptions(tmp_path / "run"), **settings)
    assert not (tmp_path / "run").exists()
