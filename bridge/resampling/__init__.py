"""Resampling schemes: how rows are split, and how the splits' results combine."""
