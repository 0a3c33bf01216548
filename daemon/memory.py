"""Giving freed memory back to the system."""

import ctypes
import gc
import sys


def release_memory() -> None:
    """After a burst of work. glibc otherwise keeps what each thread has freed, for ever."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
