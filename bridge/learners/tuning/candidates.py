"""A tuned learner: its options hold ``tune(...)``, and its members are the candidates."""

from collections.abc import Callable
from dataclasses import replace

from bridge.learners.learner import Learner
from bridge.learners.tuning.grid import settings_of

_TUNED = ", tuned"


def with_candidates(learner: Learner, checked: Callable[[Learner], Learner]) -> Learner:
    """``checked`` asks a candidate's runtime about it, as it would if the values had been written out.

    There is no table yet, so a value that depends on the number of inputs is checked as 1.
    """
    title = learner.title.removesuffix(_TUNED)
    members = []
    for setting in settings_of(learner.options, n_inputs=1):
        members.append(checked(replace(learner, title=title, options=setting.options, members=())))
        _check_values(members[-1])
    accepts = replace(
        members[0].accepts,
        missing=all(member.accepts.missing for member in members),
        multiclass=all(member.accepts.multiclass for member in members),
        probabilities=any(member.accepts.probabilities for member in members),
    )
    return replace(
        members[0],
        title=title + _TUNED,
        options=learner.options,
        accepts=accepts,
        typed_table=any(member.typed_table for member in members),
        real_labels=any(member.real_labels for member in members),
        members=tuple(members),
    )


def _check_values(candidate: Learner) -> None:
    """scikit-learn checks values only in ``fit``, where a bad one would just narrow the search."""
    if candidate.engine != "python":
        return
    from bridge.engines.estimators import build_estimator, check_parameters

    with candidate.checking():
        check_parameters(build_estimator(candidate.spec(candidate.protocol or "paper")))
