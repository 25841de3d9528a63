"""A fitted model on new patients."""
