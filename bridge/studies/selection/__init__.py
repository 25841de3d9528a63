"""The study of dynamic selection."""
