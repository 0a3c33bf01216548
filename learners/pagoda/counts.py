"""Observations kept as counts, in bounded space (section 9.3, "Incremental learning")."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .features import Ints, Row

MOST_ROWS = 8192


class Evidence(NamedTuple):
    """Situations, the outcome that followed each, and how often."""

    rows: Ints
    outcomes: Ints
    weights: Ints

    def merged(self) -> Evidence:
        """The same evidence with each distinct observation once."""
        keys = fingerprints(self.rows) + self.outcomes
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(inverse, self.weights).astype(np.int64)
        return Evidence(self.rows[first], self.outcomes[first], weights)

    def tally(self, groups: Ints, outcomes: int) -> Ints:
        """Counts by outcome for each group, given each row's group."""
        size = (int(groups.max(initial=0)) + 1) * outcomes
        counts = np.bincount(groups * outcomes + self.outcomes, self.weights, size)
        return counts.astype(np.int64).reshape(-1, outcomes)


_MULTIPLIERS = np.random.default_rng(0).integers(1, 2**63, 1024)


def fingerprints(rows: Ints) -> Ints:
    """A 64-bit hash of each row, which sorts far faster than the rows themselves."""
    return rows @ _MULTIPLIERS[: rows.shape[1]]


class Counts:
    """How often each outcome followed each situation.

    Past `horizon` observations, or `MOST_ROWS` distinct ones, all counts are halved. That bounds
    time and space, and lets new habits outweigh old ones.
    """

    def __init__(self, columns: int, horizon: int, stored: Iterable[Sequence[int]] = ()) -> None:
        self.horizon = horizon
        self._table = np.zeros((64, columns + 2), dtype=np.int64)
        self._places: dict[Row, int] = {}
        self.total = 0
        for *row, outcome, weight in stored:
            self.add(tuple(row), outcome, weight)

    def add(self, row: Row, outcome: int, weight: int = 1) -> None:
        key = (*row, outcome)
        place = self._places.get(key)
        if place is None:
            place = self._places[key] = len(self._places)
            if place == len(self._table):
                self._table = np.concatenate([self._table, np.zeros_like(self._table)])
            self._table[place, :-1] = key
        self._table[place, -1] += weight
        self.total += weight
        if self.total > self.horizon or len(self._places) > MOST_ROWS:
            self._halve()

    def _halve(self) -> None:
        table = self._table[: len(self._places)]
        table = table[np.argsort(table[:, -2], kind="stable")]
        # Rounding the running sum keeps every other singleton, and each outcome's share.
        table[:, -1] = np.diff((np.cumsum(table[:, -1]) + 1) // 2, prepend=0)
        kept = table[table[:, -1] > 0]
        self._table = np.concatenate([kept, np.zeros_like(kept)])
        self._places = {tuple(key): place for place, key in enumerate(kept[:, :-1].tolist())}
        self.total = int(kept[:, -1].sum())

    def evidence(self) -> Evidence:
        table = self._table[: len(self._places)]
        return Evidence(table[:, :-2], table[:, -2], table[:, -1])

    def to_json(self) -> list[list[int]]:
        stored: list[list[int]] = self._table[: len(self._places)].tolist()
        return stored
