"""Compare two fitted models row by row, on the real rows and on made-up ones."""
