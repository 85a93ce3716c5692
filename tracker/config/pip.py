"""pip's settings, which say how this machine reaches the outside."""

import configparser
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tracker.errors import InputError
from tracker.util.text import read_text


class PipSetting(NamedTuple):
    value: str
    # The variable or the file that gives it.
    origin: str


class _Parser(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        """pip takes `index_url` for `index-url`."""
        return optionstr.lower().replace("_", "-")


def variable(name: str) -> PipSetting | None:
    value = os.environ.get(name, "").strip()
    return PipSetting(value, name) if value else None


def setting(key: str) -> PipSetting | None:
    """What `pip install` would take."""
    if given := variable(f"PIP_{key.upper().replace('-', '_')}"):
        return given
    parsed = list(_parsed())
    for section in ("install", "global"):
        for file, parser in parsed:
            if value := parser.get(section, key, fallback=""):
                return PipSetting(value.strip().strip("'\""), str(file))
    return None


def _parsed() -> Iterator[tuple[Path, configparser.RawConfigParser]]:
    for file in _files():
        parser = _Parser(strict=False)
        try:
            parser.read_string(read_text(file))
        except (InputError, configparser.Error):
            continue
        yield file, parser


def _files() -> list[Path]:
    """pip's configuration files. Those that count most come first."""
    import platformdirs

    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    folders = [Path(sys.prefix)]
    if not (named and Path(named).exists()):
        folders.append(platformdirs.user_config_path("pip", appauthor=False, roaming=True))
        folders += [Path.home() / ".config/pip", Path.home() / ".pip"]
    folders += [Path("/etc"), platformdirs.site_config_path("pip", appauthor=False)]
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    files = [folder / name for folder in folders]
    if named:
        files.insert(0, Path(named))
    return files
