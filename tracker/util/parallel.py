"""Spreads parsing over processes, where there is enough of it to pay for starting them."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_WORTH_IT_BYTES = 500_000
_MOST_WORKERS = 4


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


def map_all(function: Callable[[T], R], items: Sequence[T], size: int) -> list[R]:
    """`size` is how many bytes there are to parse."""
    workers, method = min(os.cpu_count() or 1, _MOST_WORKERS), _start_method()
    with collector_paused():
        if workers < 2 or method is None or size < _WORTH_IT_BYTES * (1 if method == "fork" else 8):
            return [function(item) for item in items]
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(workers, multiprocessing.get_context(method), gc.disable) as pool:
            return list(pool.map(function, items, chunksize=max(len(items) // (workers * 8), 1)))


def _start_method() -> str | None:
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    # A spawned process imports the main module again, which is safe only if that is our own command.
    main = os.path.basename(sys.argv[0]) if sys.argv else ""  # noqa: PTH119
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    return (
        "spawn" if main in ("tracker", "tracker.exe") or (spec and spec.name == "tracker.__main__") else None
    )
