import numpy as np
import pandas as pd
import pytest

from bridge.errors import InputError
from bridge.models.foreign.opening import open_model

TABLE = pd.DataFrame({"age": [50, 60, 70]}, index=[4, 5, 6])


@pytest.fixture
def opened(tmp_path):
    def write(text):
        (tmp_path / "scored.csv").write_text(text, encoding="utf-8")
        return open_model(tmp_path / "scored.csv")

    return write


@pytest.mark.parametrize("blank", ["", ".", "NA"])
def test_a_blank_line_shifts_no_row(opened, blank):
    model = opened(f"\ufeffp\n0.1234567890123456\n{blank}\n0.9\n")
    prediction = model.predict(TABLE)
    assert (model.classes, model.can_predict_new_rows, model.has_own_labels) == (None, False, False)
    np.testing.assert_array_equal(prediction.probabilities["1"], [0.1234567890123456, np.nan, 0.9])
    assert prediction.labels.dropna().to_dict() == {4: "0", 6: "1"}


def test_classes_and_labels_are_the_files_own(opened):
    model = opened("id,P_yes,P_no,predicted\na,0.3,0.7,yes\nb,0.2,0.8,no\nc,0.9,0.1,yes\n")
    assert model.classes == ("yes", "no")
    assert model.predict(TABLE).labels.tolist() == ["yes", "no", "yes"]
    model = opened("p_yes,predicted\n0.3,yes\n0.2,no\n0.9,yes\n")
    assert (model.positive, model.predict(TABLE).labels.tolist()) == ("yes", ["1", "0", "1"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score\n0.1\n0.2\n0.3\n", "no column `p`"),
        ("p\n10\n20\n30\n", "from 0 to 1"),
        ("p\n0,1\n0,2\n0,3\n", "not a CSV file"),
        ("p\nlow\n0.2\n0.3\n", "must hold numbers"),
        ("p_a,p_b\n0.1,0.1\n0.5,0.5\n0.5,0.5\n", "do not sum to 1"),
        ("row,p\n2,0.1\n0,0.2\n1,0.3\n", "out of order"),
        ("p\n0.1\n0.2\n", "has 2 rows and the table has 3"),
        ("", "not a CSV file"),
    ],
)
def test_a_file_that_could_mislead_is_refused(opened, text, message):
    with pytest.raises(InputError, match=message):
        opened(text).predict(TABLE)
