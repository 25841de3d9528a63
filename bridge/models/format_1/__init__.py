"""The migration from format 1, whose Python parts were pickles."""
