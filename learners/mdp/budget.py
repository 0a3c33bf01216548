"""What a solver may spend, how close it must get, and whom it keeps informed."""

from collections.abc import Callable
from dataclasses import dataclass

from .errors import PlanningError, TooLarge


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
        if needed > self.memory:
            raise TooLarge(reason, needed, self.memory)
