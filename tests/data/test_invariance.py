"""What must make no difference: a file's name and format, its rows' order, and a row's company."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bridge
from bridge.data.cohort import DataOptions, check, load_for_prediction
from bridge.resampling.schemes import make_splits
from tests.data.samples import load

SEEDS = st.integers(0, 10_000)


def visits(seed, patients=70):
    """Patients who return under an unfamiliar ID, with awkwardly written inputs."""
    generator = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), generator.integers(1, 5, patients))
    rows = len(patient)

    def of_patient(mean, sd):
        return generator.normal(mean, sd, patients)[patient] + generator.normal(0, sd / 20, rows)

    frame = pd.DataFrame(
        {
            "line": np.arange(rows) + 1,
            "key2": patient + 1,
            "age": of_patient(60, 12).round(),
            "grams": of_patient(3000, 500).round(),
            "crp": np.exp(of_patient(1, 0.6)).round(3),
            "bp": [
                f"{high:.0f}/{low:.0f}"
                for high, low in zip(of_patient(140, 15), of_patient(80, 9), strict=True)
            ],
            "icd": generator.choice(["042", "0042", "4280", "V57"], rows),
            "dipstick": generator.choice(["-", "+", "++"], rows, p=[0.8, 0.15, 0.05]),
            "outcome": generator.permutation(np.resize(["no", "yes"], patients))[patient],
        }
    )
    frame.loc[generator.choice(rows, 6), "crp"] = np.nan
    return frame


def saved(frame, folder):
    frame.to_csv(folder / "a.csv", index=False)
    frame.to_csv(folder / "other name.txt", index=False, sep=";", decimal=",")
    frame.to_excel(folder / "b.xlsx", index=False)
    frame.to_parquet(folder / "c.parquet")
    pyreadstat.write_sav(frame, folder / "d.sav")
    return [*sorted(folder.iterdir()), pl.from_pandas(frame)]


@settings(max_examples=8)
@given(SEEDS)
def test_no_format_or_name_changes_the_dataset_or_its_splits(seed):
    frame = visits(seed)
    expected = load(frame).dataset
    tests = [list(split.test) for split in make_splits(expected, ["5x2cv"], seed)]
    with tempfile.TemporaryDirectory() as folder:
        for source in saved(frame, Path(folder)):
            dataset = load(source).dataset
            assert dataset.checksum == expected.checksum
            assert [list(split.test) for split in make_splits(dataset, ["5x2cv"], seed)] == tests


def test_no_format_or_name_changes_a_figure(tmp_path):
    frame = visits(0)
    measures = [
        bridge.compare(
            source,
            "outcome",
            learners="ET,LDA",
            schemes="3cv",
            out=tmp_path / "run" / str(at),
            progress=False,
        ).measures.drop(columns="dataset")
        for at, source in enumerate([frame, *saved(frame, tmp_path)[1:4:2]])
    ]
    for other in measures[1:]:
        pd.testing.assert_frame_equal(other, measures[0], check_exact=True)


@settings(max_examples=25)
@given(SEEDS, st.sampled_from([None, *visits(0).columns]), st.booleans())
def test_no_order_of_the_rows_changes_a_role(seed, by, with_id):
    frame = visits(seed) if with_id or by == "key2" else visits(seed).drop(columns="key2")
    reordered = frame.sample(frac=1, random_state=seed) if by is None else frame.sort_values(by)
    first, second = (check(table, DataOptions("outcome")) for table in (frame, reordered))
    assert (first.columns, first.groups, first.notes) == (second.columns, second.groups, second.notes)
    assert first.groups == 70 if "key2" in frame else first.groups < 0.6 * len(frame)


@settings(max_examples=10)
@given(SEEDS, st.sets(st.sampled_from(["key2", "age", "grams", "crp", "bp"]), min_size=1), st.booleans())
def test_dropping_columns_changes_no_group(seed, dropped, with_id):
    frame = visits(seed) if with_id or "key2" in dropped else visits(seed).drop(columns="key2")
    assert list(load(frame, drop=list(dropped)).dataset.groups) == list(load(frame).dataset.groups)


def as_written(frame):
    """As in Germany: 3.400 is 3,400 g, and 3,400 is 3.4 mg/l."""
    text = frame.assign(grams=frame["grams"].map("{:,.0f}".format).str.replace(",", "."))
    return text.assign(crp=frame["crp"].map("{:.3f}".format).str.replace(".", ","))


@pytest.fixture(scope="module")
def model():
    return bridge.fit(as_written(visits(1)), "outcome", learner="LR", decimal=",", show_check=False)


@settings(max_examples=40)
@given(SEEDS, st.lists(st.integers(0, 69), min_size=1, max_size=12, unique=True))
def test_any_rows_get_the_predictions_that_they_get_in_the_whole_file(model, seed, rows):
    frame = as_written(visits(seed))
    frame.loc[::7, "icd"], frame.loc[::9, "crp"], frame.loc[::11, "age"] = "42", "<0,50", np.nan
    with tempfile.TemporaryDirectory() as folder:
        tables = []
        for part in (frame, frame.iloc[rows]):
            part.to_csv(Path(folder, "new.tsv"), sep="\t", index=False, decimal=",")
            tables.append(bridge.predict(model, Path(folder, "new.tsv")).table)
    np.testing.assert_allclose(tables[1]["p_yes"], tables[0]["p_yes"][rows], rtol=1e-12)


@settings(max_examples=10)
@given(SEEDS)
def test_the_schema_reads_the_training_file_as_training_did(seed):
    frame = as_written(visits(seed))
    cohort = load(frame, decimal=",")
    pd.testing.assert_frame_equal(load_for_prediction(frame, cohort.schema).inputs, cohort.dataset.inputs)
