"""Nested tuning: options written as ``tune(...)`` are chosen on inner splits of the training rows."""
