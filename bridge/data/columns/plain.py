"""A file as a plain data frame, with no roles decided."""

import pandas as pd

from bridge.arrays import Floats
from bridge.data.columns.column import columns_of
from bridge.data.columns.numbers import Numbers
from bridge.data.files.readers import Source, open_table
from bridge.data.findings import Question
from bridge.data.options import DataOptions


def read_table(
    path: Source, options: DataOptions | None = None, *, doubtful_as_text: bool = False
) -> pd.DataFrame:
    """Every column of a file: as floats if it holds numbers, else as text.

    ``attrs["notes"]`` has a sentence for anything that was passed over, such as a closing row of means.
    A column of numbers with cells such as ``> 89`` is an error, unless ``doubtful_as_text`` keeps it as text.
    """
    options = options or DataOptions()
    table = open_table(path, options)
    columns = columns_of(table, options)
    numbers = Numbers(columns.values(), options.decimal)
    read: dict[str, Floats | pd.Series] = {}
    notes = list(table.notes)
    for name, cells in columns.items():
        try:
            read[name] = numbers.of(cells) if cells.is_numeric else cells.as_text()
        except Question:
            if not doubtful_as_text:
                raise
            read[name] = cells.as_text()
            notes.append(
                f"The column {name!r} is passed on as text, since its cells are not all plain numbers."
            )
    frame = pd.DataFrame(read)
    frame.attrs["notes"] = notes
    return frame
