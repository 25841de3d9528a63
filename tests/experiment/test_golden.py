import pytest

from tests.experiment import golden

ANSWER = {"rows": [0, 1], "labels": [0, 1], "scores": [[0.5, 0.5], [0.2, 0.8]]}


@pytest.mark.parametrize("case", golden.CASES, ids=", ".join)
def test_no_prediction_changes_without_a_new_revision(case):
    stored = golden.load()["learners"]
    found = golden.predict([learner for learner in golden.learners() if learner.id in stored], *case)
    changed = [
        name for name in found if not golden.same(name, found[name], stored[name]["cases"][", ".join(case)])
    ]
    assert not changed, f"If that is meant, raise their revisions and run `{golden.RENEW}`."


def test_every_learner_is_recorded_under_its_present_revisions():
    stored = {name: entry["revisions"] for name, entry in golden.load()["learners"].items()}
    present = {learner.id: golden.revisions(learner) for learner in golden.learners()}
    assert present == stored, f"Run `{golden.RENEW}`."


def entry(revision, **changes):
    return {"LDA": {"revisions": {"learner": revision}, "cases": {"paper": {**ANSWER, **changes}}}}


@pytest.mark.parametrize(
    "change", [{"scores": [[0.5, 0.5], [0.201, 0.799]]}, {"labels": [0, 0]}, {"rows": [0, 2]}]
)
def test_renewal_takes_changed_predictions_only_with_a_new_revision(change):
    with pytest.raises(ValueError, match="LDA have changed"):
        golden.renewed(entry(1), entry(1, **change))
    assert golden.renewed(entry(1), entry(2, **change)) == entry(2, **change)


def test_rounding_is_no_change_and_is_not_recorded():
    rounded = entry(1, labels=[1, 1], scores=[[0.4999999, 0.5000001], [0.2, 0.8]])
    assert golden.renewed(entry(1), rounded) == entry(1)
