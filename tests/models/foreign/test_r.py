"""Fitted R models give the predictions that plain Rscript gives."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from bridge.engines.toolchain import added
from bridge.errors import InputError
from bridge.models.foreign import hosted
from bridge.models.foreign.opening import open_model

MODELS = """
    glm glm_terms glm_logical glm_01 glm_recoded glm_backticks glm_local lda lda_matrix qda_frame rpart
    randomForest randomForest_frame randomForest_text ranger ranger_labels ranger_01 gbm gbm_frame gbm_three
    nnet nnet_three multinom svm svm_matrix naiveBayes ksvm ksvm_matrix C50 C50_frame glmnet cv_glmnet
    glm_relabelled mlr_logreg mlr_wrapped caret caret_frame
""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def folder(tmp_path_factory, toolchain, added_packages, cohort_file):
    folder = tmp_path_factory.mktemp("rds")
    command = [toolchain.prefix / "bin" / "Rscript", Path(__file__).with_name("fit_models.R"), cohort_file]
    environment = toolchain.environment() | {"R_LIBS": os.pathsep.join(added.r_libraries(toolchain))}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-2000:]
    return folder


def assert_as_in_r(prediction, folder, name):
    own = pd.read_csv(folder / f"{name}.csv", index_col="row").reindex(prediction.labels.index)
    assert prediction.answered.equals(own.notna().any(axis=1).rename(None))
    scores = own.filter(regex="^p")
    if not scores.shape[1]:
        assert prediction.probabilities is None
    elif "p" in own:
        np.testing.assert_allclose(prediction.probabilities.iloc[:, 1], own["p"], rtol=0, atol=1e-9)
    else:
        np.testing.assert_allclose(prediction.probabilities.add_prefix("p_")[scores.columns], scores, 0, 1e-9)
    if "label" in own:
        assert prediction.labels.dropna().tolist() == own["label"].dropna().tolist()


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_as_in_r(folder, cohort, name):
    with open_model(folder / f"{name}.rds") as model:
        if name == "ksvm":  # Its reference level is not the first, so it cannot be told from an unseen one.
            with pytest.raises(InputError, match="does not store the levels"):
                model.predict(cohort)
            model.predict(cohort[:-1])
        shuffled = cohort.iloc[::-1, ::-1]
        whole = model.predict(shuffled)
        seen = model.predict(shuffled.iloc[1:])
        assert_as_in_r(seen, folder, name)
        assert whole.answered.iloc[0] != ("smoker?" in [each.name for each in model.inputs_of(cohort)])
        assert whole.labels.iloc[1:].equals(seen.labels)
        for row in (0, 2):
            assert_as_in_r(model.predict(cohort.iloc[[row]]), folder, name)
        if name in ("glm", "lda", "glmnet", "mlr_logreg"):
            row = cohort.iloc[0]
            terms = {"(Intercept)": 1, "Hb.g.dL": row["Hb g/dL"], "X2nd.dose": row["2nd dose"], **row}
            terms |= {
                f"sex{row['sex']}": 1,
                f"smoker.{row['smoker?']}": 1,
                f"age:sex{row['sex']}": row["age"],
            }
            logit = sum(value * terms.get(term, 0) for term, value in model.coefficients.items())
            assert expit(logit) == pytest.approx(whole.probabilities.loc[0].iloc[1], abs=1e-9)


def test_a_model_describes_itself(folder, cohort):
    with open_model(folder / "glm_recoded.rds") as model:
        assert (model.classes, model.positive, model.has_own_labels) == (("dead", "alive"), "alive", False)
        assert [(each.name, each.levels) for each in model.inputs_of(cohort)] == [
            ("stage", ("1", "2", "3")),
            ("sex", ("M", "F")),
            ("smoker?", ("current", "ex 5+ y", "never")),
        ]
        assert model.coefficients.index[0] == "(Intercept)"
    with open_model(folder / "glm_logical.rds") as model:
        assert model.classes is model.positive is model.coefficients is None


def test_batches_and_a_new_worker_change_nothing(folder, cohort, monkeypatch):
    monkeypatch.setattr(hosted, "BATCH_ROWS", 43)
    with open_model(folder / "glm_terms.rds") as model:
        model.close()
        assert_as_in_r(model.predict(cohort), folder, "glm_terms")
        assert not model.predict(cohort.iloc[[3]]).answered.any()
        assert model.predict(cohort.iloc[:0]).probabilities.shape == (0, 2)
        assert model.predict(cohort.iloc[:2].assign(stage=[9, 1])).answered.tolist() == [False, True]


def test_a_row_that_stops_r_does_not_fail_the_others(folder, cohort):
    cohort.loc[5, "age"] = np.inf
    with open_model(folder / "svm.rds") as model:
        assert model.predict(cohort.iloc[4:7]).answered.tolist() == [True, False, True]


def test_a_column_that_the_formula_removes_is_not_needed(folder, cohort):
    with open_model(folder / "without_id.rds") as model:
        assert_as_in_r(model.predict(cohort.drop(columns="id")), folder, "glm")


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("pooled", "depends on the other rows"),
        ("randomForest_text", "does not store the levels of 'sex'"),
        ("gbm", "of its 200 trees"),
        ("cv_glmnet", "lambda.1se"),
    ],
)
def test_what_was_chosen_is_noted(folder, cohort, name, note):
    with open_model(folder / f"{name}.rds") as model:
        model.predict(cohort)
        assert note in " ".join(model.notes)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("path", "values of lambda.*R script"),
        ("unknown_matrix", "not clear how its column '1'.*R script"),
        ("nameless", "does not store the names.*R script"),
        ("regression", "not a classifier"),
        ("table", "class data.frame"),
        ("own_function", r"calls squared\(\)"),
        ("saved", "saveRDS, not save"),
    ],
)
def test_what_would_be_a_guess_is_refused(folder, cohort, name, message):
    with pytest.raises(InputError, match=message), open_model(folder / f"{name}.rds") as model:
        model.predict(cohort)


def test_a_table_that_does_not_suit_is_refused(folder, cohort):
    with open_model(folder / "glm.rds") as model:
        with pytest.raises(InputError, match=r"lacks: 'Hb\.g\.dL'"):
            model.predict(cohort.drop(columns="Hb g/dL"))
        with pytest.raises(InputError, match="needs numbers in 'age'"):
            model.predict(cohort.assign(age="old"))


def test_levels_that_could_be_numbered_in_two_ways_are_refused(folder, cohort):
    with open_model(folder / "randomForest_text.rds") as model:
        with pytest.raises(InputError, match="missing values as a level"):
            model.predict(cohort.assign(sex=cohort["sex"].mask(cohort.index == 0)))
        with pytest.raises(InputError, match="locale"):
            model.predict(cohort.replace({"sex": {"F": "f"}}))


def test_a_missing_package_is_named_with_the_way_to_add_it(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CLINBRIDGE_ADDED", str(tmp_path))
    with pytest.raises(InputError, match="`clinbridge add r:glmnet`"):
        open_model(folder / "glmnet.rds")
