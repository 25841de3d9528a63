"""A file as a plain data frame, with no roles decided."""

import pandas as pd

from bridge.data.columns.column import columns_of
from bridge.data.columns.numbers import Numbers
from bridge.data.files.readers import Source, open_table
from bridge.data.options import DataOptions


def read_table(path: Source, options: DataOptions | None = None) -> pd.DataFrame:
    """Every column of a file: as floats if it holds numbers, else as text.

    ``attrs["notes"]`` has a sentence for anything that was passed over, such as a closing row of means.
    """
    options = options or DataOptions()
    table = open_table(path, options)
    columns = columns_of(table, options)
    numbers = Numbers(columns.values(), options.decimal)
    frame = pd.DataFrame(
        {name: numbers.of(cells) if cells.is_numeric else cells.as_text() for name, cells in columns.items()}
    )
    frame.attrs["notes"] = list(table.notes)
    return frame
