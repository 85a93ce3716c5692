"""Keeps our own secrets from the processes that we start."""

import os
from collections.abc import Iterable

_SECRETS = {"GITHUB_TOKEN", "GH_TOKEN", "TRACKER_COMMENT_TOKEN", "TRACKER_INDEX_URL"}


def withhold(names: Iterable[str]) -> None:
    """Adds the variables that only the settings can name."""
    _SECRETS.update(name.upper() for name in names)


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() not in _SECRETS}
