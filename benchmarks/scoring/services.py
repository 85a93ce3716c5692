"""What the tracker talks to while it is scored: real wheels, and the corpus of real notes if it is there."""

import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from packaging.utils import canonicalize_name

from scoring.cases import Options
from scoring.index import WheelIndex
from tracker import Tracker

ROOT = Path(__file__).resolve().parents[2]
# The corpus is other people's text, so it is not in the repository.
SHARED = ROOT.parent / "shared"
SOURCES = ROOT / "sources.yaml"

downloads = runpy.run_path(str(ROOT / "scripts" / "downloads.py"))

# These are published only as source, and take CUDA or an installed torch to build.
_UNBUILDABLE = ("flash-attn==", "autoawq==0.2.8")


def has_corpus() -> bool:
    return (SHARED / "corpus").is_dir()


def corpus_server(wheels: Path | None = None) -> AbstractContextManager:
    if not has_corpus():
        sys.exit(f"This needs the corpus of real notes in {SHARED}, which is not part of the repository.")
    return runpy.run_path(str(SHARED / "upstream.py"))["Upstream"](wheels=wheels)


def find_wheel(pin: str, folder: Path) -> Path | None:
    name, version = pin.split("==")
    return downloads["find_wheel"](canonicalize_name(name), version, folder)


def fetch_wheels(pins: Iterable[str], folder: Path) -> None:
    def fetch(pin: str) -> None:
        print(f"Fetching {pin}", file=sys.stderr)
        name, version = pin.split("==")
        if name == "deepspeed":  # It is published as source, which builds without its kernels.
            command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--wheel-dir", folder, pin]
            subprocess.run(command, env=os.environ | {"DS_BUILD_OPS": "0"}, check=True)
        else:
            downloads["wheel"](canonicalize_name(name), version, folder)

    folder.mkdir(parents=True, exist_ok=True)
    missing = [
        pin for pin in sorted(pins) if not pin.startswith(_UNBUILDABLE) and not find_wheel(pin, folder)
    ]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(fetch, missing))


@contextmanager
def tracker_with_wheels(options: Options, needed: set[str], listed: set[str]) -> Iterator[Tracker]:
    """Fetches the wheels that are `needed`, and serves those of `listed` that the folder holds.

    Other wheels in the folder are not served, so that they cannot move a score.
    """
    fetch_wheels(needed, options.wheels)
    wheels = {find_wheel(pin, options.wheels) for pin in needed | listed} - {None}
    with ExitStack() as stack:
        index = stack.enter_context(WheelIndex(wheels))
        variables = index.env | {"PIP_CONFIG_FILE": os.devnull}
        if has_corpus():
            corpus = stack.enter_context(corpus_server())
            variables |= {name: corpus.env[name] for name in ("TRACKER_GITHUB_API", "TRACKER_OSV_API")}
            variables["GITHUB_TOKEN"] = "lifts-the-limit"
        else:
            print(f"There is no corpus in {SHARED}, so what only notes tell is missed.", file=sys.stderr)
        stack.enter_context(mock.patch.dict(os.environ, variables))
        yield Tracker(sources=SOURCES, data_dir=options.data)


@contextmanager
def synced_data(options: Options, packages: Iterable[str]) -> Iterator[Path]:
    """Yields the data folder of a fresh run on the corpus, unless `--synced` gives one."""
    if options.synced:
        yield options.synced
        return
    with corpus_server() as corpus, tempfile.TemporaryDirectory() as folder:
        with mock.patch.dict(os.environ, corpus.env, GITHUB_TOKEN="lifts-the-limit"):
            tracker = Tracker(sources=SOURCES, data_dir=folder)
            tracker.sync(*packages)
            tracker.publish()
        yield Path(folder)
