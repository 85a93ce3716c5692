"""A project: its files, its pins, and the upgrades that follow from them."""
