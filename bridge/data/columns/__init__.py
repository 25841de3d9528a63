"""From cells to values: numbers, categories and missing values."""
