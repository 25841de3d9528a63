"""The studies' datasets as a table."""

import pandas as pd

from bridge.data.public.catalogue import PUBLIC, availability


def list_datasets() -> pd.DataFrame:
    """List the datasets of the two studies. Nothing is downloaded.

    Returns
    -------
    pandas.DataFrame
        One row for each dataset, with the columns ``id``, ``dataset``, ``rows``, ``inputs``, ``status``
        (whether it is at hand), ``licence`` and ``credit``.

    Examples
    --------
    >>> int(list_datasets().set_index("id").loc["wdbc", "rows"])
    569
    """
    rows = [
        (name, entry.title, entry.rows, entry.inputs, availability(name), entry.licence, entry.credit)
        for name, entry in PUBLIC.items()
    ]
    return pd.DataFrame(rows, columns=["id", "dataset", "rows", "inputs", "status", "licence", "credit"])
