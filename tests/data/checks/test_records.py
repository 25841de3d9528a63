import numpy as np
import pandas as pd
import pytest

from bridge.data.cohort import load_for_prediction
from bridge.errors import InputError
from tests.data.samples import load, patients

FLAT = patients().assign(lactate=np.random.default_rng(0).lognormal(0, 0.4, 60).round(1))
KEYED = FLAT.assign(record_id=np.arange(60) + 1)


def spread(*forms, event="redcap_repeat_instrument"):
    rows = pd.concat(
        KEYED[["record_id", *form]].assign(**{event: f"form{at}"}) for at, form in enumerate(forms)
    )
    return rows.sort_values("record_id", kind="stable").reset_index(drop=True)


@pytest.mark.parametrize("event", ["redcap_repeat_instrument", "redcap_event_name", "form"])
def test_a_records_rows_are_joined_for_training_and_for_prediction(event):
    export = spread(FLAT.columns[:3], ["lactate"], ["outcome"], event=event)
    cohort, flat = load(export, drop=[event]), load(FLAT).dataset
    assert cohort.dataset.checksum == flat.checksum
    new = load_for_prediction(export, cohort.schema).inputs
    pd.testing.assert_frame_equal(new, flat.inputs.iloc[np.repeat(np.arange(60), 3)].reset_index(drop=True))


def test_several_values_in_a_record_are_asked_about():
    export = spread(FLAT.columns[:4], ["lactate"], ["lactate"])
    schema = load(export).schema
    export.loc[1, "lactate"] += 1
    for read in (load, lambda frame: load_for_prediction(frame, schema)):
        with pytest.raises(InputError, match=r"'lactate'.*one row for each record"):
            read(export)


def test_visits_with_no_outcome_lend_nothing():
    visits = pd.concat(
        [KEYED.assign(lactate=KEYED["lactate"].mask(KEYED.index % 4 == 0)), KEYED.assign(outcome=None)]
    )
    assert load(visits).dataset.inputs["lactate"].isna().sum() == 15


def test_an_input_that_is_measured_again_with_the_outcome_is_asked_about():
    export = spread(FLAT.columns.drop("outcome"), ["lactate", "outcome"], event="redcap_event_name")
    export.loc[1::2, "lactate"] += 1
    with pytest.raises(InputError, match=r"several values of 'lactate'.*--keep lactate"):
        load(export)
    assert list(load(export, keep=["lactate"]).dataset.inputs["lactate"]) == list(FLAT["lactate"] + 1)


def test_a_forms_status_is_no_input():
    export = spread(FLAT.columns).assign(death_complete=np.where(FLAT["outcome"] == "yes", 2, np.nan))
    assert "death_complete" not in load(export).dataset.inputs
