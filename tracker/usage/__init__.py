"""The user's project: its files, its pins and its references."""
