"""What a wheel offers to its users, read without importing it, and what differs between two."""
