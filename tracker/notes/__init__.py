"""Text to entries. Pure: no network, no database, no clock."""
