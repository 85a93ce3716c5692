"""The package indexes that the user's own tools would ask, and the logins for them."""

import netrc
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from tracker.addresses import hide_secrets, without_login
from tracker.config import pip
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.util.text import printable, read_text

_OPTION = re.compile(r"(?m)^(?:-i|--(?:extra-)?index-url)[ =]+(\S+)")


class Login(NamedTuple):
    user: str
    password: str
    origin: str

    def __repr__(self) -> str:
        return f"a login from {self.origin}"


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
    # Where it is for these packages alone.
    only: frozenset[str] | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{hide_secrets(self.url)} ({self.origin})"

    @property
    def with_login(self) -> str:
        parts = urlsplit(self.url)
        login = ":".join(quote(part, safe="") for part in self.login[:2]) + "@" if self.login else ""
        return parts._replace(netloc=login + parts.netloc).geturl()


def find(ours: str | None, project: Path | None) -> list[Index]:
    """In the order of asking. One is the default: `ours`, which is our own setting, if there is that."""
    stated = list(_of_a_project(project)) if project else []
    if ours:
        rest = (replace(index, is_default=False) for index in stated)
        return _distinct([*_named(ours, "TRACKER_INDEX_URL", is_default=True, is_final=True), *rest])
    found = [*_of_variables("UV_DEFAULT_INDEX", "UV_INDEX_URL", is_default=True)]
    found = [*(found if any(index.is_default for index in stated) else ()), *stated, *_of_the_machine()]
    default = next(index for index in found if index.is_default)
    return _distinct(
        [*(index for index in found if not index.is_default and index.url != default.url), default]
    )


def _distinct(indexes: list[Index]) -> list[Index]:
    return [one for n, one in enumerate(indexes) if all(one.url != other.url for other in indexes[:n])]


def _of_the_machine() -> Iterator[Index]:
    import platformdirs

    yield from _of_variables("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL", is_default=True)
    yield from _of_variables("UV_INDEX", "UV_EXTRA_INDEX_URL", is_final=True)
    for key in ("index-url", "extra-index-url"):
        if given := pip.setting(key):
            yield from _named(*given, is_default=key == "index-url")
    own = platformdirs.user_config_path("uv", appauthor=False, roaming=True)
    for file in (folder / "uv.toml" for folder in (own, Path.home() / ".config/uv", Path("/etc/uv"))):
        yield from _of_uv(_toml(file), file)
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    yield from _named(PYPI_SIMPLE_ENDPOINT, "the default", is_default=True)


def _of_variables(*names: str, **how: Any) -> Iterator[Index]:
    for given in filter(None, map(pip.variable, names)):
        yield from _named(*given, **how)


def _of_a_project(folder: Path) -> Iterator[Index]:
    for above in (folder, *folder.parents):
        yield from _of_uv(_toml(above / "uv.toml"), above / "uv.toml")
        tool = _toml(above / "pyproject.toml").get("tool")
        yield from _of_uv(tool.get("uv") if isinstance(tool, dict) else None, above / "pyproject.toml")
        for file in sorted(above.glob("requirements*.txt")):
            with suppress(InputError):
                for url in _OPTION.findall(read_text(file)):
                    yield from _named(os.path.expandvars(url), file.name)
        if _is_a_top(above) or not any(map(_is_a_top, above.parents)):
            return


def _is_a_top(folder: Path) -> bool:
    return os.path.exists(folder / ".git")  # noqa: PTH110 - it never raises.


def _toml(file: Path) -> dict[str, Any]:
    """A project's file that cannot be read is reported with its pins."""
    try:
        return tomllib.loads(read_text(file))
    except (InputError, tomllib.TOMLDecodeError, RecursionError):
        return {}


def _of_uv(table: Any, file: Path) -> list[Index]:
    found: list[Index] = []
    # uv refuses any other shape, and says why.
    with suppress(AttributeError, TypeError, KeyError):
        for entry in table.get("index", ()):
            name = entry.get("name", "")
            only = frozenset(_taken_from(table, name)) if entry.get("explicit") else None
            is_default = bool(entry.get("default")) and only is None
            how = {"is_default": is_default, "is_final": not is_default, "only": only}
            found += _named(f"{name}={entry['url']}", file.name, **how)
        for older in (table, table.get("pip", {})):
            found += _named(older.get("index-url", ""), file.name, is_default=True)
            found += _named(" ".join(older.get("extra-index-url", ())), file.name, is_final=True)
    return found


def _taken_from(table: Any, name: str) -> Iterator[str]:
    for package, sources in table.get("sources", {}).items():
        if any(one.get("index") == name for one in (sources if isinstance(sources, list) else [sources])):
            yield canonical(package)


def _named(text: str, origin: str, **how: Any) -> Iterator[Index]:
    """From addresses, each of which may have `NAME=` before it. One that is a folder is passed over."""
    for name, url in re.findall(r"(?:^|\s)(?:([\w.-]*)=)?(https?://\S+)", text):
        try:
            plain = printable(without_login(url)).rstrip("/")
            yield Index(plain, origin, _login(url, name, origin), **how)
        except ValueError as error:
            raise InputError(f"{origin}: the address of the index is not valid") from error


def _login(url: str, name: str, origin: str) -> Login | None:
    parts, prefix = urlsplit(url), f"UV_INDEX_{re.sub('[^A-Z0-9]', '_', name.upper())}"
    if parts.password:
        return Login(unquote(parts.username or ""), unquote(parts.password), f"the address in {origin}")
    if password := os.environ.get(f"{prefix}_PASSWORD"):
        return Login(os.environ.get(f"{prefix}_USERNAME", ""), password, f"{prefix}_PASSWORD")
    bare = Login(unquote(parts.username), "", f"the address in {origin}") if parts.username else None
    return from_netrc(parts.hostname or "", "default") or bare


def from_netrc(*machines: str) -> Login | None:
    named = os.environ.get("NETRC")
    files = [Path(named).expanduser()] if named else [Path.home() / ".netrc", Path.home() / "_netrc"]
    for file in files:
        # pip passes over one that it cannot read, too. The parser's message would quote it.
        with suppress(OSError, ValueError, netrc.NetrcParseError):
            hosts = netrc.netrc(file).hosts
            for user, account, password in (hosts[machine] for machine in machines if machine in hosts):
                return Login(user or account or "", password or "", str(file))
    return None
