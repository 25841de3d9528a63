"""Every learner with an id, and the way from what a user wrote to a ``Learner``."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bridge.engines.records import Engine, Options
from bridge.errors import FitError, InputError
from bridge.learners.catalogue.benchmark import ALTERNATIVES, BENCHMARK, SELECTION_BASES
from bridge.learners.catalogue.beyond_papers import BEYOND_PAPERS
from bridge.learners.catalogue.counterparts import COUNTERPARTS
from bridge.learners.catalogue.originals import with_added_originals
from bridge.learners.catalogue.selectors import SELECTORS
from bridge.learners.learner import Learner, merged
from bridge.learners.options import parse_options, split_list, split_name

BENCHMARK_IDS = tuple(learner.id for learner in BENCHMARK)
_OTHERS = (*ALTERNATIVES, *SELECTION_BASES, *BEYOND_PAPERS, *SELECTORS, *COUNTERPARTS)
PREFIXES: dict[str, Engine] = {"mlr": "r", "weka": "weka", "py": "python"}


def catalogue() -> list[Learner]:
    """All learners. Where the user has added an original, it has the id and ours is ``ID-port``."""
    return [*with_added_originals(BENCHMARK), *_OTHERS]


def resolve(learner: str | Learner | Any, options: Options | None = None) -> Learner:
    """The learner that an id, an ``mlr:``, ``weka:`` or ``py:`` name, or an estimator object stands for.

    Options follow the name in parentheses, or are given apart. Anything that is not in the catalogue
    as it stands is checked with its engine, so that a misspelling stops a run before any fit.

    >>> resolve("rf").implementation
    'classif.randomForest'
    """
    if isinstance(learner, Learner):
        return _with_options(learner, options) if options else learner
    if not isinstance(learner, str):
        return _from_estimator(learner)
    name, written = split_name(learner)
    prefix, colon, implementation = name.partition(":")
    found = _direct(prefix.lower(), implementation.strip()) if colon else _listed(name)
    given = merged(parse_options(written, found.engine), options or {})
    if written:
        found = replace(found, id=f"{found.id}({written})")
    if colon:
        return _described(_given(found, given))
    return _with_options(found, given) if given else found


def resolve_all(learners: str | Iterable[str | Learner | Any]) -> list[Learner]:
    """Resolve a list, or one comma-separated text. Objects that share a name get their place in the list."""
    items = split_list(learners) if isinstance(learners, str) else list(learners)
    found = [resolve(item) for item in items]
    ids = [learner.id.lower() for learner in found]
    for at, item in enumerate(items):
        if ids.count(ids[at]) > 1 and not isinstance(item, str | Learner):
            found[at] = replace(found[at], id=f"{found[at].id}#{at + 1}")
    ids = [learner.id.lower() for learner in found]
    if repeated := [learner.id for learner in found if ids.count(learner.id.lower()) > 1]:
        raise InputError(f"The learner {repeated[0]} is named twice. Name each once.")
    if not found:
        raise InputError("No learner is named. `clinbridge learners` lists them.")
    return found


def _listed(name: str) -> Learner:
    known = {learner.id.lower(): learner for learner in catalogue()}
    ports = {f"{row.id}-port".lower(): replace(row, id=f"{row.id}-port") for row in BENCHMARK if row.port_of}
    if found := (ports | known).get(name.lower()):
        return found
    near = [known[match].id for match in difflib.get_close_matches(name.lower(), known, n=3)]
    if "." in name:
        near = [{"classif": "mlr:", "weka": "weka:"}.get(name.partition(".")[0], "py:") + name]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise InputError(f"There is no learner {name!r}.{hint} `clinbridge learners` lists them.")


def _direct(prefix: str, implementation: str) -> Learner:
    if prefix not in PREFIXES:
        raise InputError(f"There is no engine {prefix!r}. Start the name with mlr:, weka: or py:.")
    engine = "h2o" if prefix == "mlr" and implementation.startswith("classif.h2o.") else PREFIXES[prefix]
    twin = _twin(implementation) if engine != "python" or implementation.startswith("bridge.") else None
    return Learner(
        f"{prefix}:{implementation}",
        implementation,
        "other",
        engine,
        implementation,
        scaled=True,
        port_of=twin.port_of if twin else None,
        composite=twin.composite if twin else False,
        pooled=twin.pooled if twin else False,
        holds_rows=twin.holds_rows if twin else True,
        pair_bytes=twin.pair_bytes if twin else 0,
        reusable=engine != "python",
    )


def _twin(implementation: str) -> Learner | None:
    """The catalogue's row for this class. One of ours may go by its short name, as ``bridge.Ensemble``."""
    for row in (*BENCHMARK, *_OTHERS):
        if implementation in (row.implementation, f"bridge.{row.implementation.rpartition('.')[2]}"):
            return row
    return None


def _from_estimator(estimator: Any) -> Learner:
    import cloudpickle
    from sklearn.base import BaseEstimator, clone

    kind = type(estimator)
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise InputError(f"{estimator!r} is not a learner. Give an id, or an instance of an estimator.")
    if hasattr(estimator, "as_learner"):
        learner: Learner = estimator.as_learner()
        return learner
    named = _direct("py", f"{kind.__module__}.{kind.__qualname__}")
    pickled = cloudpickle.dumps(clone(estimator, safe=False))
    title = " ".join(repr(estimator).split()) if isinstance(estimator, BaseEstimator) else named.title
    learner = _described(replace(named, id=f"py:{kind.__name__}", title=title, pickled=pickled))
    return _with_pool(learner, estimator.pool) if learner.pooled else learner


def _given(learner: Learner, options: Options) -> Learner:
    if options and isinstance(options, Mapping) == (learner.engine == "weka"):
        form = 'one text, such as "-C 0.1"' if learner.engine == "weka" else "a dict"
        raise InputError(f"The options of {learner.id} must be {form}.")
    return replace(learner, options=merged(learner.options, options))


def _with_options(learner: Learner, options: Options) -> Learner:
    return replace(_described(_given(learner, options)), accepts=learner.accepts)


def _with_pool(selector: Learner, pool: object) -> Learner:
    """A selector is marked as a port if it can give a port's answers."""
    entries = split_list(pool) if isinstance(pool, str) else pool
    if not isinstance(entries, Sequence):
        raise InputError(f"The pool of {selector.id} must list learners, such as [LDA, J48].")
    ports = dict.fromkeys(member.port_of for member in map(resolve, entries) if member.port_of)
    # A pipeline is given the selector's table as it is, and few can take categories or missing values.
    composite = not any(hasattr(entry, "steps") for entry in entries)
    port_of = f"{' and '.join(ports)}, in its pool" if ports else None
    return replace(selector, composite=composite, port_of=port_of)


def _described(learner: Learner) -> Learner:
    from bridge.engines.client import describe

    if learner.pooled and isinstance(learner.options, Mapping) and "pool" in learner.options:
        learner = _with_pool(learner, learner.options["pool"])
    try:
        return replace(learner, accepts=describe(learner.spec("paper")))
    except FitError as error:
        raise InputError(f"Cannot use the learner {learner.id}: {error}") from error
