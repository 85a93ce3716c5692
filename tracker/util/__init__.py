"""Helpers that know nothing of releases."""
