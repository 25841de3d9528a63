"""Learners compared on a user's own tables."""
