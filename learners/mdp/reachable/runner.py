"""Running kernels: interpreted while the work is small, compiled by numba once it is not.

A kernel is a plain function over flat arrays that allocates nothing, so one source serves both
ways. Loading numba takes half a second, and compiling takes seconds until its cache is filled;
a small problem is finished before either would be.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
lazy from numba import njit

# A numpy array when compiled, a memoryview of one when interpreted.
type Buffer = Any

# In steps of a kernel, of which the interpreter does about seven million a second.
INTERPRETED_STEPS = 3_500_000
INTERPRETED_SLICE = 50_000
COMPILED_SLICE = 50_000_000


@cache
def _compiled(kernel: Callable[..., int]) -> Callable[..., int]:
    dispatcher = njit(nogil=True, error_model="numpy")(kernel)
    with suppress(RuntimeError):  # With no folder to write to, each process compiles afresh.
        dispatcher.enable_caching()
    return dispatcher


class Runner:
    def __init__(self) -> None:
        already_loaded = _compiled.cache_info().currsize > 0
        self._allowance = 0 if already_loaded else INTERPRETED_STEPS

    @property
    def slice(self) -> int:
        """The steps that a long kernel should take before it returns."""
        return INTERPRETED_SLICE if self._allowance > 0 else COMPILED_SLICE

    def spend(self, steps: int) -> None:
        self._allowance -= steps

    def foresee(self, ratio: float) -> None:
        """Compile now if so many times the work done is still to come, and that is too much."""
        if (INTERPRETED_STEPS - self._allowance) * ratio > self._allowance:
            self._allowance = 0

    def __call__(self, kernel: Callable[..., int], *arguments: Buffer) -> int:
        if self._allowance > 0:
            return kernel(*(a.data if isinstance(a, np.ndarray) else a for a in arguments))
        return _compiled(kernel)(*arguments)
