"""Look for a table's values in a model's bytes."""

import numpy as np
import pandas as pd


def marked_table(rows=120):
    """Every input value is a marker: it is unlike any other, to many digits."""
    generator = np.random.default_rng(5)
    values = generator.normal(50, 7, (rows, 4))
    outcome = (values[:, 0] + values[:, 1] + generator.normal(0, 5, rows) > 100).astype(int)
    return pd.DataFrame(values, columns=list("abcd")).assign(outcome=outcome)


def proportion_of_rows_held(model, table):
    """The proportion of rows whose every value is in the model, as it is or after a usual rescaling."""
    values = table.drop(columns="outcome").to_numpy()
    centred, unit = values - values.mean(0), (values - values.min(0)) / np.ptp(values, axis=0)
    forms = [values, centred / values.std(0), centred / values.std(0, ddof=1), unit, 2 * unit - 1]
    content = b"".join(part.saved.native for part in model.contents.parts)
    held = np.zeros(len(values), dtype=bool)
    for kind, tolerance in (("<f8", 1e-11), (">f8", 1e-11), ("<f4", 1e-7), (">f4", 1e-7)):
        size = np.dtype(kind).itemsize
        reads = [np.frombuffer(content, kind, (len(content) - at) // size, at) for at in range(size)]
        with np.errstate(invalid="ignore"):
            numbers = np.concatenate(reads).astype(float)
            numbers = np.sort(numbers[np.abs(numbers) < 100])
        for form in forms:
            low, high = (np.searchsorted(numbers, form + side * tolerance * np.abs(form)) for side in (-1, 1))
            held |= (high > low).all(axis=1)
    return held.mean()
