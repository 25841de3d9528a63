"""What each side is given under the ``raw`` protocol, and words for whatever stands in front of a port."""

from dataclasses import replace

import cloudpickle
import pandas as pd

from bridge.data.dataset import Dataset, levels_of
from bridge.engines import client, needs
from bridge.engines.estimators import build_estimator
from bridge.engines.needs import selects_categories
from bridge.errors import FitError
from bridge.experiment.keys import table_key
from bridge.learners.encoding import table_of
from bridge.learners.learner import Learner, ProtocolName
from bridge.prose import listed, listing
from bridge.resampling.splits import Split
from bridge.studies.crosscheck.raw_estimator import Form, OnRawTable

# The protocol by which engines get categories as such. `as_given` takes all else out of it.
CARRIER: ProtocolName = "sound"


def as_given(learner: Learner, dataset: Dataset, split: Split, timeout: float) -> tuple[Learner, str]:
    """The learner with its own defaults on the table as it is, and any coding that it needs."""
    learner.spec("paper")  # Refuses one that was made for another protocol.
    plain = replace(
        learner,
        sound_options={},
        sound_implementation=None,
        scaled=False,
        flags_as_levels=False,
        learns_missing=True,
        protocol=None,
    )
    if not learner.user_code:
        return plain, _indicators(plain, dataset)
    offers = _offers(plain, dataset)
    taken = (offer for offer in offers if len(offers) == 1 or _runs(offer[0], dataset, split, timeout))
    return next(taken, offers[0])


def in_front(port: Learner, dataset: Dataset, protocol: ProtocolName) -> str:
    """What ``paper`` or ``sound`` does to this dataset before the port sees it."""
    spec, categories = port.spec(protocol), _categories(dataset)
    if protocol == "paper":
        return f"{listed(categories)} coded as whole numbers for both sides" if categories else ""
    steps = {
        "imputation": spec.missing == "impute" and bool(dataset.inputs.isna().any(axis=None)),
        f"indicator columns for {listed(categories)}": bool(categories) and not spec.accepts.categories,
        "standardisation": spec.scaled and not port.prepares_inputs,
    }
    if not (used := [step for step, is_used in steps.items() if is_used]):
        return ""
    unless = ", unless it does that itself" if port.prepares_inputs else ""
    return f"{listing(used)} in front of the port{unless}"


def _categories(dataset: Dataset, more_than: int = 0) -> list[str]:
    pairs = zip(dataset.inputs.columns, levels_of(dataset.inputs), strict=True)
    return [str(name) for name, levels in pairs if len(levels or ()) > more_than]


def _indicators(learner: Learner, dataset: Dataset) -> str:
    accepts = learner.accepts
    if learner.prepares_inputs or (accepts.categories and not accepts.max_levels):
        return ""
    coded = _categories(dataset, accepts.max_levels or 0 if accepts.categories else 0)
    return f"indicator columns for {listed(coded)}" if coded else ""


def _offers(learner: Learner, dataset: Dataset) -> list[tuple[Learner, str]]:
    """The raw table first, and then the least that may make a user's estimator run."""
    estimator, columns = build_estimator(learner.spec(CARRIER)), list(dataset.inputs.columns)
    categories = listed(_categories(dataset))
    words: dict[Form, str] = {"text": "", "array": ""}
    if categories:
        words = {
            "text": "",
            "category": f"{categories} as pandas categories",
            "array": f"{categories} coded as whole numbers",
        }
        if selects_categories(estimator):
            del words["text"]
        if needs.refers_to_columns(estimator):
            del words["array"]
    elif dataset.inputs.columns.equals(pd.RangeIndex(len(columns))):
        del words["text"]

    def wrapped(form: Form, real_labels: bool) -> Learner:
        pickled = cloudpickle.dumps(OnRawTable(estimator, columns, levels_of(dataset.inputs), form))
        return replace(
            learner,
            pickled=pickled,
            options={},
            prepares_inputs=True,
            typed_table=False,
            real_labels=real_labels,
        )

    return [
        (wrapped(form, real_labels), coding)
        for form, coding in words.items()
        for real_labels in dict.fromkeys([learner.real_labels, True])
    ]


def _runs(learner: Learner, dataset: Dataset, split: Split, timeout: float) -> bool:
    table, spec = table_of(dataset, CARRIER), learner.spec_for(CARRIER, dataset.classes, dataset.inputs)
    try:
        client.evaluate(table_key(table), table, spec, 0, split.train, split.test, timeout=timeout)
    except FitError:
        return False
    return True
