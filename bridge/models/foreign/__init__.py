"""Fitted models of R, Weka, Python and other systems, opened as they are and never refitted."""
