"""The options with which each side really runs, its defaults included."""

from collections.abc import Mapping
from typing import Any

from bridge.engines.client import effective_options
from bridge.engines.estimators import build_estimator, parameters_of
from bridge.engines.records import Spec
from bridge.errors import InputError
from bridge.learners.options import parse_options
from bridge.studies.crosscheck.explain.algorithms.changes import classifier_of
from bridge.studies.crosscheck.explain.explanation import Table

# They change what is printed or kept, or how fast, and no prediction.
WITHOUT_EFFECT = frozenset(
    {
        "verbose", "n_jobs", "random_state", "warm_start", "oob_score", "store_covariance", "cache_size",
        "model", "trace", "do.trace", "importance", "localImp", "proximity", "keep.forest", "keep.inbag",
        "keep.data", "n.cores", "-num-decimal-places", "-num-slots",
    }
)  # fmt: skip


def options_of(spec: Spec) -> dict[str, Any]:
    """By name, or for Weka by flag. R and Weka are asked for theirs."""
    found: Mapping[str, Any]
    if spec.engine == "python":
        found = parameters_of(classifier_of(build_estimator(spec)))
    elif spec.engine == "weka":
        found = effective_options(spec)
    else:
        assert isinstance(spec.options, Mapping)
        defaults = effective_options(spec) if spec.engine == "r" else {}
        found = {name: _r_value(text) for name, text in defaults.items()} | dict(spec.options)
    return {
        name: value
        for name, value in found.items()
        if name not in WITHOUT_EFFECT and str(value) != "deprecated"
    }


def options_table(title: str, options: Mapping[str, Any]) -> Table:
    rows = [[name, " ".join(str(value).split())[:120]] for name, value in options.items()]
    return Table(title, ["option", "value"], rows or [["(none)", ""]])


def _r_value(text: str) -> Any:
    try:
        parsed = parse_options(f"value={text}", "r")
    except InputError:
        return text
    assert isinstance(parsed, Mapping)
    return parsed["value"]
