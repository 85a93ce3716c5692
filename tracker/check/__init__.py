"""A project's pins and code against the changes."""
