"""What a solver may spend, how close it must get, and whom it keeps informed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

lazy import psutil

from .errors import PlanningError, TooLarge

ALWAYS_SPARE = 2**26


@dataclass(frozen=True)
class Budget:
    tolerance: float = 1e-7
    memory: int = 4 * 2**30  # Bytes, for the solver's arrays.
    sweeps: int = 1_000_000  # After so many it stops, and reports the bound that it reached.
    progress: Callable[[str], None] = lambda _: None

    def __post_init__(self) -> None:
        if not 0 < self.tolerance < float("inf"):
            raise PlanningError(f"the tolerance must be a positive number, not {self.tolerance:g}")

    def reserve(self, needed: float, reason: str) -> None:
        limit = min(self.memory, self._spare) if needed > ALWAYS_SPARE else self.memory
        if needed > limit:
            raise TooLarge(reason, needed, limit)

    @cached_property
    def _spare(self) -> float:
        """What this process can take without being killed, whatever the budget allows."""
        process = psutil.Process()
        used = process.memory_info()
        limits = [psutil.virtual_memory().available * 0.8]
        with suppress(OSError, ValueError):  # Not in a container, or one with no limit.
            limits.append((int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss) * 0.8)
        if hasattr(psutil, "RLIMIT_AS") and (space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            limits.append((space - used.vms) / 3)  # Growing arrays reserve more than they touch.
        return max(ALWAYS_SPARE, min(limits))
