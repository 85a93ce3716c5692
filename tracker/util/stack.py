"""Room to recurse, for code that is nested far deeper than people write it."""

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from tracker.util import limits

R = TypeVar("R")

_STACK_FRAMES = 60_000  # Reading one level of code takes up to ten.
_STACK_BYTES = 255 * limits.MB  # Windows allows no more. Only what is used takes memory.
_NAME = "deep-stack"
# Both settings belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def with_room(function: Callable[[], R]) -> R:
    """Calls it, and once more on a deep stack if it runs out of room. So it must be safe to repeat."""
    try:
        return function()
    except RecursionError:
        pass
    return on_deep_stack(function)


def on_deep_stack(function: Callable[[], R]) -> R:
    """Only a new thread can be given a larger stack, without which a higher limit would crash us."""
    if threading.current_thread().name.startswith(_NAME):
        return function()
    from concurrent.futures import ThreadPoolExecutor

    with _ONE_AT_A_TIME:
        frames, size = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
        sys.setrecursionlimit(_STACK_FRAMES)
        try:
            with ThreadPoolExecutor(1, _NAME) as pool:
                return pool.submit(function).result()
        finally:
            sys.setrecursionlimit(frames)
            threading.stack_size(size)
