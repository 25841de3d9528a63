"""A port checked against its original."""
