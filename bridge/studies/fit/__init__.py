"""One learner fitted on a whole table, and saved."""
