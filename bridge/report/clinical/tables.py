"""The clinical measures as tables of text, the same on the page, in LaTeX and in the terminal."""

import math
from collections.abc import Mapping

import pandas as pd

from bridge.analysis.clinical.assessment import BASELINE, Assessment
from bridge.experiment.run import LearnerInfo
from bridge.report.page import number, p_value

Learners = Mapping[str, LearnerInfo]
HEADINGS = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
}
OF_SCORES = ("auc", "average_precision", "brier")
MARKS = {"probabilities": "", "labels": " †", "scores": " ‡"}


def with_interval(estimate: float, low: float, high: float) -> str:
    if math.isnan(low):
        return number(estimate)
    return f"{number(estimate)} ({number(low)}{' to ' if low < 0 else '–'}{number(high)})"


def marked(assessment: Assessment, learners: Learners, learner: str) -> str:
    """A learner's name, with the mark of a footnote if its scores are no probabilities."""
    return "No skill" if learner == BASELINE else learners[learner].label + MARKS[assessment.outputs[learner]]


def footnotes(assessment: Assessment) -> list[str]:
    """What the marks of ``marked`` mean."""
    lacks = "so it has no Brier score, calibration or decision curve, and its own labels are used"
    meanings = {
        "labels": f"† Gave only 0 and 1, {lacks}. Its AUC is that of labels.",
        "scores": f"‡ Gave scores that are not probabilities, {lacks}.",
    }
    return [meaning for output, meaning in meanings.items() if output in assessment.outputs.values()]


def measure_table(assessment: Assessment, learners: Learners, intervals: bool = True) -> pd.DataFrame:
    """Learners by measures. Without ``intervals``, only the AUC has one."""
    measures = assessment.measures
    if not intervals:
        measures = measures.assign(low=measures["low"].where(measures["measure"] == "auc"))
    table = _spread(measures, "learner")
    return table.rename(index=lambda name: marked(assessment, learners, name)).reset_index(names="Learner")


def halves(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table of measures cut to fit a page: those of the scores, and those of the classes called."""
    of_scores = [HEADINGS[name] for name in OF_SCORES if HEADINGS[name] in table]
    return table[[table.columns[0], *of_scores]], table.drop(columns=of_scores)


def class_table(assessment: Assessment, learner: str) -> pd.DataFrame:
    """Classes by measures, each class against the rest."""
    own = assessment.by_class[assessment.by_class["learner"] == learner]
    return _spread(own, "class").reset_index(names="Class")


def comparison_table(assessment: Assessment, learners: Learners) -> pd.DataFrame:
    rows = [
        (
            marked(assessment, learners, row["learner"]),
            "worse" if row["worse"] else "cannot be told apart",
            with_interval(row["difference"], row["low"], row["high"]),
            p_value(row["finner_p"]),
        )
        for row in assessment.comparisons.to_dict("records")
    ]
    return pd.DataFrame(rows, columns=["Learner", "Verdict", "AUC below the best", "Adjusted p"])


def _spread(measures: pd.DataFrame, by: str) -> pd.DataFrame:
    cells: dict[str, dict[str, str]] = {}
    for row in measures.to_dict("records"):
        text = with_interval(row["estimate"], row["low"], row["high"])
        cells.setdefault(row[by], {})[HEADINGS[row["measure"]]] = text
    return pd.DataFrame(list(cells.values()), index=list(cells)).fillna(number(None))
