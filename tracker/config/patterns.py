"""Makes a watch of each folder that a watch's `path` matches."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tracker.config.tracked import Channel, Config, Watch
from tracker.util.text import digest

_WILDCARD = re.compile(r"[*?[]")


def expanded(config: Config, start: Path) -> Config:
    """`start` is where a relative path starts. A pattern that matches nothing stays, and is then reported."""
    folders = {name: dict(_matches(watch, start)) for name, watch in config.watches.items()}
    watches = {name: watch for name, watch in config.watches.items() if not folders[name]}
    if len(watches) == len(config.watches):
        return config
    # A folder that has such a watch already does not get a second.
    known = {_subject(watch, start): name for name, watch in watches.items() if watch.path}
    members: dict[str, list[str]] = {}
    for name, matches in folders.items():
        for folder, label in matches.items():
            watch = config.watches[name].model_copy(update={"path": str(folder)})
            if _subject(watch, start) not in known:
                names = [label, label and f"{name}-{label}", f"{name}-{digest(folder, length=6)}"]
                free = next(each for each in names if each and each not in watches | config.watches)
                watches[free] = watch
                known[_subject(watch, start)] = free
            members.setdefault(name, []).append(known[_subject(watch, start)])
    notify = {name: _listing(channel, members) for name, channel in config.notify.items()}
    return config.model_copy(update={"watches": watches, "notify": notify})


def place(watch: Watch, start: Path) -> Path:
    return start / _written(watch)


def _written(watch: Watch) -> Path:
    # Unlike pathlib's, this leaves a home folder that it does not know as it is.
    return Path(os.path.expanduser(watch.path or ""))  # noqa: PTH111


def _subject(watch: Watch, start: Path) -> Watch:
    """Returns what decides which changes a watch tells of."""
    return watch.model_copy(update={"path": os.path.realpath(place(watch, start)), "show_paths": False})


def _matches(watch: Watch, start: Path) -> Iterator[tuple[Path, str]]:
    """Yields each folder, with a name made of the parts of its path that the wildcards stand for."""
    if not watch.path or place(watch, start).exists():
        return
    pattern = _written(watch)
    # Unlike pathlib's, this glob takes absolute patterns, and passes over hidden folders.
    for match in sorted(map(Path, glob.glob(str(pattern), root_dir=start))):  # noqa: PTH207
        if (start / match).is_dir():
            pairs = zip(match.parts, pattern.parts, strict=True)
            chosen = " ".join(part for part, wanted in pairs if _WILDCARD.search(wanted))
            yield start / match, "-".join(re.findall(r"[a-z0-9]+", chosen.lower()))


def _listing(channel: Channel, members: dict[str, list[str]]) -> Channel:
    """A channel that lists a pattern's feed gets that of each folder."""
    feeds = []
    for feed in channel.feeds:
        kind, name, *rest = [*feed.split("/"), ""]
        if kind == "watches" and name in members:
            feeds += ["/".join([kind, member, *rest]).rstrip("/") for member in members[name]]
        else:
            feeds.append(feed)
    return channel.model_copy(update={"feeds": tuple(feeds)})
