"""Predict new rows and, where their outcomes are known, add a report of how well the model does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bridge.data.dataset import Dataset
from bridge.data.files.readers import Source
from bridge.data.options import DataOptions
from bridge.engines.records import Prediction
from bridge.errors import InputError
from bridge.experiment.location import RUNS, choose_folder, question_of
from bridge.models.fitting import FittedModel, checksum_of
from bridge.models.loading import load_model
from bridge.models.predicting import apply_model, predictions_file, write_predictions
from bridge.paths import output_folder
from bridge.report.exports import file_stem
from bridge.studies.validation.recipe import OPTION, Validation, validate

OWN_ROWS = "the model's own training rows"


@dataclass(frozen=True, eq=False)
class Predicted:
    """A model's predictions for a table.

    Attributes
    ----------
    model : FittedModel
        The model that made them.
    table : DataFrame
        A line for each row, in the file's order: its IDs, ``row``, ``predicted``, ``p_<class>``,
        ``learner`` and ``port``.
    notes : tuple of str
        Sentences for the user. They hold no input's values.
    validation : Validation or None
        The external validation, if a target was named. It scores the classes in ``table``.
    """

    model: FittedModel
    table: pd.DataFrame
    notes: tuple[str, ...]
    validation: Validation | None


def predict_rows(
    model: FittedModel | Path | str,
    source: Source,
    data: DataOptions,
    *,
    out: Path | str | None,
    threshold: float | None,
    report: Path | str | None,
    study_file: Callable[[Path], str] | None = None,
) -> Predicted:
    """Do the work of ``bridge.predict``. ``study_file`` gives study.toml for the report's folder."""
    if report is not None and data.target is None:
        raise InputError("A report needs the true outcomes. Name their column with --target.")
    csv = None if out is None else predictions_file(out, source)
    beside = csv.with_name(f"{csv.stem}-report") if csv else None
    named = beside if report is None else report
    if data.target is not None and named is not None and output_folder(named, OPTION) == csv:
        raise InputError(f"--out and {OPTION} both name {csv}. Give each a name of its own.")
    model = model if isinstance(model, FittedModel) else load_model(model)
    predicted = apply_model(model, source, data, threshold)
    notes, validation = list(predicted.notes), None
    if dataset := predicted.new.dataset:
        question = question_of(
            [dataset], model.learner.id, model.learner.title, model.checksum, model.protocol, model.seed
        )
        default = beside or RUNS / f"validation-{file_stem(dataset.name)}"
        folder = choose_folder(report, default, question, OPTION)
        if checksum_of(dataset) == model.checksum:
            notes.append(f"These are {OWN_ROWS}, so the scores flatter it. `compare` gives fair ones.")
            dataset = replace(dataset, name=f"{dataset.name} ({OWN_ROWS})")
        prevalences = [count / sum(model.counts) for count in model.counts]
        validation = validate(
            dataset,
            _with_outcome(predicted.prediction, dataset),
            model.learner,
            threshold=threshold,
            training_prevalences=prevalences,
            versions=model.versions,
            out=folder,
            question=question,
            protocol=model.protocol,
            seed=model.seed,
            notes=notes,
            study_file=study_file(folder) if study_file else None,
        )
        if threshold is None and len(prevalences) == 2 and not model.learner.hard_labels:
            notes.append(
                "The predictions and the report use the learner's own labels. For the threshold that "
                f"`compare` uses, the training prevalence, give --threshold {prevalences[1]:.3g}."
            )
    if csv:
        write_predictions(predicted.table, csv)
    return Predicted(model, predicted.table, tuple(notes), validation)


def _with_outcome(prediction: Prediction, dataset: Dataset) -> Prediction:
    """The part of a file's prediction that has an outcome, by position in ``dataset``."""
    _, in_dataset, in_prediction = np.intersect1d(dataset.rows, prediction.rows, return_indices=True)
    return Prediction(in_dataset, prediction.scores[in_prediction], prediction.labels[in_prediction])
