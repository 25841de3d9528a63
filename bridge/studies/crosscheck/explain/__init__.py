"""Find why a port differs from its original, and check the finding by running both again."""

from bridge.studies.crosscheck.explain.algorithms.search import explain_algorithms
from bridge.studies.crosscheck.explain.explanation import Explanation, Table
from bridge.studies.crosscheck.explain.fitted.diagnosis import explain_fitted

__all__ = ["Explanation", "Table", "explain_algorithms", "explain_fitted"]
