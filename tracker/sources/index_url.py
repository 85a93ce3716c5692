"""Which package index the user's own tools use."""

import base64
import configparser
import os
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs

from tracker.errors import InputError
from tracker.util.text import read_text


def configured_index() -> str:
    for url in _candidates():
        if isinstance(url, str) and url.strip().startswith(("https://", "http://")):
            return url.strip()
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    return PYPI_SIMPLE_ENDPOINT


def _candidates() -> Iterator[object]:
    yield from map(os.environ.get, ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"))
    folders = [
        Path(sys.prefix),
        platformdirs.user_config_path("pip", appauthor=False, roaming=True),
        Path.home() / ".config/pip",
        Path.home() / ".pip",
        platformdirs.site_config_path("pip", appauthor=False),
        Path("/etc"),
    ]
    named = [Path(file) for file in [os.environ.get("PIP_CONFIG_FILE")] if file]
    for file in named + [folder / ("pip.ini" if os.name == "nt" else "pip.conf") for folder in folders]:
        parser = configparser.RawConfigParser()
        try:
            parser.read_string(read_text(file))
        except (InputError, configparser.Error):
            continue
        yield from (
            parser.get(s, key, fallback=None)
            for s in ("install", "global")
            for key in ("index-url", "index_url")
        )
    for folder in (
        platformdirs.user_config_path("uv", appauthor=False, roaming=True),
        Path.home() / ".config/uv",
        Path("/etc/uv"),
    ):
        try:
            uv = tomllib.loads(read_text(folder / "uv.toml"))
        except (InputError, tomllib.TOMLDecodeError):
            continue
        yield from (index.get("url") for index in uv.get("index", ()) if index.get("default"))
        yield uv.get("index-url") or uv.get("pip", {}).get("index-url")


def split_login(url: str) -> tuple[str, str | None]:
    """The address without its user and password, and those as HTTP Basic credentials."""
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    pair = unquote(login if ":" in login else f"{login}:")
    return parts._replace(netloc=host).geturl().rstrip("/"), base64.b64encode(
        pair.encode()
    ).decode() if login else None
