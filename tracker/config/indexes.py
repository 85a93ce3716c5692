"""The package indexes that the user's own tools would ask, and the logins for them."""

import base64
import netrc
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from tracker.addresses import hide_secrets, without_login
from tracker.config import pip
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.util.text import printable, read_text

_OPTION = re.compile(r"(?m)^[ \t]*(-i|--(?:extra-)?index-url)[ =]+(\S+)")
# uv's other settings that say where a package comes from.
_UV_SETTINGS = (
    "index-strategy",
    "keyring-provider",
    "torch-backend",
    "exclude-newer",
    "no-index",
    "find-links",
)
_NO_SETTING = "the default"


class Login(NamedTuple):
    user: str
    password: str
    origin: str

    def __repr__(self) -> str:
        return f"a login from {self.origin}"

    @property
    def encoded(self) -> str:
        """As HTTP's Basic scheme sends it."""
        return base64.b64encode(f"{self.user}:{self.password}".encode()).decode()


class IndexPin(NamedTuple):
    """An entry of `[tool.uv.sources]` that ties a package to an index."""

    package: str
    marker: str = ""
    # The extra or the dependency group for which it holds.
    extra: str = ""


@dataclass(frozen=True)
class Index:
    # Without its login.
    url: str
    # The setting that names it.
    origin: str
    login: Login | None = None
    is_default: bool = False
    # As uv has it: once it has a package, those after it are not asked. pip takes from all.
    is_final: bool = False
    name: str = ""
    # Whether it is only for the packages that are pinned to it.
    is_explicit: bool = False
    pins: tuple[IndexPin, ...] = ()
    # Whether it is one list of files, and not a page for each package.
    is_flat: bool = False
    ignore_error_codes: tuple[int, ...] = ()

    def __str__(self) -> str:
        return f"{hide_secrets(self.url)} ({self.origin})"

    @property
    def is_pytorchs(self) -> bool:
        return (urlsplit(self.url).hostname or "").endswith(".pytorch.org")

    @property
    def is_public(self) -> bool:
        return self.origin == _NO_SETTING or self.is_pytorchs

    @property
    def ignored_statuses(self) -> tuple[int, ...]:
        """Those beside 404 which mean that it lacks a package. No index comes after the default."""
        if self.is_default or self.is_pytorchs:
            return (403, *self.ignore_error_codes)
        return self.ignore_error_codes


def find(ours: str | None, project: Path | None) -> list[Index]:
    """The indexes in the order of asking. The last is the default, which `ours`, our setting, replaces."""
    stated = list(_of_a_project(project))
    if ours:
        found = [*_from_addresses(ours, "TRACKER_INDEX_URL", is_default=True, is_final=True), *stated]
    else:
        found = list(_of_variables("UV_INDEX", "UV_EXTRA_INDEX_URL", is_final=True))
        if any(index.is_default for index in stated):
            found += _of_variables("UV_DEFAULT_INDEX", "UV_INDEX_URL", is_default=True)
        found += [*stated, *_of_the_machine()]
    default = next(index for index in found if index.is_default)
    # Our own setting stands in for the public index, and not for one that the project names.
    further = [index for index in found if not index.is_default or (ours and index is not default)]
    by_url: dict[str, Index] = {}
    for index in further:
        if not index.is_explicit and index.url != default.url:
            by_url.setdefault(
                index.url, replace(index, is_default=False, is_final=index.is_final or index.is_default)
            )
    return [*_with_pins(found, project), *by_url.values(), default]


def _with_pins(indexes: list[Index], project: Path | None) -> Iterator[Index]:
    """Each index that `[tool.uv.sources]` names, as an explicit one for those packages."""
    pins: dict[str, list[IndexPin]] = {}
    for package, source in _sources(project):
        extra = str(source.get("extra") or source.get("group") or "")
        pin = IndexPin(package, str(source.get("marker", "")), extra)
        pins.setdefault(str(source.get("index")), []).append(pin)
    for name, pinned in pins.items():
        for index in indexes:
            if index.name == name:
                yield replace(index, is_default=False, is_final=True, is_explicit=True, pins=tuple(pinned))
                break


def not_from_an_index(project: Path | None) -> set[str]:
    """The packages that `[tool.uv.sources]` takes from a path, a repository or an address."""
    return {package for package, source in _sources(project) if "index" not in source}


def uv_flags(project: Path | None, keys: Iterable[str] = _UV_SETTINGS) -> list[str]:
    """The user's settings, as flags for `uv pip`."""
    flags = []
    for key in keys:
        value, folder = _uv_setting(key, project)
        if value is True:
            flags.append(f"--{key}")
        elif isinstance(value, list):
            flags += [f"--{key}={_address(str(link), folder)}" for link in value]
        elif value:
            flags.append(f"--{key}={value}")
    return flags


def _uv_setting(key: str, project: Path | None) -> tuple[object, Path]:
    """A setting's value, and the folder that its paths are relative to."""
    if given := pip.variable(f"UV_{key.upper().replace('-', '_')}"):
        if key == "no-index":
            return given.value.lower() in ("1", "true"), Path.cwd()
        if key == "find-links":
            return given.value.split(","), Path.cwd()
        return given.value, Path.cwd()
    for table, file in (*_project_tables(project), *_machine_tables()):
        for section in (_table(table, "pip"), table):
            if key in section:
                return section[key], file.parent
    return None, Path.cwd()


def _of_the_machine() -> Iterator[Index]:
    yield from _of_variables("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL", is_default=True)
    for key in ("index-url", "extra-index-url"):
        if given := pip.setting(key):
            yield from _from_addresses(*given, is_default=key == "index-url")
    for table, file in _machine_tables():
        yield from _of_uv(table, file)
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    yield from _from_addresses(PYPI_SIMPLE_ENDPOINT, _NO_SETTING, is_default=True)


def _machine_tables() -> list[tuple[dict[str, Any], Path]]:
    import platformdirs

    own = platformdirs.user_config_path("uv", appauthor=False, roaming=True)
    files = [folder / "uv.toml" for folder in (own, Path.home() / ".config/uv", Path("/etc/uv"))]
    if named := pip.variable("UV_CONFIG_FILE"):
        files = [Path(named.value).absolute()]
    return [(_toml(file), file) for file in files]


def _of_variables(*names: str, **fields: Any) -> Iterator[Index]:
    for given in filter(None, map(pip.variable, names)):
        yield from _from_addresses(*given, **fields)


def _of_a_project(project: Path | None) -> Iterator[Index]:
    for table, file in _project_tables(project):
        yield from _of_uv(table, file)
    for file in requirements_files(project):
        with suppress(InputError):
            for option, url in _OPTION.findall(read_text(file)):
                # Another file's own index, such as one for the GPU, is not the whole project's.
                is_default = "extra" not in option and file.name == "requirements.txt"
                yield from _from_addresses(os.path.expandvars(url), file.name, is_default=is_default)


def requirements_files(project: Path | None) -> Iterator[Path]:
    for folder in _folders(project):
        yield from sorted(folder.glob("requirements*.txt"))


def _project_tables(project: Path | None) -> Iterator[tuple[dict[str, Any], Path]]:
    for folder in _folders(project):
        yield _toml(folder / "uv.toml"), folder / "uv.toml"
        yield _tool_uv(folder), folder / "pyproject.toml"


def _folders(project: Path | None) -> list[Path]:
    """The project's folder, and those above it up to the top of its repository or uv workspace."""
    if project is None:
        return []
    folders = [project, *project.parents]
    for depth, folder in enumerate(folders):
        if os.path.exists(folder / ".git"):  # noqa: PTH110 - it never raises.
            return folders[: depth + 1]
    for depth, folder in enumerate(folders):
        if "workspace" in _tool_uv(folder):
            return folders[: depth + 1]
    return [project]


def _tool_uv(folder: Path) -> dict[str, Any]:
    return _table(_table(_toml(folder / "pyproject.toml"), "tool"), "uv")


def _toml(file: Path) -> dict[str, Any]:
    """A project's file that cannot be read is reported with its pins."""
    try:
        return tomllib.loads(read_text(file))
    except (InputError, tomllib.TOMLDecodeError, RecursionError):
        return {}


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    found = table.get(key)
    return found if isinstance(found, dict) else {}


def _of_uv(table: dict[str, Any], file: Path) -> list[Index]:
    found: list[Index] = []
    # uv refuses any other shape, and says why.
    with suppress(AttributeError, TypeError, KeyError, ValueError):
        for entry in table.get("index", ()):
            is_explicit = bool(entry.get("explicit"))
            is_default = bool(entry.get("default")) and not is_explicit
            found += _from_addresses(
                f"{entry.get('name', '')}={_address(entry['url'], file.parent)}",
                file.name,
                is_default=is_default,
                is_final=not is_default,
                is_explicit=is_explicit,
                is_flat=entry.get("format") == "flat",
                ignore_error_codes=tuple(map(int, entry.get("ignore-error-codes", ()))),
            )
        for older in (table, _table(table, "pip")):
            found += _from_addresses(older.get("index-url", ""), file.name, is_default=True)
            found += _from_addresses(" ".join(older.get("extra-index-url", ())), file.name, is_final=True)
    return found


def _address(given: str, folder: Path) -> str:
    if "://" in given:
        return given
    return (folder / given).resolve().as_uri()


def _sources(project: Path | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """The entries of `[tool.uv.sources]`. The nearest file that names a package counts."""
    by_package: dict[str, Any] = {}
    for table, _ in _project_tables(project):
        for package, sources in _table(table, "sources").items():
            by_package.setdefault(canonical(package), sources)
    for package, sources in by_package.items():
        if not isinstance(sources, list):
            sources = [sources]
        for source in sources:
            if isinstance(source, dict):
                yield package, source


def _from_addresses(text: str, origin: str, **fields: Any) -> Iterator[Index]:
    """Each address in the text may have `NAME=` before it."""
    for name, url in re.findall(r"(?:^|\s)(?:([\w.-]*)=)?((?:https?|file)://\S+)", text):
        try:
            plain = printable(without_login(url)).rstrip("/")
            yield Index(plain, origin, _login(url, name, origin), name=name, **fields)
        except ValueError as error:
            raise InputError(f"{origin}: the address of the index is not valid") from error


def _login(url: str, name: str, origin: str) -> Login | None:
    parts = urlsplit(url)
    in_address = Login(
        unquote(parts.username or ""), unquote(parts.password or ""), f"the address in {origin}"
    )
    if in_address.password:
        return in_address
    prefix = f"UV_INDEX_{re.sub('[^A-Z0-9]', '_', name.upper())}"
    if password := os.environ.get(f"{prefix}_PASSWORD"):
        return Login(os.environ.get(f"{prefix}_USERNAME", ""), password, f"{prefix}_PASSWORD")
    if login := from_netrc(parts.hostname or "", "default"):
        return login
    return in_address if in_address.user else None


def from_netrc(*machines: str) -> Login | None:
    """The login for the first of the machines that has one."""
    files = [Path.home() / ".netrc", Path.home() / "_netrc"]
    if named := os.environ.get("NETRC"):
        files = [Path(named).expanduser()]
    for file in files:
        # pip passes over one that it cannot read, too. The parser's message would quote it.
        with suppress(OSError, ValueError, netrc.NetrcParseError):
            hosts = netrc.netrc(file).hosts
            for machine in machines:
                if machine in hosts:
                    user, account, password = hosts[machine]
                    return Login(user or account or "", password or "", str(file))
    return None
