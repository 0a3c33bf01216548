"""Giving freed memory back to the system, which glibc is slow to do. Elsewhere it does nothing."""

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # From malloc.h.


def bound_spare_memory() -> None:
    """Otherwise each thread keeps, for good, twice the largest block that has ever been freed."""
    _call("mallopt", _MMAP_THRESHOLD, 1 << 20)
    _call("mallopt", _TRIM_THRESHOLD, 1 << 21)


def release_memory() -> None:
    """After a burst of work: returns the free pages that lie between those in use."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
