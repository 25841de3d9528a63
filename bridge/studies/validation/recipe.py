"""External validation: one fitted model's predictions for a cohort that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bridge import __version__
from bridge.analysis.clinical.assessment import Assessment, assess_run, check_threshold
from bridge.analysis.measures.metrics import score_table
from bridge.data.dataset import Dataset
from bridge.engines.records import Prediction
from bridge.experiment.folder import claim, publish
from bridge.experiment.options import RunOptions
from bridge.experiment.run import LearnerInfo, Result, Run
from bridge.experiment.runner import manifest_of, outcomes_of
from bridge.learners.learner import ProtocolName
from bridge.report.clinical.section import write_sections
from bridge.report.clinical.text import methods
from bridge.report.exports import write_fits
from bridge.report.page import number, write_page
from bridge.resampling.splits import Split

STUDY = "validation"
SCHEME = "external"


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
    training_shares: Sequence[float],
    versions: Mapping[str, str],
    out: Path,
    protocol: ProtocolName = "sound",
    seed: int = RunOptions.seed,
    notes: Sequence[str] = (),
) -> Validation:
    """Store the prediction as a run of one fit in ``out``, and write its report.

    Parameters
    ----------
    dataset
        The external cohort, with the model's classes in the model's order. It need not hold them all.
    threshold
        By default, the positive class's share in ``training_shares``.
    training_shares
        Each class's share of the rows that the model was fitted on.
    versions, protocol, seed
        Those that the model was fitted with.
    notes
        Cautions about the cohort, for the report. They must hold no input's values.
    """
    check_threshold(threshold, dataset.name, dataset.classes)
    settings = {
        "threshold": threshold,
        "training_shares": [float(share) for share in training_shares],
        "notes": list(notes),
    }
    stated = {"clinbridge": __version__, **versions}
    manifest = manifest_of(STUDY, protocol, seed, settings, [dataset], [learner], stated)
    split = Split(SCHEME, 0, np.arange(0), np.arange(len(dataset.outcome)))
    with claim(Path(out), STUDY) as store:
        store.put(SCHEME, Result("ok", test=prediction))
        store.finish(manifest, [outcomes_of(dataset)], [(dataset.name, split, learner.id, SCHEME)])
        run = store.read()
    return write_report(run)


def write_report(run: Run) -> Validation:
    """Write the tables and the report of a stored validation."""
    (assessment,) = assess_run(run)
    scores, finding, paragraph = score_table(run), _finding(run, assessment), methods(run, [assessment])

    def write(folder: Path) -> None:
        write_fits(run, scores, folder)
        (section,) = write_sections(folder, run, [assessment])
        (folder / "methods.txt").write_text(paragraph + "\n", encoding="utf-8")
        write_page(
            folder,
            Path(__file__).with_name("report.html"),
            run,
            section=section,
            finding=finding,
            methods=paragraph,
        )

    publish(run, write)
    return Validation(run, scores, assessment.measures, assessment.curves, assessment, finding, paragraph)


def _finding(run: Run, assessment: Assessment) -> str:
    (learner,) = run.learners.values()
    if (scored := assessment.winner) is None:
        return f"{learner.label} has no AUC here, since the rows that it predicted do not hold two classes."
    return (
        f"On this cohort of {len(assessment.truth.outcome):,} rows, {learner.label} has an AUC of "
        f"{number(scored.auc)} (95 % interval {number(scored.low)} to {number(scored.high)})."
    )
