"""Spreads work over processes, where there is enough of it to pay for starting them.

A command starts up to four helpers, which end with it and never write. The Python API starts none, since each
would import the caller's script again.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar, cast

from tracker.util import progress

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_WORTH_IT_BYTES = 500_000
_WORTH_IT_CHANGES = 5000
_MOST_WORKERS = 4
# A forked process inherits every lock as it is. So we fork only beside threads of this name,
# which hold FORKING whenever they do anything.
FORK_SAFE_THREAD = "fork-safe"
FORKING = threading.Lock()
_inherited: dict[int, Callable[[int], Any]] = {}


@contextmanager
def collector_paused() -> Iterator[None]:
    """Syntax trees have no cycles, and looking for some among millions of nodes doubles the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def map_all(function: Callable[[T], R], items: Sequence[T], size: int, doing: str) -> list[R]:
    """Returns the results in order. `size` is how many bytes there are to parse."""
    workers, method = _workers(), _start_method()
    threshold = _WORTH_IT_BYTES if method == "fork" else 8 * _WORTH_IT_BYTES
    with collector_paused():
        if workers < 2 or method is None or size < threshold:
            return [function(item) for item in progress.counting(doing, items)]
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(workers, multiprocessing.get_context(method), _begin) as pool:
            with FORKING:
                results = pool.map(function, items, chunksize=max(len(items) // (workers * 24), 1))
            return [next(results) for _ in progress.counting(doing, items)]


def can_fork() -> bool:
    return _workers() > 1 and _start_method() == "fork"


def map_in_copies(function: Callable[[int], R], count: int, doing: str) -> list[R]:
    """Calls it with each number below `count`, in copies of this process. So it need not be picklable.

    Ask `can_fork` first.
    """
    _inherited[id(function)] = function
    try:
        return map_all(partial(_call_inherited, id(function)), range(count), _WORTH_IT_BYTES, doing)
    finally:
        del _inherited[id(function)]


def _call_inherited(key: int, number: int) -> Any:
    return _inherited[key](number)


class Packed(Generic[R]):
    """A helper's result, which takes less memory for as long as it waits to be used."""

    def __init__(self, value: R) -> None:
        self._data = zlib.compress(pickle.dumps(value), level=1)

    def unpacked(self) -> R:
        return cast(R, pickle.loads(zlib.decompress(self._data)))


def _packed(function: Callable[[str], R], key: str) -> Packed[R]:
    return Packed(function(key))


def _unpacked(wait: Callable[[], Packed[R]]) -> R:
    return wait().unpacked()


class Helpers:
    """Processes that work ahead of this one. They start with the first job, and share nothing with it."""

    def __init__(self) -> None:
        self.are_possible = _workers() > 1 and _can_spawn()
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start_each(
        self, function: Callable[[str], R], sizes: Mapping[str, int]
    ) -> dict[str, Callable[[], R]]:
        """Starts a job for each key, the largest first; or none, where that would not pay.

        `sizes` counts stored changes. The largest job takes as long in a helper, so only the others gain.
        """
        keys = sorted(sizes, key=lambda key: -sizes[key])
        if not self.are_possible or sum(sizes[key] for key in keys[1:]) < _WORTH_IT_CHANGES:
            return {}
        return {key: partial(_unpacked, self.start(partial(_packed, function, key))) for key in keys}

    def start(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> Callable[[], R]:
        """Returns what waits for the result. Where a helper is lost, that does the job itself."""
        import multiprocessing
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

        job = partial(function, *args, **kwargs)
        try:
            spawning = multiprocessing.get_context("spawn")
            self._pool = self._pool or ProcessPoolExecutor(_workers(), spawning, _begin, (200_000,))
            future = self._pool.submit(job)
        except (BrokenExecutor, OSError):
            return job

        def result() -> R:
            try:
                return future.result()
            except BrokenExecutor:
                return job()

        return result


def _begin(gc_threshold: int = 0) -> None:
    """A helper ends with its parent, however that ends, and leaves Ctrl-C to it."""
    import multiprocessing

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(gc_threshold)


def _workers() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, _MOST_WORKERS)


def _start_method() -> str | None:
    threads = [thread for thread in threading.enumerate() if thread.name != FORK_SAFE_THREAD]
    if sys.platform == "linux" and len(threads) == 1:
        return "fork"
    if _can_spawn():
        return "spawn"
    return None


def _can_spawn() -> bool:
    # A spawned process imports the main module again, which is safe only if that is our own command.
    main = Path(*sys.argv[:1]).name
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    return main in ("tracker", "tracker.exe") or bool(spec and spec.name == "tracker.__main__")
