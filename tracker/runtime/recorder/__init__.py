"""Runs a user's script, and writes down what it computes.

This package runs in the environment under test, on Python 3.9 or newer, where nothing of ours is installed.
So it imports only itself and the standard library. A framework's part is a package with `install(writer)`.
"""
