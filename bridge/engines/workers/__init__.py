"""The processes that the runtimes live in."""
