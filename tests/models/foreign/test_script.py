"""An R script gets the table as read.csv gives it."""

import subprocess

import numpy as np
import pytest

from bridge.errors import FitError, FitTimeout, InputError
from bridge.models.foreign.opening import fit_script

FOREST = """
fit_model <- function(data) {
  randomForest::randomForest(outcome ~ Hb.g.dL + smoker. + insured, na.omit(data), ntree = 11)
}
predict_model <- function(model, data) predict(model, na.omit(data), type = "prob")
"""


@pytest.fixture
def script(tmp_path):
    def write(predict, fit="NULL"):
        text = f"fit_model <- function(data) {fit}\npredict_model <- function(model, data) {predict}\n"
        (tmp_path / "model.R").write_text(text)
        return tmp_path / "model.R"

    return write


def test_a_script_predicts_as_in_r_and_dropped_rows_shift_nothing(cohort, cohort_file, toolchain, tmp_path):
    (tmp_path / "forest.R").write_text(FOREST)
    driver = (
        'set.seed(7); source("forest.R"); all <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE);'
        "all <- droplevels(head(all, -1)); cat(predict_model(fit_model(all[1:200, ]), all)[, 2])"
    )
    command = [toolchain.prefix / "bin" / "Rscript", "-e", "options(digits = 15)", "-e", driver, cohort_file]
    printed = subprocess.check_output(command, cwd=tmp_path, env=toolchain.environment(), text=True)
    with fit_script(tmp_path / "forest.R", cohort[:200], target="outcome", seed=7) as model:
        prediction = model.predict(cohort.drop(columns="outcome"))
    assert model.classes == ("alive", "dead")
    assert cohort.index[~prediction.answered].tolist() == [3, 7, 201, 210, 230, 259]
    np.testing.assert_allclose(
        prediction.probabilities["dead"].dropna(), np.array(printed.split(), float), 0, 1e-9
    )


def test_labels_alone_will_do_and_the_outcome_is_hidden(cohort, script):
    with fit_script(script("as.character(data$outcome)"), cohort, target="outcome") as model:
        prediction = model.predict(cohort)
    assert prediction.probabilities is None
    assert prediction.labels.nunique() == 1


def test_rows_that_the_script_refuses_get_no_answer(cohort, script):
    with fit_script(script("{ stopifnot(data$age < 200); plogis(data$age / 100) }"), cohort) as model:
        cohort.loc[[0, 100], "age"] = 300
        assert cohort.index[~model.predict(cohort).answered].tolist() == [0, 100]


def test_a_script_that_fails_on_every_row_is_an_error(cohort, script):
    refusing = script('{ if (any(data$age < 0)) stop("too young"); plogis(data$age) }')
    with fit_script(refusing, cohort) as model, pytest.raises(FitError, match="too young"):
        model.predict(cohort.assign(age=-1))


@pytest.mark.parametrize(
    ("predict", "fit", "message"),
    [
        ("data$age", "NULL", "probabilities or labels"),
        ("0", "library(absentpackage)", "`clinbridge add r:absentpackage`"),
        ("0", "quit(status = 3)", "exited with status 3"),
    ],
)
def test_a_faulty_script_is_explained(cohort, script, predict, fit, message):
    with pytest.raises(InputError, match=message):
        fit_script(script(predict, fit), cohort)


def test_a_script_is_stopped_at_the_time_limit(cohort, script):
    with pytest.raises(FitTimeout):
        fit_script(script("0", "Sys.sleep(60)"), cohort, timeout=0.5)
