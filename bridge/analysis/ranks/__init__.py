"""Ranks of learners over datasets, and tests on them."""
