"""Reads code for its uses of the tracked packages. It is parsed, and never run."""
