"""Find why a port differs from its original, and check the finding by running both again."""

from bridge.studies.crosscheck.explain.explanation import Explanation, Table

__all__ = ["Explanation", "Table"]
