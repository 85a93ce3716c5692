"""Resolves code against the sources of the old versions and of the new ones."""
