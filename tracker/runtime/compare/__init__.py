"""Runs a user's script in two environments, and finds where the runs diverge."""
