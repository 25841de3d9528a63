"""The section on ranks."""
