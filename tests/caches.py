"""Splits each migration into statements once, not for every test's new database.

sqlite-utils does that a character at a time, which takes longer than many a test.
"""

import functools

import sqlite_utils.db

from tracker.store import schema


def install():
    split = sqlite_utils.db._iter_complete_sql_statements
    cached = functools.cache(lambda script: tuple(split(script)))
    for script in schema.MIGRATIONS:
        cached(script)
    sqlite_utils.db._iter_complete_sql_statements = cached
