"""A CSV file of the predictions that any other system made, one line for each row of the table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.engines.foreign.records import Answer
from bridge.errors import InputError
from bridge.models.foreign.columns import positions_among
from bridge.models.foreign.interface import UNNAMED_CLASSES, ForeignModel, ForeignPrediction
from bridge.prose import counted, listed

# A blank, and what R, pandas, SAS, Stata, SPSS and Weka write for no answer.
NO_ANSWER = ("", "NA", "NaN", "nan", ".", "?")
# Enough for probabilities that were rounded to two decimals.
ROUNDING_PER_CLASS = 0.005 + 1e-12


@dataclass(eq=False, kw_only=True)
class PredictionsFile(ForeignModel):
    answer: Answer
    n_rows: int

    def predict(self, table: pd.DataFrame) -> ForeignPrediction:
        if len(table) != self.n_rows:
            raise InputError(
                f"{self.title} has {counted(self.n_rows, 'row')} and the table has {len(table):,}. Write one "
                "line for each row, in the table's order, with a blank where there is no prediction."
            )
        return ForeignPrediction.of(self.answer, self.classes, table.index)


def open_predictions(path: Path) -> PredictionsFile:
    cells = _read(path)
    names = [name for name in cells.columns if name.lower().startswith("p_")]
    names = names or [name for name in cells.columns if name.lower() == "p"][:1]
    if not names:
        raise InputError(
            f"{path} has no column `p`, for the probability of the positive class, and none named "
            "`p_<class>`. Rename its columns, and separate them with commas."
        )
    if "row" in cells and not pd.to_numeric(cells["row"].dropna(), errors="coerce").is_monotonic_increasing:
        raise InputError(f"The column `row` of {path} is out of order. Sort the file as the table is sorted.")
    probabilities = _probabilities(cells[names], path)
    classes = tuple(name[2:] for name in names) if len(names) > 1 else None
    positive = None if classes else names[0][2:] or None
    labels = _labels(cells["predicted"], classes, positive, path) if "predicted" in cells else None
    return PredictionsFile(
        title=f"{path.name} (predictions)",
        classes=classes,
        positive=positive,
        has_own_labels=labels is not None,
        can_predict_new_rows=False,
        notes=["Its column `predicted` is not used, since `p` does not say which class it is for."]
        if "predicted" in cells and labels is None
        else [],
        answer=Answer(probabilities, labels),
        n_rows=len(cells),
    )


def _read(path: Path) -> pd.DataFrame:
    unreadable = InputError(
        f"{path} is not a CSV file with a header and decimal points, in UTF-8. Save it so."
    )
    try:
        # In a file of one column, a blank line is a row with no answer.
        cells = pd.read_csv(
            path,
            dtype=str,
            na_values=NO_ANSWER,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        raise unreadable from error
    if not isinstance(cells.index, pd.RangeIndex):  # Its lines have more fields than its header.
        raise unreadable
    return cells


def _probabilities(cells: pd.DataFrame, path: Path) -> Floats:
    try:
        values = cells.to_numpy(dtype=object).astype(float)
    except ValueError:
        raise InputError(f"In {path}, {listed(cells)} must hold numbers, with a decimal point.") from None
    if ((values < 0) | (values > 1)).any():
        raise InputError(f"In {path}, {listed(cells)} must hold probabilities, from 0 to 1.")
    if values.shape[1] == 1:
        return np.hstack([1 - values, values])
    if (np.abs(values.sum(axis=1) - 1) > ROUNDING_PER_CLASS * values.shape[1]).any():
        raise InputError(f"In {path}, {listed(cells)} do not sum to 1. Give one column for each class.")
    return values


def _labels(
    predicted: pd.Series, classes: tuple[str, ...] | None, positive: str | None, path: Path
) -> Ints | None:
    codes, distinct = pd.factorize(predicted)
    if classes is None and positive is not None:
        positions = (positions_among(distinct, [positive]) == 0).astype(int)
        if (positions == 0).sum() > 1:
            raise InputError(f"{path} predicts more than two classes. Give a column `p_<class>` for each.")
    else:
        positions = positions_among(distinct, classes or UNNAMED_CLASSES)
    if (positions >= 0).all():
        return np.append(positions, -1)[codes]
    if classes is None:
        return None
    raise InputError(f"The column `predicted` of {path} holds a class that has no column `p_<class>`.")
