"""The names of the feeds, which are also their places under `feeds/`."""

import difflib
from collections.abc import Iterable, Sequence

FEEDS = {
    "releases": "A digest of each release, with what matters most on top.",
    "breaking": "Each backwards-incompatible change.",
    "silent": "Each change that shifts results or behaviour without an error.",
    "security": "Each vulnerability.",
    "weekly": "Each week's news, with what you must act on first.",
}


def names(packages: Iterable[str], watches: Iterable[str]) -> list[str]:
    return [
        *FEEDS,
        *(f"{package}/{feed}" for package in packages for feed in FEEDS),
        *(f"watches/{watch}{digest}" for watch in watches for digest in ("", "/weekly")),
    ]


def hint(name: str, known: Sequence[str]) -> str:
    """For a name that is none of `known`. A feed of another package is no likely meaning."""
    folder = name.rpartition("/")[0]
    nearby = [feed for feed in known if feed.startswith(f"{folder}/")]
    close = [feed for feed in known if feed in (f"watches/{name}", f"{name}/releases")]
    close += difflib.get_close_matches(name, nearby or known, 1, 0.85 if folder and not nearby else 0.6)
    if close:
        return f"Did you mean '{close[0]}'?"
    return f"Use one of {', '.join(FEEDS)}, alone or after a tracked package and a slash; or watches/NAME."
