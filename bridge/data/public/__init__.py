"""The public datasets of the two studies."""
