import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.learners.catalogue.selectors import METHODS
from bridge.learners.selection.competence import Competence, CompetenceScores, ValidationResults
from bridge.learners.selection.grid import baseline_hits, selected_labels, tie_vote_labels, vote
from bridge.learners.selection.methods import PRECISION, cases, choose
from bridge.learners.selection.region import Regions
from tests.learners.selection import plain

TRUTH = "000111"


def answers(*learners):
    """A learner is its labels for TRUTH's rows, or those and the probability that it gives them."""
    pairs = [(each, 1.0) if isinstance(each, str) else each for each in learners]
    labels = np.array([list(map(int, text)) for text, _ in pairs]).T
    sure = np.array([confidence for _, confidence in pairs])[:, None]
    return np.array(list(map(int, TRUTH))), labels, np.where(np.eye(2)[labels], sure, 1 - sure)


def competence_of(validation, training, inside, predicted=None):
    record = ValidationResults(
        *validation[:2], CompetenceScores.of(*validation), CompetenceScores.of(*training)
    )
    return Competence(record, Regions.of(inside), predicted)


def example(near, validation, training=None, predicted=None):
    inside = np.isin(np.arange(len(TRUTH)), near)[None]
    predicted = None if predicted is None else np.array([predicted])
    return competence_of(answers(*validation), answers(*training or validation), inside, predicted)


def decided(method, competence):
    pool = list(range(competence.record.labels.shape[1]))
    choice = choose(method, competence, pool)
    return cases(competence, pool)[0], choice.learner[0], choice.deciding_rule[0]


def test_standing():
    standing = CompetenceScores.of(*answers(("100111", 0.8), "000100"))
    np.testing.assert_allclose(standing.accuracy, [5 / 6, 4 / 6])
    np.testing.assert_allclose(standing.recall, [[2 / 3, 1], [1, 1 / 3]])
    np.testing.assert_allclose(standing.error, [(5 * 0.2 + 0.8) / 6, 2 / 6])


@pytest.mark.parametrize("method", METHODS[:6])
def test_case_2_uses_the_survivor_however_poor_it_is_elsewhere(method):
    assert decided(method, example([0], ["100111", "011000"])) == (2, 1, "removal")


def test_case_1_chooses_from_the_whole_pool():
    assert decided("A1-CA", example([0], ["110111", "100111"])) == (1, 1, "validation accuracy")


def test_case_3_chooses_among_the_survivors_only():
    assert decided("A1-CA", example([0], ["100111", "011100", "001110"])) == (3, 2, "validation accuracy")


def test_recall_is_of_the_regions_majority_class_and_of_the_first_on_a_tie():
    learners = ["001111", "000110"]
    assert decided("A2-CR", example([0, 3, 4], learners)) == (3, 0, "validation recall")
    assert decided("A2-CR", example([0, 3], learners)) == (3, 1, "validation recall")


@pytest.mark.parametrize(
    ("method", "near", "expected"),
    [
        ("A1-CA", [1], (3, 1, "training accuracy")),
        ("A1-CR", [1], (3, 1, "training recall")),
        ("A2-CA", [1], (3, 2, "validation MAE")),
        ("A2-CR", [0], (1, 2, "validation MAE")),
        ("A3-CA", [0], (1, 1, "training accuracy")),
        ("A3-CA", [1], (3, 2, "validation MAE")),
    ],
)
def test_a_tie_on_validation_goes_on_by_strategy(method, near, expected):
    validation = [("100111", 0.6), ("100111", 0.6), ("100111", 0.9)]
    assert decided(method, example(near, validation, ["100111", TRUTH, "100111"])) == expected


def test_a_tie_on_training_goes_to_the_least_training_error():
    competence = example([0], [TRUTH, (TRUTH, 0.6)], [(TRUTH, 0.7), (TRUTH, 0.9)])
    assert decided("A1-CA", competence) == (3, 1, "training MAE")


@pytest.mark.parametrize("method", [*METHODS, PRECISION])
def test_the_last_tie_goes_to_the_first_in_the_pool(method):
    competence = example([0], [TRUTH, TRUTH], predicted=[0, 0])
    assert decided(method, competence) == (3, 0, "pool order")
    assert choose(method, competence, [1, 0]).learner[0] == 0


def test_ola_and_the_two_forms_of_lca_differ():
    competence = example([0, 1, 2, 3, 4], ["000101", "111111", "011001"], predicted=[0, 1, 0])
    np.testing.assert_allclose(competence.local_accuracy, [[4 / 5, 2 / 5, 1 / 5]])
    np.testing.assert_allclose(competence.class_accuracy, [[1, 1, 1 / 3]])
    np.testing.assert_allclose(competence.class_precision, [[3 / 4, 2 / 5, 1 / 3]])


def test_lca_is_zero_if_the_region_lacks_the_predicted_class():
    assert example([0, 1], [TRUTH, "100111"], predicted=[1, 0]).class_accuracy.tolist() == [[0, 0.5]]


def test_baselines_and_a_vote_among_the_tied():
    competence = example([0], ["000110", ("000110", 0.6), "001110", "111111"], predicted=[0, 1, 1, 0])
    probabilities = np.eye(2)[competence.predicted]
    assert selected_labels("OLA", competence, [0, 1, 2, 3]).tolist() == [0]
    assert tie_vote_labels("OLA", competence, [0, 1, 2, 3], probabilities).tolist() == [1]
    hits = baseline_hits(competence, [1, 0, 2], probabilities, np.array([0]))
    assert {name: bool(hit[0]) for name, hit in hits.items()} == {
        "best single": True,
        "majority vote": False,
        "oracle": True,
    }


def test_probabilities_settle_a_tied_vote_only():
    probabilities = np.array([[[0.6, 0.4], [0, 1], [0.6, 0.4]]])
    assert vote(np.array([[0, 1]]), probabilities[:, :2]).tolist() == [1]
    assert vote(np.array([[0, 1, 0]]), probabilities).tolist() == [0]


@settings(max_examples=150)
@given(
    st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 6), st.permutations(range(5)), st.integers(2, 5)
)
def test_every_method_matches_a_plain_reading(seed, classes, size, order, pool_size):
    random, pool = np.random.default_rng(seed), order[:pool_size]

    def drawn():
        truth = random.integers(classes, size=size)
        labels = np.where(
            random.random((size, 5)) < 0.6, truth[:, None], random.integers(classes, size=(size, 5))
        )
        blur = random.choice([0, 0.25], (5, 1))
        return truth, labels, (1 - blur) * np.eye(classes)[labels] + blur / classes

    validation, training, predicted = drawn(), drawn(), random.integers(classes, size=(8, 5))
    inside = random.random((8, size)) < 0.4
    inside[np.arange(8), random.integers(size, size=8)] = True
    competence = competence_of(validation, training, inside, predicted)
    for method in (*METHODS, PRECISION):
        expected = [
            plain.choose(method, pool, np.flatnonzero(near), labels, validation, training)
            for near, labels in zip(inside, predicted, strict=True)
        ]
        assert [pool[place] for place in choose(method, competence, pool).learner] == expected
