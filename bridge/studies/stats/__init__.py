"""Rank tests on any table of scores."""
