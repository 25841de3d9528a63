"""The studies' datasets as a table."""

import pandas as pd

from bridge.data.public.catalogue import PUBLIC, availability


def list_datasets() -> pd.DataFrame:
    """Each dataset's size, whether it is at hand, its terms and its credit. Nothing is downloaded."""
    rows = [
        (name, entry.title, entry.rows, entry.inputs, availability(name), entry.licence, entry.credit)
        for name, entry in PUBLIC.items()
    ]
    return pd.DataFrame(rows, columns=["id", "dataset", "rows", "inputs", "status", "licence", "credit"])
