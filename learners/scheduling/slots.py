"""The times at which a meeting could start."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, tzinfo

from .intervals import Interval, minute_of_day, subtract

STEP_MINUTES = 30
_FINEST_MINUTES = 5


def free_slots(
    allowed: Iterable[Interval],
    taken: Sequence[Interval],
    minutes: float,
    zone: tzinfo,
    earliest: datetime,
) -> list[Interval]:
    """Slots on each local half-hour, and at the start of each gap, so that no gap is wasted."""
    length, step = timedelta(minutes=minutes), timedelta(minutes=STEP_MINUTES)
    slots = []
    for gap in subtract(allowed, taken):
        start = _round_up(max(gap.start, earliest), STEP_MINUTES, zone)
        opening = _round_up(gap.start, _FINEST_MINUTES, zone)
        if opening + length > gap.end:
            opening = gap.start
        if earliest <= opening < start and opening + length <= gap.end:
            slots.append(Interval(opening, opening + length))
        while start + length <= gap.end:
            slots.append(Interval(start, start + length))
            start += step
    return slots


def varied(ranked: Sequence[Interval], count: int, zone: tzinfo) -> list[int]:
    """The places in `ranked` (best first) of a few slots that really differ.

    Other days are tried first, then other parts of a day, then any slot that does not overlap.
    """
    chosen: list[int] = []
    for other_days, apart in ((True, 0), (False, 90), (False, 0)):
        for place, slot in enumerate(ranked):
            if len(chosen) == count:
                break
            day = slot.start.astimezone(zone).date()
            if not any(
                ranked[other].widened(apart).overlaps(slot)
                or (other_days and ranked[other].start.astimezone(zone).date() == day)
                for other in chosen
            ):
                chosen.append(place)
    return sorted(chosen)


def _round_up(instant: datetime, minutes: int, zone: tzinfo) -> datetime:
    whole = instant.replace(second=0, microsecond=0)
    if whole < instant:
        whole += timedelta(minutes=1)
    return whole + timedelta(minutes=-minute_of_day(whole, zone) % minutes)
