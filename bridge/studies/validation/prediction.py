"""Apply a fitted model to new rows and, where their outcomes are known, validate it on them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bridge.analysis.clinical.assessment import check_threshold
from bridge.analysis.measures.held_out import called_positive
from bridge.data.cohort import DataOptions, NewRows, load_for_prediction
from bridge.data.dataset import Dataset
from bridge.data.files.readers import Source
from bridge.data.options import overridden
from bridge.engines.records import Prediction
from bridge.errors import FitError, InputError, ToolchainError, explain
from bridge.learners.encoding import encode
from bridge.models.file import is_model
from bridge.models.fitting import FittedModel, checksum_of
from bridge.models.loading import load_model
from bridge.models.output import destination, private_file
from bridge.prose import counted, listed
from bridge.report.exports import file_stem, write_csv
from bridge.studies.validation.recipe import Validation, validate

OWN_ROWS = "the model's own training rows"


@dataclass(frozen=True, eq=False)
class Predicted:
    """A model's answers.

    Attributes
    ----------
    table
        A line for each row, in the file's order: its IDs, ``row``, ``predicted``, ``p_<class>``,
        ``learner`` and ``port``.
    notes
        Sentences for the user. They hold no input's values.
    validation
        The external validation, if a target was named.
    """

    model: FittedModel
    table: pd.DataFrame
    notes: tuple[str, ...]
    validation: Validation | None


def predict(
    model: FittedModel | Path | str,
    source: Source,
    target: str | None = None,
    *,
    out: Path | str | None = None,
    threshold: float | None = None,
    report: Path | str | None = None,
    data: DataOptions | None = None,
    **reading: Any,
) -> Predicted:
    """Predict every row of a file or data frame, whose columns are matched by name.

    Parameters
    ----------
    target
        The column of true outcomes. With it, the predictions are scored and a report is written.
    out
        Where to write the table as CSV.
    threshold
        The probability from which a row is called positive. By default the label is the learner's own.
    report
        The report's folder. By default it lies beside ``out``, or else under ``runs``.
    data, reading
        How to read the table: a ``DataOptions``, or its fields as keywords. ``keep`` copies columns
        into the table.
    """
    data = overridden(data, target, reading)
    if report is not None and data.target is None:
        raise InputError("A report needs the true outcomes. Name their column with --target.")
    csv = None if out is None else _table_destination(out, source)
    model = model if isinstance(model, FittedModel) else load_model(model)
    _refuse_unused(data, model)
    check_threshold(threshold, "The model", model.schema.classes)
    new = load_for_prediction(source, model.schema, data)
    prediction = _answer(model, new)
    notes = [*model.notes, *new.notes, *_answer_notes(model, len(new.inputs) - len(prediction.rows))]
    notes += _scale_notes(model, new)
    validation = None
    if dataset := new.dataset:
        beside = (
            csv.with_name(f"{csv.stem}-report") if csv else Path("runs", f"validation-{file_stem(new.name)}")
        )
        if checksum_of(dataset) == model.checksum:
            notes.append(f"These are {OWN_ROWS}, so the scores flatter it. `compare` gives fair ones.")
            dataset = replace(dataset, name=f"{dataset.name} ({OWN_ROWS})")
        validation = _validated(
            model, dataset, prediction, threshold, notes, Path(report or beside).expanduser()
        )
        if threshold is None and len(dataset.classes) == 2:
            notes.append(
                "The predicted labels are the learner's own, and the report states another threshold. "
                "--threshold sets both."
            )
    table = _table(model, new, prediction, threshold)
    if csv:
        with private_file(csv) as staged:
            write_csv(table, staged)
    return Predicted(model, table, tuple(notes), validation)


def _table_destination(out: Path | str, source: Source) -> Path:
    path = destination(out)
    read = None if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    if path.exists() and read and read.exists() and path.samefile(read):
        raise InputError(f"{path} is the file to predict, so it is left alone. Name another with --out.")
    if is_model(path):
        raise InputError(f"{path} is a model, so it is left alone. Name another file with --out.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".sav", ".dta", ".arff"):
        raise InputError(f"Predictions are written as CSV. Give --out a name such as {path.stem}.csv.")
    if path.exists() and path.stat().st_size and not _holds_predictions(path):
        raise InputError(
            f"{path} is not a file of predictions, so it is left alone. Name another with --out."
        )
    return path


def _holds_predictions(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(1 << 20).rstrip().endswith(b",learner,port")


def _scale_notes(model: FittedModel, new: NewRows) -> list[str]:
    far = new.inputs.columns[model.contents.probe.far_columns(encode(new.inputs, model.protocol))]
    return [f"Far from the training values: {listed(list(far))}. Check the units."] if len(far) else []


def _refuse_unused(data: DataOptions, model: FittedModel) -> None:
    given = {"--drop": data.drop, "--categorical": data.categorical, "--folds-from": data.folds_from}
    if data.positive is not None and str(data.positive).casefold() != model.schema.classes[-1].casefold():
        given["--positive"] = data.positive or "given"
    if unused := [option for option, value in given.items() if value]:
        raise InputError(
            f"The model has fixed its columns and classes, so {unused[0]} cannot apply. Leave it out."
        )


def _answer(model: FittedModel, new: NewRows) -> Prediction:
    try:
        return model.fitted.predict(encode(new.inputs, model.protocol))
    except ToolchainError:
        raise
    except Exception as error:  # A Python learner runs in this process, and may raise anything.
        raise FitError(f"{model.learner.label} failed to predict {new.name}: {explain(error)}") from error


def _answer_notes(model: FittedModel, unanswered: int) -> list[str]:
    notes, label = [], model.learner.label
    if unanswered:
        notes.append(
            f"No prediction for {counted(unanswered, 'row')}: under the paper protocol, {label} takes no "
            "missing values. Fit it under the sound protocol to predict every row."
        )
    if model.learner.hard_labels:
        notes.append(f"{label} gives labels only, so its probabilities are 0 and 1.")
    return notes


def _validated(
    model: FittedModel,
    dataset: Dataset,
    prediction: Prediction,
    threshold: float | None,
    notes: list[str],
    folder: Path,
) -> Validation:
    _, among_scored, among_predicted = np.intersect1d(dataset.rows, prediction.rows, return_indices=True)
    try:
        return validate(
            dataset,
            Prediction(among_scored, prediction.scores[among_predicted], prediction.labels[among_predicted]),
            model.learner,
            threshold=threshold,
            training_shares=[count / sum(model.counts) for count in model.counts],
            versions=model.versions,
            out=folder,
            protocol=model.protocol,
            seed=model.seed,
            notes=notes,
        )
    except InputError as error:
        # A run folder is named by --out in every other command.
        raise InputError(str(error).replace("--out", "--report")) from error


def _table(model: FittedModel, new: NewRows, prediction: Prediction, threshold: float | None) -> pd.DataFrame:
    classes, probabilities = model.schema.classes, prediction.probabilities
    labels = prediction.labels if threshold is None else called_positive(probabilities[:, 1], threshold)
    answers = pd.DataFrame(probabilities, prediction.rows, [f"p_{name}" for name in classes])
    answers.insert(0, "predicted", np.array(classes)[labels])
    rows = pd.RangeIndex(len(new.inputs))
    answers = answers.reindex(rows).assign(learner=model.learner.id, port=bool(model.learner.port_of))
    answers.insert(0, "row", rows)
    ids = new.ids.rename(columns=lambda name: f"{name} (input)" if name in answers else name)
    return pd.concat([ids, answers], axis="columns")
