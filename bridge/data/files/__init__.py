"""Readers: from a file or data frame to its cells under their column names."""
