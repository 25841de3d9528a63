"""Performance measures of stored predictions, with their confidence intervals."""
