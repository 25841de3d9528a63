from dataclasses import fields

import pytest

import bridge
from bridge.learners.catalogue.lookup import resolve_all
from bridge.studies.keywords import DataKeywords, RunKeywords
from tests.learners.test_users_estimators import clinic


def test_type_checkers_know_each_option_and_no_other():
    assert {"target", *DataKeywords.__annotations__} == {each.name for each in fields(bridge.DataOptions)}
    assert set(RunKeywords.__annotations__) == {each.name for each in fields(bridge.RunOptions)}


def test_functions_that_print_nothing_take_progress_too():
    X, y = clinic()
    table = X.assign(outcome=y)
    assert bridge.check(table, "outcome", positive="dead", progress=False).rows == len(X)
    model = bridge.fit(table, "outcome", positive="dead", learner="NB-py", progress=False)
    assert len(bridge.predict(model, X, progress=False).table) == len(X)
    with pytest.raises(bridge.InputError, match="true or false"):
        bridge.predict(model, X, progress="no")


def test_unknown_learners_are_listed_together():
    with pytest.raises(bridge.InputError, match=r"(?s)no learner 'LDX'.*no learner 'forrest'"):
        resolve_all("LDX,LR,forrest")
