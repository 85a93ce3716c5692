"""Entries to changes: kind, effect and symbols. Pure, offline and deterministic. Start at `reading.py`."""
