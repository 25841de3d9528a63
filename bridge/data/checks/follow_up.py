"""Recognise the time to the event or to censoring, which is part of the outcome and no input."""

import numpy as np
import pandas as pd

from bridge.arrays import Floats, Ints
from bridge.data.checks.kinds import evenly_spread
from bridge.data.checks.names import Hint
from bridge.data.checks.profile import Profile
from bridge.data.findings import option


def follow_up_question(name: str, rows: Ints, profile: Profile) -> str | None:
    """``rows`` are a sample of those in which the input is known. Of two classes, the second is the event."""
    values, outcome, n_classes = profile.columns[name][rows], profile.outcome[rows], profile.outcome.max() + 1
    if len(values) < 20 or values.min() < 0 or values.max() <= 1:
        return None
    if not any(
        _is_follow_up(name, values[outcome != code], values[outcome == code], n_classes > 2 or code == 0)
        for code in range(n_classes)
    ):
        return None
    hinted = Hint.TIME.in_name(name) or Hint.FOLLOW_UP.in_name(name)
    if not hinted and _follows_another(name, rows, profile):
        return None
    return (
        f"The column {name!r} looks like a follow-up time: it starts low, and ends sooner in one class. "
        "The time to an event or to censoring is only known with the outcome. If that is what it is, give "
        f"{option('--drop', name)}. If it is known beforehand, give {option('--keep', name)}."
    )


def _is_follow_up(name: str, events: Floats, censored: Floats, expected_way: bool) -> bool:
    """Events come from the start and cut follow-up short, while the study's end bounds the rest."""
    if min(len(events), len(censored)) < 5:
        return False
    low, middle, high = np.quantile(censored, [0.01, 0.5, 0.99])
    start = np.quantile(events, 0.03) / (high or 1)
    if start > 0.4 or np.mean(events == 0) > 0.4:
        return False
    ordered = np.sort(censored)
    longer = (
        len(censored) - (np.searchsorted(ordered, events) + np.searchsorted(ordered, events, "right")) / 2
    )
    auc = longer.mean() / len(censored)
    z = (auc - 0.5) / np.sqrt((1 / len(events) + 1 / len(censored)) / 12)
    # A laboratory value has a long upper tail: this is 5.7 for an exponential one, and 1 for a uniform one.
    tail = (high - middle) / max(middle - low, 1e-12)
    steps = len(np.unique(np.append(events, censored)))
    # Follow-up from a landmark starts later, and then the difference must be plain.
    if start > 0.2 and (auc < 0.7 or tail > 2):
        return False
    if Hint.FOLLOW_UP.in_name(name) and steps > 5:
        return bool(z > 2)
    if not expected_way or steps <= 20 or Hint.AGE.in_name(name):
        return False
    if Hint.TIME.in_name(name) and tail < 5 and auc > 0.57 and z > 2.5:
        return True
    # With no hint, the events must also crowd towards the start, or the others be heaped at the end.
    early = np.quantile(events, 0.1) < 0.14 * high and (np.median(events) < high / 3 or tail < 0.6)
    early &= start < 0.08
    shaped = steps > 31 and not evenly_spread(np.sort(np.append(events, censored)))
    return bool(early and shaped and z > 4 and auc > 0.75 and tail < (2.5 if auc > 0.8 else 1.7))


def _follows_another(name: str, rows: Ints, profile: Profile) -> bool:
    """Whether it is closely correlated with another input, as measurements are and a time of death is not."""
    ranks = pd.DataFrame(profile.ranks(rows).middle, columns=list(profile.sorted_samples)).fillna(0.5)
    others = ranks.drop(columns=name, errors="ignore").loc[:, lambda columns: columns.std() > 0]
    return bool((others.corrwith(pd.Series(profile.columns[name][rows]).rank()).abs() > 0.75).any())
