"""This folder is put on PYTHONPATH, so every Python of a run imports `sitecustomize` from it as it starts.

It runs on Python 3.9 or newer, where nothing of ours is installed, and imports only the standard library.
"""
