"""Choosing a time for several people from their ranks, so that none always gives way.

A gain is how much someone likes a time, in standard deviations above her average free time.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from statistics import NormalDist, fmean, pstdev

from .intervals import Interval, WeeklyHours, minute_of_day, weekly_spans
from .wording import WEEKDAYS

LONGEST_HOLD = timedelta(days=4)  # from a Friday evening, through one more working day

_TIE = 0.05  # of a score: the same as is too small to be given as a reason
_SURE_SPREAD = 0.3  # scores that spread less than this show no strong habit
_AVERSION = 0.15  # a loss counts this much more than an equal gain
_DEBT_WEIGHT, _DEBT_KEPT, _MOST_DEBT = 0.1, 0.9, 5.0
_SHIFTS, _SHIFT_RARITY = range(-11, 13), 1.5
_USUALLY_FREE, _OUT_OF_HOURS = 0.75, 0.02
_PRIOR_ANSWERS, _PRIOR_GAINS, _MEMORY = 4.0, 2.0, 0.97
_CROWDING = 0.5  # of gain, for each time already offered that overlaps


def after_working(hours: WeeklyHours, span: Interval, work: timedelta, zone: tzinfo) -> datetime:
    """When that much working time has passed in the span, or its end if it holds less."""
    for start, end in weekly_spans(hours, span, zone):
        if start + work <= end:
            return start + work
        work -= end - start
    return span.end


def ranks_of(scores: Sequence[float]) -> list[int]:
    """1 for the highest score. Near ties share a rank, so indifference casts no vote."""
    ranks = [0] * len(scores)
    rank, leader = 0, math.inf
    for place, index in enumerate(sorted(range(len(scores)), key=lambda i: -scores[i]), 1):
        if leader - scores[index] > _TIE:
            rank, leader = place, scores[index]
        ranks[index] = rank
    return ranks


def gains_from_ranks(ranks: Sequence[int]) -> list[float]:
    """Normal scores, with ties at their middle. Only the order counts, so none can shout."""
    normal, count = NormalDist(), len(ranks)
    spread = pstdev(normal.inv_cdf((place + 0.5) / count) for place in range(count)) if ranks else 0
    shares = (
        (sum(other > rank for other in ranks) + ranks.count(rank) / 2) / count for rank in ranks
    )
    return [normal.inv_cdf(share) / (spread or 1) for share in shares]


def gains_from_scores(scores: Sequence[float]) -> list[float]:
    if not scores:
        return []
    mean, spread = fmean(scores), max(pstdev(scores), _SURE_SPREAD)
    return [(score - mean) / spread for score in scores]


def welfare(gains: Mapping[str, float], debts: Mapping[str, float]) -> float:
    """The group's mean gain, leaning towards whoever loses now or has given way before."""
    weights = {person: math.exp(_DEBT_WEIGHT * debts.get(person, 0)) for person in gains}
    total = sum(weights[p] * (gain + _AVERSION * min(gain, 0)) for p, gain in gains.items())
    return total / sum(weights.values())


def debts_after(gains: Mapping[str, float], debts: Mapping[str, float]) -> dict[str, float]:
    """What each is owed, once a time with these gains is agreed."""
    mean = fmean(gains.values())
    owed = {p: _DEBT_KEPT * debts.get(p, 0) + mean - gain for p, gain in gains.items()}
    return {person: max(-_MOST_DEBT, min(debt, _MOST_DEBT)) for person, debt in owed.items()}


def shortlist(
    slots: Iterable[Interval], promise: Callable[[Interval], float], count: int
) -> list[Interval]:
    """The most promising slots. Overlapping ones stand or fall together, so they count less."""
    left, chosen = {slot: promise(slot) for slot in slots}, list[Interval]()
    while left and len(chosen) < count:
        chosen.append(best := max(left, key=left.__getitem__))
        del left[best]
        for slot in left:
            if slot.widened(1).overlaps(best):
                left[slot] -= _CROWDING
    return sorted(chosen)


@dataclass(frozen=True)
class Acquaintance:
    """What a colleague's past answers suggest about a time that she has not been asked about.

    Times are on our own clock. Her working day is taken to be ours, shifted by some hours.
    """

    # For each of `_SHIFTS`, the log-likelihood of her answers.
    shifts: Sequence[float] = (0,) * len(_SHIFTS)
    # By hour, by weekday and by both: her answers, those that were "free", and their gains.
    tallies: Mapping[str, tuple[float, float, float]] = field(default_factory=dict)

    def after(self, answers: Mapping[Interval, float | None], zone: tzinfo) -> Acquaintance:
        """With these gains taken in. None stands for a time that was not possible."""
        shifts = [_MEMORY * evidence for evidence in self.shifts]
        tallies = {key: [_MEMORY * n for n in tally] for key, tally in self.tallies.items()}
        for slot, gain in answers.items():
            for place, chance in enumerate(_chances(minute_of_day(slot.start, zone), slot.minutes)):
                shifts[place] += math.log(1 - chance if gain is None else chance)
            for key in _keys(slot.start, zone):
                asked, free, gains = tallies.get(key, (0, 0, 0))
                tallies[key] = [asked + 1, free + (gain is not None), gains + (gain or 0)]
        return Acquaintance(shifts, {key: (a, f, g) for key, (a, f, g) in tallies.items()})

    @cached_property
    def _belief(self) -> list[float]:
        logs = [
            e - _SHIFT_RARITY * abs(s) ** 0.5 for s, e in zip(_SHIFTS, self.shifts, strict=True)
        ]
        top = max(logs)
        odds = [math.exp(log - top) for log in logs]
        return [one / sum(odds) for one in odds]

    def expects(self, slot: Interval, zone: tzinfo) -> tuple[float, float]:
        """The chance that she is free, and her gain if she is."""
        hour, day, both = (self.tallies.get(key, (0, 0, 0)) for key in _keys(slot.start, zone))
        chances = _chances(minute_of_day(slot.start, zone), slot.minutes)
        by_hours = sum(map(operator.mul, self._belief, chances, strict=True))
        chance = (both[1] + _PRIOR_ANSWERS * by_hours) / (both[0] + _PRIOR_ANSWERS)
        return chance, sum(gains / (free + _PRIOR_GAINS) for _, free, gains in (hour, day))


@lru_cache(maxsize=1024)
def _chances(minute: int, minutes: float) -> list[float]:
    """Under each shift, the chance that someone is free for a slot."""
    return [
        _USUALLY_FREE if (minute - 60 * (9 + shift)) % 1440 + minutes <= 9 * 60 else _OUT_OF_HOURS
        for shift in _SHIFTS
    ]


def _keys(start: datetime, zone: tzinfo) -> tuple[str, str, str]:
    local = start.astimezone(zone)
    day = WEEKDAYS[local.weekday()]
    return str(local.hour), day, f"{day} {local.hour}"
