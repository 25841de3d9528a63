"""The rule for unnamed values, and names as users write them."""

import pytest

from bridge.engines.records import Spec
from bridge.engines.references import References
from bridge.errors import FitError


def references(*classes):
    return References.of(Spec("r", "classif.lda", classes=classes))


@pytest.mark.parametrize("classes", ["0 1", "no yes", "False True", "-1 1", "1 2 10", "Benign malignant"])
def test_unnamed_values_follow_sorted_labels(classes):
    values = list(range(len(classes.split())))
    assert references(*classes.split()).per_class("prior", values) == values


@pytest.mark.parametrize("classes", ["1 0", "control case", "Yes no", "no Yes", "1 10 2", "<5 >5"])
def test_an_order_that_depends_on_the_tool_is_refused_unless_the_values_are_equal(classes):
    found, size = references(*classes.split()), len(classes.split())
    assert found.per_class("prior", [1] * size) == [1] * size
    with pytest.raises(FitError, match="in which order"):
        found.per_class("prior", list(range(size)))


def test_a_label_may_be_a_number_or_differ_in_case():
    assert references("0.0", "1.0").per_class("wi", {1: 5}, default=1) == [1, 5]
    assert references("False", "True").per_class("wi", {"TRUE": 5, 0: 2}) == [2, 5]
    assert references("AA", "Aa").per_class("wi", {"Aa": 5}, default=1) == [1, 5]
    with pytest.raises(FitError, match="names 'aa'"):
        references("AA", "Aa").per_class("wi", {"aa": 5}, default=1)
    with pytest.raises(FitError, match="twice"):
        references("0", "1").per_class("wi", {1: 5, "1": 2}, default=1)
