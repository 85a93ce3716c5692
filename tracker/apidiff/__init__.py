"""A package's API as its wheel shows it, and the kinds of change between two versions."""
