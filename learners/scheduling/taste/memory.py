"""Where meetings like a given one have been lately."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..attributes import COLUMN, Usual
from .evidence import Evidence
from .traits import Traits, identifies

_RECALLED = 24  # of the meetings that share one trait
_FADING = 0.95  # from each of those to the one before
_ONE_OF = np.eye(48)
_COMMON = 0.08  # of all meetings
_DOUBT = 0.6  # in meetings: one alone makes no habit


class Memory:
    def __init__(self, evidence: Iterable[Evidence] = ()) -> None:
        """`evidence` is oldest first."""
        self._places: list[tuple[int, int]] = []  # weekday and half-hour
        self._sharing: dict[str, list[int]] = {}
        for one in evidence:
            self.add(one)

    def add(self, evidence: Evidence) -> None:
        if (taken := evidence.taken) is None:
            return
        for trait in filter(identifies, evidence.traits):
            self._sharing.setdefault(trait, []).append(len(self._places))
        weekday, hour, minute = (int(taken[COLUMN[name]]) for name in ("weekday", "hour", "minute"))
        self._places.append((weekday, 2 * hour + minute))

    def _shares(self, traits: Traits) -> dict[str, float]:
        """How much of a meeting's identity each trait is: the rarer, the more.

        Common traits are left to the tags, whose habits can be put into words.
        """
        rarity = {
            trait: math.log((len(self._places) + 2) / (len(self._sharing.get(trait, ())) + 1))
            for trait in filter(identifies, traits)
            if len(self._sharing.get(trait, ())) < _COMMON * len(self._places) + 5
        }
        total = sum(rarity.values())
        return {trait: weight / total for trait, weight in rarity.items()}

    def usual(self, traits: Traits) -> Usual | None:
        likeness: dict[int, float] = {}
        for trait, share in self._shares(traits).items():
            for age, place in enumerate(reversed(self._sharing.get(trait, [])[-_RECALLED:])):
                likeness[place] = likeness.get(place, 0) + share * _FADING**age
        if not likeness:
            return None
        weights = np.array(list(likeness.values())) ** 2
        weights /= weights.sum() + _DOUBT
        weekdays, half_hours = np.array([self._places[place] for place in likeness]).T
        return Usual(weights @ _ONE_OF[half_hours], weights @ _ONE_OF[weekdays, :7])

    def alike(self, traits: Traits, others: Sequence[Traits]) -> np.typing.NDArray[np.bool_]:
        """Which of `others` share a trait that tells meetings apart."""
        most = max(2.0, 0.7 * len(self._places))
        own = {t for t in traits if identifies(t) and len(self._sharing.get(t, ())) <= most}
        return np.array([not own.isdisjoint(other) for other in others], bool)
