"""What refits, and what does not."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from bridge import Classifier, DynamicSelector
from bridge.engines.versions import REVISIONS
from bridge.experiment.plan import Task, plan_jobs
from bridge.learners.catalogue.lookup import resolve
from bridge.paths import PACKAGE
from bridge.resampling.splits import Split
from tests.tables import answers, dataset, run

SPLIT = Split("10cv", 0, np.arange(20, 120), np.arange(20))
PRINT_KEYS = """
import bridge
from bridge.learners.catalogue.lookup import catalogue
from tests.experiment.test_keys import key
print(bridge.__file__, *(key(learner.id) for learner in catalogue()))
"""


def key(learner, data=None):
    (job,), _ = plan_jobs([Task(data or dataset(), [SPLIT], [resolve(learner)])], "sound", 1, training=False)
    return job.key


def test_a_comment_in_every_source_file_changes_no_key(tmp_path):
    for folder in ("bridge", "r", "java"):
        shutil.copytree(
            PACKAGE.parent / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for suffix, mark in {"py": "#", "R": "#", "java": "//"}.items():
        for file in tmp_path.rglob(f"*.{suffix}"):
            file.write_bytes(file.read_bytes() + f"\n{mark} A comment.\n".encode())
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE.parent)}
    ours, edited = (
        subprocess.check_output(
            [sys.executable, "-c", PRINT_KEYS], cwd=root, env=environment, text=True
        ).split()
        for root in (PACKAGE.parent, tmp_path)
    )
    assert edited[0].startswith(str(tmp_path))
    assert ours[1:] == edited[1:] and len(set(ours)) > 50


def test_a_revision_changes_the_keys_that_depend_on_it(monkeypatch):
    names = ["LDA", "J48", "OLA(pool=[LDA, NB])", "OLA(pool=[J48, NB])"]
    before = list(map(key, names))
    assert key(replace(resolve("LDA"), revision=99)) != before[0]
    pool = resolve(names[2])
    assert key(replace(pool, members=(replace(pool.members[0], revision=99), *pool.members[1:]))) != before[2]
    monkeypatch.setitem(REVISIONS, "weka", 99)
    assert [key(name) != old for name, old in zip(names, before, strict=True)] == [False, True, False, True]


def test_a_member_may_have_another_protocol_than_the_run():
    paper, sound = (DynamicSelector([Classifier("LDA", protocol=name), "NB"]) for name in ("paper", "sound"))
    assert key(paper) != key(sound)


def test_names_and_the_order_of_options_change_no_key():
    assert key("Forest=RF(ntree=9, mtry=2)") == key("RF(mtry=2, ntree=9)", dataset("another name"))


@pytest.mark.parametrize(
    "values",
    [
        (1, 1.0, "1", True, [1]),
        ({0: 2}, {"0": 2}),
        (np.arange(2000), np.where(np.arange(2000) == 999, 0, np.arange(2000))),
    ],
)
def test_values_that_print_alike_have_different_keys(values):
    assert len({key(replace(resolve("ET"), options={"x": value})) for value in values}) == len(values)


def test_a_tables_name_changes_no_fit_unless_it_is_public(tmp_path):
    tables = [dataset("one"), dataset("two"), replace(dataset("one"), seed_name="one")]
    seeds = [
        plan_jobs([Task(table, [SPLIT], [resolve("RT")])], "sound", 1, False)[0][0].seed for table in tables
    ]
    assert seeds[0] == seeds[1] != seeds[2]
    one, two = (run(tmp_path / table.name, "ET(n_estimators=5)", table) for table in tables[:2])
    assert list(answers(one).values()) == list(answers(two).values())


def test_two_names_for_one_learner_share_their_fits(tmp_path):
    made = run(tmp_path, "A=NB-py,B=NB-py")
    assert ([fit.learner for fit in made.fits], made.fitted) == (["A", "B", "A", "B"], 2)


def test_a_name_for_a_catalogue_implementation_carries_its_revision():
    assert resolve("mlr:classif.lda").like(replace(resolve("LDA"), revision=7)).revision == 7
