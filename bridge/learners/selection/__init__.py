"""Dynamic classifier selection."""
