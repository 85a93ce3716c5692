"""Runs a user's script in two environments, and finds where the runs part. docs/compare.md has the method."""
