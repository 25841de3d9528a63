"""Fitted models as plain arrays, which predict with no help from the library that fitted them."""
