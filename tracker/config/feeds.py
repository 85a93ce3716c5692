"""The names of the feeds, which are also their places under `feeds/`."""

import difflib
from collections.abc import Iterable, Sequence

FEEDS = {
    "releases": "A digest of each release, with what matters most on top.",
    "breaking": "Each backwards-incompatible change.",
    "silent": "Each change that alters results or behaviour without an error.",
    "security": "Each vulnerability.",
    "weekly": "Each week's news, with what you must act on first.",
}


def names(packages: Iterable[str], watches: Iterable[str]) -> list[str]:
    found = list(FEEDS)
    for package in packages:
        found += [f"{package}/{feed}" for feed in FEEDS]
    for watch in watches:
        found += [f"watches/{watch}", f"watches/{watch}/weekly"]
    return found


def hint(name: str, known: Sequence[str]) -> str:
    """Advice for a name that is none of `known`. A feed of another package is no likely meaning."""
    for feed in (f"{name}/releases", f"watches/{name}"):
        if feed in known:
            return f"Did you mean '{feed}'?"
    folder = name.rpartition("/")[0]
    nearby = [feed for feed in known if feed.startswith(f"{folder}/")]
    cutoff = 0.85 if folder and not nearby else 0.6
    if close := difflib.get_close_matches(name, nearby or known, 1, cutoff):
        return f"Did you mean '{close[0]}'?"
    return f"Use one of {', '.join(FEEDS)}, alone or after a tracked package and a slash; or watches/NAME."
