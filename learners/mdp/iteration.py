"""Value iteration (Zanuttini 2011, Algorithms 1 and 2) over either engine's backups."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .rbab import Floats

type Integers = NDArray[np.int32]
type Mask = NDArray[np.bool_]

HISTORY = 10
# Vectors of values that discounted iteration holds at once.
VECTORS = 2 * HISTORY + 8
EPSILON = float(np.finfo(np.float64).eps)


class Backups(Protocol):
    terminal: Mask  # Goals and dead ends, by state. They are worth 0.

    def sweep(self, values: Floats, discount: float, choices: Integers | None = None) -> Floats:
        """The best Q-value in each state. The best action, or -1, is written to `choices`."""


class Result(NamedTuple):
    values: Floats
    choices: Integers  # A row for each number of steps left, from 1; one row with no horizon.
    error: float


def finite_horizon(backups: Backups, discount: float, horizon: int, budget: Budget) -> Result:
    values = np.zeros(len(backups.terminal))
    choices = np.empty((horizon, len(values)), dtype=np.int32)
    for step in range(horizon):
        values = backups.sweep(values, discount, choices[step])
        budget.progress(f"Step {step + 1:,} of {horizon:,}")
    return Result(values, choices, 0.0)


def discounted(backups: Backups, discount: float, budget: Budget, guess: Floats | None) -> Result:
    """Iterate until MacQueen's bounds are within the tolerance.

    For any V, with d = TV - V, the optimum lies between TV + γ/(1-γ)·min d and the same with
    max d. So V may come from anywhere, and here it is extrapolated from recent sweeps.
    """
    live = ~backups.terminal
    values = np.zeros(len(live)) if guess is None else guess * live
    reach = discount / (1 - discount)
    extrapolation = _Anderson(len(live), discount)
    for sweep in range(1, budget.sweeps + 1):
        backed_up = backups.sweep(values, discount)
        change = backed_up - values
        low, high = float(change.min()), float(change.max())
        rounding = 8 * EPSILON * float(np.abs(backed_up).max())
        error = reach * (high - low) / 2 + (1 + reach) * rounding
        budget.progress(f"Sweep {sweep:,}, within {error:.1e}")
        if error <= budget.tolerance or high - low <= 2 * rounding or sweep == budget.sweeps:
            break
        values = extrapolation.next_values(backed_up, change, high - low)
    choices = np.empty((1, len(live)), dtype=np.int32)
    backups.sweep(values, discount, choices[0])
    return Result(backed_up + reach * (low + high) / 2 * live, choices, error)


class _Anderson:
    """Anderson acceleration: the mix of recent sweeps whose changes most nearly cancel.

    It has no guarantee, so whenever it falls behind the pace that plain sweeps are sure of, they
    take over from the best point seen, for twice as long each time.
    """

    def __init__(self, size: int, discount: float) -> None:
        self.discount = discount
        self.results = np.empty((HISTORY, size))
        self.changes = np.empty((HISTORY, size))
        self.products = np.zeros((HISTORY, HISTORY))
        self.count = 0
        self.best_span = self.pace = float("inf")
        self.best = np.empty(0)
        self.plain, self.penalty = 2, HISTORY

    def next_values(self, result: Floats, change: Floats, span: float) -> Floats:
        if span < self.best_span:
            self.best_span, self.best = span, result
        if self.plain:
            self.plain -= 1
            self.pace = self.best_span
            return result
        slot, self.count = self.count % HISTORY, self.count + 1
        if self.count % HISTORY == 0:
            if self.best_span > self.pace * self.discount**HISTORY:
                self.count, self.plain, self.penalty = 0, self.penalty, 2 * self.penalty
                return self.best
            self.pace = self.best_span
        used = min(self.count, HISTORY)
        self.results[slot], self.changes[slot] = result, change
        self.products[slot, :used] = self.products[:used, slot] = self.changes[:used] @ change
        products = self.products[:used, :used]
        ridge = np.diag(products.diagonal() * 1e-12 + 1e-300)
        weights = np.linalg.solve(products + ridge, np.full(used, products[slot, slot]))
        if not weights.sum() > 0:
            return result
        mixed: Floats = (weights / weights.sum()) @ self.results[:used]
        return mixed
