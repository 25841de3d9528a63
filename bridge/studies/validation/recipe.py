"""External validation: one fitted model's predictions for a cohort that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from bridge.analysis.clinical.assessment import Assessment, assess_run, check_threshold
from bridge.analysis.measures.metrics import score_table
from bridge.data.dataset import Dataset
from bridge.engines.records import Prediction
from bridge.experiment.folder import claim, publish, whole_or_absent
from bridge.experiment.options import RunOptions
from bridge.experiment.run import LearnerInfo, Result, Run
from bridge.experiment.runner import manifest_of, outcomes_of
from bridge.learners.learner import ProtocolName
from bridge.report.clinical.section import write_sections
from bridge.report.clinical.text import finding, methods
from bridge.report.exports import write_fits
from bridge.report.page import write_page
from bridge.resampling.schemes import EXTERNAL
from bridge.version import current

STUDY = "validation"
# The option that names the folder, since --out names the predictions.
OPTION = "--report"


@dataclass(frozen=True, eq=False)
class Validation:
    """``measures`` and ``curves`` are those of ``assessment``; ``finding`` is the result in a sentence."""

    run: Run
    scores: pd.DataFrame
    measures: pd.DataFrame
    curves: pd.DataFrame
    assessment: Assessment
    finding: str
    methods: str


def validate(
    dataset: Dataset,
    prediction: Prediction,
    learner: LearnerInfo,
    *,
    threshold: float | None,
    training_prevalences: Sequence[float],
    versions: Mapping[str, str],
    out: Path,
    question: str = "",
    protocol: ProtocolName = "sound",
    seed: int = RunOptions.seed,
    notes: Sequence[str] = (),
    study_file: str | None = None,
) -> Validation:
    """Store the prediction as a run of one fit in ``out``, and write its report.

    Parameters
    ----------
    dataset
        The external cohort, with the model's classes in the model's order. It need not hold them all.
    threshold
        The probability from which a row is called positive. With none, the learner's own labels are scored.
    training_prevalences
        Each class's proportion of the rows that the model was fitted on.
    question
        What the run is about, from ``question_of``.
    versions, protocol, seed
        Those that the model was fitted with.
    notes
        Cautions about the cohort, for the report. They must hold no input's values.
    study_file
        The text of study.toml.
    """
    check_threshold(threshold, dataset.name, dataset.classes)
    settings = {
        "threshold": threshold,
        "own_labels": threshold is None,
        "training_shares": [float(prevalence) for prevalence in training_prevalences],
        "notes": list(notes),
    }
    stated = {"clinbridge": current(), **versions}
    manifest = manifest_of(STUDY, protocol, seed, settings, [dataset], [learner], stated)
    (split,) = EXTERNAL.split(dataset, seed)
    with whole_or_absent(out) as folder:
        with claim(folder, STUDY, question, OPTION) as store:
            store.put(split.scheme, Result("ok", test=prediction))
            plan = [(dataset.name, split, learner.id, split.scheme)]
            store.finish(manifest, [outcomes_of(dataset)], plan, study_file)
            run = store.read()
        validation = write_report(run)
    return replace(validation, run=replace(run, folder=out))


def write_report(run: Run) -> Validation:
    """Write the tables and the report of a stored validation."""
    (assessment,) = assess_run(run)
    scores, sentences, paragraph = (
        score_table(run),
        " ".join(finding(run, assessment)),
        methods(run, [assessment]),
    )

    def write(folder: Path) -> None:
        write_fits(run, scores, folder)
        (section,) = write_sections(folder, run, [assessment])
        (folder / "methods.txt").write_text(paragraph + "\n", encoding="utf-8")
        write_page(
            folder,
            Path(__file__).with_name("report.html"),
            run,
            section=section,
            finding=sentences,
            methods=paragraph,
        )

    publish(run, write)
    return Validation(run, scores, assessment.measures, assessment.curves, assessment, sentences, paragraph)
