"""`sources.yaml`: what to track, and when."""

import re
from datetime import timedelta
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote
from zoneinfo import ZoneInfo, available_timezones

from packaging.utils import InvalidName, canonicalize_name
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from tracker.addresses import without_login
from tracker.config import feeds
from tracker.errors import InputError
from tracker.model import versions
from tracker.model.changes import Effect, Kind
from tracker.model.discoveries import Discovery
from tracker.model.record import Record
from tracker.util import yamlfile
from tracker.util.text import read_text, suggest, unique

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def canonical(name: str) -> str:
    """A package's name as the index spells it."""
    return canonicalize_name(name.strip())


def kind_of(source: str) -> str:
    """A package may have several sources of a kind, which are then named like `guide:PATH`."""
    return source.partition(":")[0]


def _duration(value: object) -> object:
    if isinstance(value, timedelta):
        return value
    units = "s|sec|second|m|min|minute|h|hr|hour|d|day|w|week"
    found = re.fullmatch(rf"(\d{{1,6}}(?:\.\d+)?) ?({units})s?", str(value).strip().lower())
    if not found or not float(found[1]):
        raise ValueError(f"'{value}' is not a length of time. Write it like 30m, 6h or 1d")
    return timedelta(seconds=float(found[1]) * _UNITS[found[2][0]])


def _repository(value: str) -> str:
    name = re.sub(r"^(https?://)?(www\.)?github\.com/|(\.git)?/?$", "", value.strip())
    if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", name):
        raise ValueError(f"'{value}' is not a repository. Write it as owner/name")
    return name


def web_address(value: str) -> str:
    if not re.fullmatch(r"https?://[^/\s]+\S*", value):
        raise ValueError(f"'{value}' is not a web address. Start it with https://")
    return value


def _name(value: str) -> str:
    try:
        return canonicalize_name(value, validate=True)
    except InvalidName as error:
        raise ValueError(f"'{value}' is not a name. Use letters, digits and hyphens") from error


def _paths(value: object) -> object:
    if value is None or value == "":
        return ()
    paths = [value] if isinstance(value, str) else value
    if not isinstance(paths, list | tuple) or not all(isinstance(path, str) and path for path in paths):
        raise ValueError("expected a path, or a list of paths. Write it like [CHANGELOG.md, docs/NEWS.md]")
    return tuple(dict.fromkeys(paths))


def _version(value: object) -> str:
    if isinstance(value, float):
        raise ValueError(
            f"YAML reads {value} as a number, and 1.10 as 1.1. Write all three parts, like 5.0.0"
        )
    if (version := versions.parse(str(value))) is None:
        raise ValueError(f"'{value}' is not a version. Write it like 5.0.0")
    return versions.normalise(version)


def _tag_form(value: object) -> object:
    if value not in ("versions", "any") and not (isinstance(value, str) and value.count("{version}") == 1):
        raise ValueError(f"'{value}' is not a form of tags. Write versions, any, or like \"py-{{version}}\"")
    return value


def _word(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"YAML does not read {value} as text. Put it in quotes")
    if not value.strip():
        raise ValueError("a word is empty. Take it out")
    return value.strip()


Paths = Annotated[tuple[str, ...], BeforeValidator(_paths)]
Duration = Annotated[timedelta, BeforeValidator(_duration)]
WebAddress = Annotated[str, AfterValidator(web_address)]
Name = Annotated[str, AfterValidator(_name)]


class StrictTable(Record):
    model_config = ConfigDict(extra="forbid")


class Page(StrictTable):
    """Notes on a web page."""

    url: WebAddress
    selector: str
    links: str | None = None
    version: str | None = None

    @field_validator("selector", "links")
    @classmethod
    def _valid_css(cls, value: str | None) -> str | None:
        import soupsieve

        try:
            soupsieve.compile(value or "*")
        except (soupsieve.SelectorSyntaxError, NotImplementedError) as error:
            raise ValueError(f"'{value}' is not a CSS selector. Write it like div.body") from error
        return value


class Package(StrictTable):
    github: Annotated[str, AfterValidator(_repository)] | None = None
    changelog: Paths = ()
    archive: Paths = ()
    guides: dict[Annotated[str, BeforeValidator(_version)], Paths] = Field(default_factory=dict)
    page: Page | None = None
    releases: bool = True
    stats: bool = True
    index: bool = True
    advisories: bool = True
    matrix: str | None = None
    inspect: bool = True
    pinned_as: tuple[Name, ...] = ()
    advisories_as: tuple[Name, ...] = ()
    companions: tuple[Name, ...] = ()
    tags: Annotated[Literal["versions", "any"] | str, BeforeValidator(_tag_form)] = "versions"
    prereleases: bool = False
    module: str | None = None
    tensor_class: str | None = None
    aliases: dict[str, str] = Field(default_factory=dict)

    # The settings as the user wrote them, where a search has added to them.
    _stated: "Package | None" = PrivateAttr(default=None)

    @model_validator(mode="before")
    @classmethod
    def _needs_no_key(cls, value: object) -> object:
        return {} if value is None else value

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        for key in ("changelog", "guides", "matrix"):
            if getattr(self, key) and self.page and not self.github:
                raise ValueError(f"'{key}' is a path in a repository. Add 'github: owner/name'")
        if not (self.index or self.github or self.page):
            raise ValueError("without the index, its notes cannot be found. Add 'github: owner/name'")
        return self

    @property
    def stated(self) -> "Package":
        return self._stated or self

    @property
    def needs_discovery(self) -> bool:
        """Whether its settings leave it to us to find its repository."""
        return not (self.stated.github or self.stated.page)

    def completed(self, discovery: Discovery) -> "Package":
        """With what a search found in the place of each key that is not given."""
        stated = self.stated
        found = {key: value for key, value in discovery.settings.items() if not stated.gives(key)}
        completed = stated.model_copy(update=found)
        completed._stated = stated
        return completed

    def gives(self, key: str) -> bool:
        return key in self.model_fields_set and getattr(self, key) is not None

    @property
    def changelogs(self) -> dict[str, str]:
        """Each changelog's path, by its name as a source."""
        if not self.github:
            return {}
        names = ["changelog", *(f"changelog:{path}" for path in self.changelog[1:])]
        return dict(zip(names, self.changelog, strict=False))

    @property
    def _main_sources(self) -> list[str]:
        changelogs = list(self.changelogs)
        sources = changelogs[:1]
        if self.page:
            sources.append("page")
        if self.archive:
            sources.append("archive")
        if self.github and self.releases:
            sources.append("releases")
        # Further changelogs come last, so that to add one changes no release's link, date or ids.
        return sources + changelogs[1:]

    @property
    def notes_sources(self) -> list[str]:
        """Where several sources describe one change, it has the words of the first of these."""
        guides = unique(chain.from_iterable(self.guides.values()))
        return self._main_sources + [f"guide:{path}" for path in guides if self.github]

    def sources_of(self, version: str) -> list[str]:
        """Those of `notes_sources` that may speak of a version."""
        return [*self._main_sources, *(f"guide:{path}" for path in self.guides.get(version, ()))]

    def address(self, source: str) -> str | None:
        """Where a reader finds a source of notes."""
        kind, _, path = source.partition(":")
        if kind == "page":
            return without_login(self.page.url) if self.page else None
        if kind == "archive" or not self.github:
            return None
        if kind == "releases":
            return f"https://github.com/{self.github}/releases"
        return self.file_address(self.changelogs.get(source, path))

    def file_address(self, path: str) -> str:
        return f"https://github.com/{self.github}/blob/HEAD/{quote(path.lstrip('/'))}"

    @property
    def insists_on_wheels(self) -> bool:
        """Unless it says `inspect: true`, its wheels are compared only where they are cheap to get."""
        return self.inspect and "inspect" in self.model_fields_set

    @property
    def sources(self) -> list[str]:
        used = {
            "discovery": self.needs_discovery,
            "index": self.index,
            "advisories": self.advisories,
            "matrix": self.github and self.matrix,
            "stats": self.github and self.stats,
            "wheels": self.inspect and self.index,
        }
        return self.notes_sources + [name for name, setting in used.items() if setting]


class Schedule(StrictTable):
    every: Duration | None = None
    cron: str | None = None
    timezone: str = "UTC"

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, value: str) -> str:
        try:
            ZoneInfo(value)
        except (KeyError, ValueError, OSError) as error:
            hint = suggest(value, available_timezones())
            if not hint.startswith("Did"):
                hint = "Write it like Europe/Berlin"
            raise ValueError(f"'{value}' is not a time zone. {hint}") from error
        return value

    @field_validator("cron")
    @classmethod
    def _valid_cron(cls, value: str | None) -> str | None:
        from tracker.config.cron import cron_trigger

        if value is not None:
            cron_trigger(value, "UTC")
        return value

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        if self.every and self.cron:
            raise ValueError("give 'every' or 'cron', not both")
        return self


class Site(StrictTable):
    title: str = "ML release tracker"
    base_url: WebAddress | None = None
    host: str = "127.0.0.1"
    port: int = Field(default=8765, ge=0, le=65535)


class Watch(StrictTable):
    """Each key that is given narrows it. `symbols` and `words` count as one, of which any may match."""

    packages: tuple[Name, ...] = ()
    kinds: tuple[Kind, ...] = ()
    effects: tuple[Effect, ...] = ()
    symbols: tuple[str, ...] = ()
    words: tuple[Annotated[str, BeforeValidator(_word)], ...] = ()
    path: str | None = None
    show_paths: bool = False


class Channel(StrictTable):
    """Where news is sent. Its address is a secret, so only the variable that holds it is named."""

    url_env: str
    feeds: tuple[str, ...]

    @model_validator(mode="before")
    @classmethod
    def _holds_no_address(cls, value: object) -> object:
        """It runs first, since the messages of other validators would quote the address."""
        if "://" in str(value):
            raise ValueError(
                "an address is a secret. Put it in an environment variable, and name that in 'url_env'"
            )
        return value

    @field_validator("url_env")
    @classmethod
    def _names_a_variable(cls, value: str) -> str:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", value):
            raise ValueError("expected the name of an environment variable. Write it like TEAM_URL")
        return value

    @field_validator("feeds")
    @classmethod
    def _not_empty(cls, value: tuple[str, ...]) -> tuple[str, ...]:
        if not value:
            raise ValueError("it names no feed. Write it like [releases, torch/silent]")
        return value


class Config(StrictTable):
    tracker: Literal[1, "1"]
    packages: dict[Name, Package]
    schedule: Schedule = Field(default_factory=Schedule)
    site: Site = Field(default_factory=Site)
    watches: dict[Name, Watch] = Field(default_factory=dict)
    notify: dict[Name, Channel] = Field(default_factory=dict)
    stale_after: Duration = timedelta(days=3)
    # The packages whose notes a check has asked for, though they are not tracked.
    _unlisted: dict[str, Package] = PrivateAttr(default_factory=dict)

    @field_validator("packages")
    @classmethod
    def _with_shipped_settings(cls, packages: dict[str, Package]) -> dict[str, Package]:
        return {name: _with_defaults(name, package) for name, package in packages.items()}

    @field_validator("watches")
    @classmethod
    def _of_tracked_packages(cls, watches: dict[str, Watch], info: ValidationInfo) -> dict[str, Watch]:
        tracked = info.data.get("packages")
        for name, watch in watches.items():
            for package in watch.packages:
                if tracked is not None and package not in tracked:
                    raise ValueError(
                        f"{name} names '{package}', which is not tracked. {suggest(package, tracked)}"
                    )
        return watches

    @field_validator("notify")
    @classmethod
    def _of_known_feeds(cls, channels: dict[str, Channel], info: ValidationInfo) -> dict[str, Channel]:
        if "packages" not in info.data or "watches" not in info.data:
            return channels
        known = feeds.names(info.data["packages"], info.data["watches"])
        for name, channel in channels.items():
            for feed in channel.feeds:
                if feed not in known:
                    raise ValueError(f"{name} names '{feed}', which is not a feed. {feeds.hint(feed, known)}")
        return channels

    def channel(self, name: str) -> str:
        """The channel that `name` means."""
        if (wanted := canonical(name)) in self.notify:
            return wanted
        # What was typed may be an address.
        raise InputError(f"no channel under 'notify:' has that name. {suggest(wanted, self.notify)}")

    def tracked(self, name: str) -> str:
        """The tracked package that `name` means."""
        if (wanted := canonical(name)) in self.packages:
            return wanted
        raise InputError(
            f"'{name}' is not a tracked package. {suggest(wanted, self.packages)} "
            f"To track it, add `{wanted}: {{}}` under `packages` in sources.yaml."
        )

    def package(self, name: str) -> Package:
        """What is set for a package. One that is neither tracked nor admitted has no notes."""
        return self.packages.get(name) or self._unlisted.get(name) or _UNTRACKED

    def admit(self, name: str) -> None:
        """Lets the notes of a package be read, though it is not tracked."""
        if self.package(name) is _UNTRACKED:
            self._unlisted[name] = _with_defaults(name, _UNTRACKED.model_copy(update={"matrix": None}))

    def complete(self, name: str, discovery: Discovery) -> None:
        """Fills in what a search has found of a package's notes."""
        self.admit(name)
        table = self.packages if name in self.packages else self._unlisted
        table[name] = table[name].completed(discovery)

    def module(self, name: str) -> str:
        """The name under which a package is imported."""
        return self.package(name).module or name.replace("-", "_")


_UNTRACKED = Package.model_construct(advisories=False, stats=False, inspect=False)


def _with_defaults(name: str, package: Package) -> Package:
    """A package that names no source has the settings that we ship for it, under its own."""
    if not package.needs_discovery or name not in _shipped_packages():
        return package
    own = {key: getattr(package, key) for key in package.model_fields_set - {"github", "page"}}
    return _shipped_packages()[name].model_copy(update=own)


@cache
def _shipped_packages() -> dict[str, Package]:
    return load(shipped()).packages


def load(path: Path) -> Config:
    return yamlfile.load(read_text(path), path, Config)


def shipped() -> Path:
    """The default file: inside an installed package, or at the top of a checkout."""
    here = Path(__file__).parent.parent
    installed = here / "data" / "sources.yaml"
    return installed if installed.exists() else here.parent / "sources.yaml"
