"""Which upgrades a check is about."""
