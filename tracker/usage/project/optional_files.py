"""Which requirements files are installed only on request, as `requirements/sglang.txt` is."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tracker.usage import pins
from tracker.usage.pins import dockerfile, requirements
from tracker.usage.pins.pin import NOT_PACKAGES, Option, Pin

# A file whose name has any other word is for one purpose among several.
_MAIN_WORD = re.compile(
    r"req(?:uirement)?s?|base|basic|common|shared|core|main|default|prod(?:uction)?|runtime|install|app|pip"
    r"|lock(?:ed)?|freeze|frozen|pin(?:s|ned)|constraints?"
)
# How a manifest or an image says that it installs a file: `-r x.txt`, `install_requires=read("x.txt")`.
_INSTALLS = re.compile(
    r"(?:\s-[rc]|--requirement|--constraint|install_requires|(?<![\w-])dependencies(?:\.file)? *=)"
    r"[^\n]{0,200}?([\w.-]{1,100}\.(?:txt|in))\b"
)


def marked(files: Mapping[Path, Sequence[Pin]], text_of: Callable[[Path], str]) -> list[Pin]:
    """Returns the pins of one scope's files, the optional ones last. Those need a main file beside them."""
    lists = [file for file in files if pins.reader_for(file) is requirements.READER]
    main = [file for file in files if file not in lists or _is_named_as_main(file)]
    if len(main) < len(files):
        installed = set()
        for file in files.keys() - lists:
            installed.update(_INSTALLS.findall(text_of(file)))
        main += [file for file in lists if file.name in installed]
    required = {*main, *(pin.path for file in main for pin in files[file])}
    has_main = any(_installs_the_project(file, files[file]) for file in main)
    found: list[Pin] = []
    for file, stated in files.items():
        if has_main and file not in required and not all(pin.passive for pin in stated):
            stated = [replace(pin, option=Option(file)) for pin in stated]
        found += stated
    return sorted(found, key=lambda pin: pin.option is not None)


def _is_named_as_main(file: Path) -> bool:
    return all(map(_MAIN_WORD.fullmatch, re.findall(r"[a-z\d]+", file.stem.lower())))


def _installs_the_project(file: Path, stated: Sequence[Pin]) -> bool:
    """What an image installs by itself is mostly tools."""
    if pins.reader_for(file) is dockerfile.READER:
        return False
    return any(pin.name not in NOT_PACKAGES and not pin.passive and not pin.option for pin in stated)
