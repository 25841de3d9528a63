from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from scipy.special import expit, ndtr, softmax

from bridge.errors import FitError
from bridge.models.foreign.interface import ForeignModel, ForeignPrediction
from bridge.studies.crosscheck.explain import Explanation, explain_fitted


@dataclass(eq=False, kw_only=True)
class Formula(ForeignModel):
    risk: Any
    cut_off: float = 0.5
    labels_only: bool = False

    def predict(self, table):
        risk = pd.Series(np.asarray(self.risk(table), dtype=float), table.index)
        labels = pd.Series(np.where(risk > self.cut_off, "yes", "no"), table.index).where(risk.notna())
        return ForeignPrediction(
            None if self.labels_only else pd.DataFrame({"no": 1 - risk, "yes": risk}), labels
        )


def cohort(rows=400):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "name": [f"Patient {number}" for number in range(rows)],
            "age": random.integers(40, 90, rows),
            "sbp": random.normal(130, 15, rows).round(),
            "creat": random.lognormal(0, 0.3, rows).round(5),
            "Hb g/dL": np.where(random.random(rows) < 0.1, np.nan, random.normal(13, 2, rows).round(1)),
            "smoker": random.choice(["current", "former", "never"], rows),
        }
    )


def eta(t, age=0.04137, sbp=0.01262, creat=0.81234, hb=-0.15321, former=-0.41234, never=-0.93456):
    smoking = former * (t.smoker == "former") + never * (t.smoker == "never")
    return -3.14159 + age * t.age + sbp * t.sbp + creat * t.creat + hb * t["Hb g/dL"].fillna(12.5) + smoking


def linear(t):
    return expit(eta(t))


def tree(t, age=65):
    old = np.where(t.creat < 1.1, 0.4, np.where(t.smoker == "never", 0.6, 0.9))
    return np.where(t.age < age, np.where(t.sbp < 140.5, 0.1, 0.3), old)


def explained(original, port, stored=False, table=None, **port_fields):
    port = Formula(title="port", risk=port, can_predict_new_rows=not stored, **port_fields)
    return explain_fitted(
        Formula(title="original", risk=original), port, cohort() if table is None else table
    )


SWAP = {"former": "never", "never": "former"}
MISTAKES = {
    "swapped classes": (linear, lambda t: 1 - linear(t)),
    "intercept": (linear, lambda t: expit(eta(t) + 0.3)),
    "scale of the logit": (linear, lambda t: expit(0.9 * eta(t))),
    "link": (lambda t: ndtr(eta(t)), linear),
    "creat (unit or coefficient)": (linear, lambda t: linear(t.assign(creat=t.creat / 88.4))),
    "creat (transform)": (lambda t: linear(t.assign(creat=np.log(t.creat))), linear),
    "sbp (capped)": (linear, lambda t: linear(t.assign(sbp=t.sbp.clip(upper=150)))),
    "sbp (ignored)": (linear, lambda t: expit(eta(t, sbp=0))),
    "age, sbp (swapped columns)": (linear, lambda t: linear(t.assign(age=t.sbp, sbp=t.age))),
    "smoker (swapped levels)": (linear, lambda t: linear(t.assign(smoker=t.smoker.replace(SWAP)))),
    "smoker (level never)": (tree, lambda t: tree(t.assign(smoker="former"))),
    "smoker (levels)": (linear, lambda t: expit(eta(t, former=0.2, never=0.4))),
    "Hb g/dL (missing values)": (linear, lambda t: linear(t.fillna({"Hb g/dL": 0}))),
    "age (< against <=)": (tree, lambda t: tree(t, age=65.5)),
    "age (threshold)": (tree, lambda t: tree(t, age=70)),
    "rounded coefficients": (linear, lambda t: expit(eta(t, 0.04, 0.01, 0.81, -0.15, -0.41, -0.93))),
    "swapped classes; intercept": (linear, lambda t: expit(0.5 - eta(t))),
    "age (coefficient); sbp (coefficient)": (linear, lambda t: expit(eta(t, age=0.03, sbp=0.02))),
    "age, smoker (interaction)": (lambda t: expit(eta(t) + 0.01 * t.age * (t.smoker == "never")), linear),
}


@pytest.mark.parametrize("stored", [False, True], ids=["model", "stored predictions"])
@pytest.mark.parametrize("cause", MISTAKES)
def test_a_planted_mistake_is_named_and_verified(cause, stored):
    found = explained(*MISTAKES[cause], stored=stored)
    assert (sorted(found.cause.replace(";", "").replace(",", "").split()), found.verified) == (
        sorted(cause.replace(";", "").replace(",", "").split()),
        True,
    )
    assert "Patient" not in str(found)


def test_the_factor_of_a_unit_is_solved_for_and_the_coefficients_are_measured():
    found = explained(linear, lambda t: linear(t.assign(creat=t.creat * 3.7)))
    assert "'creat' is multiplied by 3.7" in found.sentences[0]
    assert ["creat", "0.81234", "3.00566", "2.19"] in found.tables[0].rows
    adapter = TypeAdapter(Explanation)
    assert adapter.validate_json(adapter.dump_json(found)) == found


@pytest.mark.parametrize("labels_only", [False, True])
def test_another_cut_off_is_named(labels_only):
    found = explained(linear, linear, cut_off=0.3, labels_only=labels_only)
    assert (found.cause, found.verified) == ("cut-off", True)
    assert "0.5, and the port from about 0.3." in found.sentences[0]


def test_a_file_with_four_decimals_still_shows_its_mistake():
    found = explained(linear, lambda t: expit(eta(t, creat=0.5)).round(4), stored=True)
    assert found.cause.startswith("creat")
    assert found.verified


def test_a_sorted_file_is_told_from_a_wrong_model():
    assert explained(linear, lambda t: np.sort(linear(t)), stored=True).cause == "order of the rows"


def test_a_curve_of_no_known_form_is_located_in_its_column():
    def wavy(t):
        return expit(eta(t) + np.sin(t.sbp / 7))

    run, stored = explained(wavy, linear), explained(wavy, linear, stored=True)
    assert (run.cause, run.verified) == ("sbp (effect)", True)
    assert (stored.cause, stored.verified) == ("sbp (effect)", False)


def test_rows_with_no_answer_are_traced_to_their_missing_values():
    found = explained(linear, lambda t: linear(t).where(t["Hb g/dL"].notna()))
    assert found.cause == "Hb g/dL (missing values)"
    assert found.sentences[0].startswith("The port gives no answer for")


def test_noise_gets_no_cause():
    noise = np.random.default_rng(1).normal(0, 0.3, 400)
    found = explained(linear, lambda t: expit(eta(t) + noise), stored=True)
    assert (found.cause, found.verified) == ("", False)


def test_a_cause_that_fits_the_sample_alone_is_not_verified():
    table = cohort(5000)

    def port(t):
        return expit(eta(t) + 0.3 + (np.arange(len(t)) == 4321))

    assert not explained(linear, port, stored=True, table=table).verified


def test_a_side_that_refuses_changed_rows_does_not_end_the_search():
    def strict(t):
        if (t.creat <= 0).any():
            raise FitError("creat must be positive")
        return linear(t)

    assert explained(strict, lambda t: strict(t.assign(sbp=t.sbp / 2))).cause == "sbp (unit or coefficient)"


def test_the_order_of_three_classes_is_found():
    @dataclass(eq=False, kw_only=True)
    class Three(ForeignModel):
        def predict(self, table):
            scores = softmax(np.column_stack([0 * table.age, eta(table), table.creat]), axis=1)
            frame = pd.DataFrame(scores, columns=list(self.classes))
            return ForeignPrediction(frame, frame.idxmax(axis=1))

    sides = (Three(title="three", classes=tuple(order)) for order in ("abc", "bca"))
    found = explain_fitted(*sides, cohort())
    assert (found.cause, found.verified) == ("swapped classes", True)


def test_a_wrong_leaf_is_located_by_the_path_to_it():
    found = explained(tree, lambda t: np.where(tree(t) == 0.6, 0.65, tree(t)))
    assert set(found.cause.split("; ")) == {"age (range)", "creat (range)", "smoker (level never)"}
    assert found.verified


def test_predictions_that_slipped_by_a_row_are_noticed():
    found = explained(linear, lambda t: linear(t).shift(1).fillna(0.5), stored=True)
    assert found.sentences == ["The port's predictions come 1 row late. Moved back, they agree."]


def test_one_row_is_too_few_to_blame_a_column():
    assert not explained(linear, lambda t: linear(t.assign(creat=2 * t.creat)), table=cohort(1)).verified


def test_a_constant_port_is_not_blamed_on_a_column():
    assert explained(linear, lambda t: 0 * t.age + 0.5).cause == "constant predictions"


def test_a_unit_that_drives_all_probabilities_to_zero_is_not_taken_for_an_intercept():
    found = explained(linear, lambda t: linear(t.assign(**{"Hb g/dL": t["Hb g/dL"].fillna(12.5) * 16})))
    assert found.cause.startswith("Hb g/dL")
    assert not found.verified


def test_one_differing_row_verifies_nothing():
    top = cohort().creat.max()
    assert not explained(tree, lambda t: np.where(t.creat >= top, 0.99, tree(t))).verified


def test_a_change_that_only_steers_the_port_round_its_fault_is_not_the_cause():
    found = explained(tree, lambda t: np.where(t["Hb g/dL"].between(11, 12), 0.99, tree(t)))
    assert (found.cause, found.verified) == ("Hb g/dL (range)", True)


def test_two_accounts_of_the_same_cells_are_not_verified_together():
    table = cohort().assign(sbp=lambda t: t.sbp.mask(t.index % 7 == 0))

    def port(t):
        return linear(t.fillna({"sbp": 130})) * np.where(t.sbp.isna() & (t.age > 60), 0.9, 1)

    found = explained(lambda t: linear(t.fillna({"sbp": 100})), port, table=table)
    assert found.cause.count("sbp") == 1


def test_a_region_in_which_most_rows_agree_is_not_verified():
    def port(t):
        return np.where((t.age > 70) & t.name.str.endswith("7"), 0.99, linear(t))

    assert not explained(linear, port).verified


def test_a_cause_that_leaves_made_up_rows_unexplained_is_not_verified():
    def port(t):
        return np.where(t.name.str.endswith("x"), 0.99, expit(eta(t) + 0.3))

    sides = Formula(title="original", risk=linear), Formula(title="port", risk=port)
    found = explain_fitted(*sides, cohort(), made_up=cohort(20).assign(name="x"))
    assert (found.cause, found.verified) == ("intercept", False)
    assert "made-up rows" in found.sentences[-1]


def test_many_rows_with_like_probabilities_are_not_taken_for_another_order():
    def port(t):
        return linear(t.assign(sbp=t.sbp.clip(upper=170)))

    sides = Formula(title="original", risk=linear), Formula(title="port", risk=port)
    assert explain_fitted(*sides, cohort(20_000), tolerance=0.01).cause == "sbp (capped)"
