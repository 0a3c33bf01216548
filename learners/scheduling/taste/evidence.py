"""What the user chose or said, in the form in which it is kept."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...cpnet.utility.choices import Choice
from ...cpnet.utility.tables import Codes, Context
from ..attributes import VALUES
from .traits import Traits

Source = Literal[
    "organised", "attended", "alone", "moved", "declined", "pick", "better", "answer", "refusal"
]

# How much each counts, and the chance that it says nothing of her taste.
_TRUST: dict[Source, tuple[float, float]] = {
    "organised": (1.0, 0.03),
    "attended": (0.5, 0.1),
    "alone": (0.3, 0.1),
    "moved": (1.5, 0.1),
    "declined": (0.7, 0.3),
    "pick": (2.0, 0.05),
    "better": (3.0, 0.02),
    "answer": (2.0, 0.1),
    "refusal": (1.0, 0.2),
}
_FIRST_LETTER = ord("a")
_SIZES = np.array([len(values) for values in VALUES.values()])
_MAX_SLOTS = 2000


@dataclass(frozen=True)
class Evidence:
    """One choice among slots, described as they were at the time."""

    source: Source
    at: float  # seconds since 1970
    traits: Traits
    slots: Mapping[str, str]  # for each attribute, a letter for each slot: a is its first value
    chosen: int | None = 0  # None: they were all as good

    @classmethod
    def of(
        cls, source: Source, at: float, traits: Traits, options: Codes, chosen: int | None = 0
    ) -> Evidence:
        letters = (options.T + _FIRST_LETTER).astype(np.uint8)
        slots = {name: row.tobytes().decode() for name, row in zip(VALUES, letters, strict=True)}
        return cls(source, at, traits, slots, chosen)

    def __post_init__(self) -> None:
        sizes = {len(letters) for letters in self.slots.values()}
        if len(sizes) != 1 or not 0 <= (self.chosen or 0) < min(sizes) <= _MAX_SLOTS:
            raise ValueError("evidence needs a letter for each slot, and a choice among them")
        if not math.isfinite(self.at):
            raise ValueError("evidence needs a time")

    @cached_property
    def options(self) -> Codes:
        """An attribute that was not recorded, or has values unknown here, says nothing."""
        blank = "a" * len(next(iter(self.slots.values())))
        letters = "".join(self.slots.get(name, blank) for name in VALUES).encode("ascii", "replace")
        codes = np.frombuffer(letters, np.uint8).reshape(len(VALUES), -1).T - np.uint8(
            _FIRST_LETTER
        )
        return np.asarray(codes * (codes.max(axis=0) < _SIZES), np.int8)

    @property
    def said(self) -> bool:
        """Whether the user told Paribus, as against its being read in her calendar."""
        return self.source in ("pick", "better", "answer", "refusal")

    @property
    def against(self) -> bool:
        return self.source in ("declined", "refusal")

    @property
    def taken(self) -> Codes | None:
        """The slot that she wanted, if there was one."""
        return None if self.against or self.chosen is None else self.options[self.chosen]

    def choice(self, context: Context) -> Choice:
        weight, lapse = _TRUST[self.source]
        return Choice(self.options, self.chosen, context, self.at, weight, lapse, self.against)
