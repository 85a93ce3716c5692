"""Where things are, from arguments first and then the environment."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.config import tracked as config
from tracker.errors import InputError
from tracker.util import children, limits
from tracker.util.text import digest, read_text

if TYPE_CHECKING:
    from tracker.config.indexes import Index

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Settings:
    config: config.Config
    sources_path: Path
    data_dir: Path
    offline: bool = False
    github_api: str = "https://api.github.com"
    osv_api: str = "https://api.osv.dev"
    index_url: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    base_url: str | None = None
    timeout: float = 40.0
    cache_bytes: int = limits.CACHE_BYTES
    # The folder of the project that is being checked, which may name indexes of its own.
    project: Path | None = None

    @cached_property
    def indexes(self) -> "list[Index]":
        from tracker.config import indexes

        return indexes.find(self.index_url, self.project)

    @property
    def index_key(self) -> str:
        """A key that is the same wherever each package comes from the same index."""
        routes = []
        for index in self.indexes:
            routes.append((index.url, sorted(pin.package for pin in index.pins)))
        return digest(routes, length=8)

    @property
    def database(self) -> Path:
        return self.data_dir / "tracker.db"

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @property
    def site_dir(self) -> Path:
        return self.data_dir / "site"


def load(
    sources: StrPath | None = None,
    data_dir: StrPath | None = None,
    offline: bool = False,
    base_url: str | None = None,
) -> Settings:
    own = _path(sources, "TRACKER_SOURCES") or _local_sources()
    loaded = config.load(own or config.shipped())
    children.withhold(channel.url_env for channel in loaded.notify.values())
    token = _env("GITHUB_TOKEN") or _env("GH_TOKEN")
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("GITHUB_TOKEN holds spaces or other characters that no token has.")
    return Settings(
        config=loaded,
        sources_path=own or config.shipped(),
        data_dir=_path(data_dir, "TRACKER_DATA_DIR") or _default_data_dir(own),
        offline=offline or (_env("TRACKER_OFFLINE") or "0").lower() not in ("0", "false", "no", "off"),
        github_api=_address("TRACKER_GITHUB_API") or Settings.github_api,
        osv_api=_address("TRACKER_OSV_API") or Settings.osv_api,
        index_url=_address("TRACKER_INDEX_URL"),
        token=token,
        base_url=_address("TRACKER_BASE_URL", base_url) or loaded.site.base_url,
        timeout=_number("TRACKER_TIMEOUT", "seconds") or Settings.timeout,
        cache_bytes=_cache_bytes(),
    )


def _env(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def _path(given: StrPath | None, variable: str) -> Path | None:
    value = given or _env(variable)
    return Path(value).expanduser().absolute() if value else None


def _address(variable: str, given: str | None = None) -> str | None:
    value = given or _env(variable)
    if not value:
        return None
    try:
        return config.web_address(value).rstrip("/")
    except ValueError as error:
        raise InputError(f"{variable} is not a web address. Start it with https://") from error


def _number(variable: str, unit: str) -> float | None:
    value = _env(variable)
    if value is None:
        return None
    if not re.fullmatch(r"\d+(\.\d+)?", value):
        raise InputError(f"{variable}: '{value}' is not a number of {unit}.")
    return float(value)


def _cache_bytes() -> int:
    megabytes = _number("TRACKER_CACHE_MB", "megabytes")
    return limits.CACHE_BYTES if megabytes is None else int(megabytes * limits.MB)


def _local_sources() -> Path | None:
    """`./sources.yaml`, if it is ours: other tools use that name too."""
    path = Path("sources.yaml").absolute()
    if path.is_file() and re.search(r"""^\{?\s*["']?tracker["']?\s*:\s*["']?\d""", read_text(path), re.M):
        return path
    return None


def overlooked_sources(loaded: Settings) -> Path | None:
    """A `./sources.yaml` that is not in use for lack of `tracker: 1`, though it seems meant for us."""
    path = Path("sources.yaml")
    if loaded.sources_path != config.shipped() or not path.is_file() or _local_sources():
        return None
    return path if re.search(r"(?m)^packages:", read_text(path)) else None


def _default_data_dir(own_sources: Path | None) -> Path:
    if own_sources:
        return own_sources.parent / "data"
    import platformdirs

    return platformdirs.user_data_path("ml-release-tracker", appauthor=False)
