"""Runs code under two versions: a user's script in `compare`, and a framework's operators in `probe`."""
