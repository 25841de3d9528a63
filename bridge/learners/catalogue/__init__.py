"""The learners that have an id, and the way from a name to a learner."""
