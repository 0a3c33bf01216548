"""What a slot is like for a meeting: the attributes over which preferences are learned."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import NamedTuple

import numpy as np

from ..cpnet.utility.tables import Codes, Floats, Variable
from .intervals import Interval, WeeklyHours
from .wording import WEEKDAYS

DAY = 86_400
TOUCHING = 10  # minutes: a shorter break still makes two meetings neighbours

_GAPS = ("no small gap", "half an hour", "an hour", "up to two hours")
VALUES = {
    "weekday": WEEKDAYS,
    "hour": tuple(f"{hour:02}:00" for hour in range(24)),
    "minute": ("on the hour", "off the hour"),
    "adjacency": ("apart", "right after", "right before", "between"),
    "gap before": _GAPS,
    "gap after": _GAPS,
    "load": ("empty", "light", "busy", "full"),
    "notice": ("today", "tomorrow", "a few days", "about a week", "later"),
    "company": ("several unlike", "one unlike", "none", "mixed", "one alike", "several alike"),
    "usual time": ("elsewhere", "not far", "near", "sometimes", "mostly"),
    "usual day": ("seldom", "sometimes", "mostly"),
    "their time": ("working hours", "early or late", "night"),
}
COLUMN = {name: column for column, name in enumerate(VALUES)}
_GAP_EDGES = 60 * np.array([TOUCHING, 44, 74, 120])
_NEARBY = np.array([1, 2, 3, 4, 24, 4, 3, 2, 1]) / 44  # how a past start spreads over half-hours
_LEVELS = np.array([0.004, 0.025, 0.1, 0.25])
_THEIR_HOURS = np.array([2] * 7 + [1] * 2 + [0] * 9 + [1] * 3 + [2] * 3)


@dataclass(frozen=True)
class Meeting:
    """What is to be scheduled."""

    minutes: float
    title: str = ""
    people: Sequence[str] = ()  # addresses or names, without the user's
    other_zone: tzinfo | None = None
    uid: str | None = None  # if it is in the calendar already, so as not to count as a neighbour


def attributes(hours: WeeklyHours) -> list[Variable]:
    """The variables, with their finest detail where the working hours are."""
    spans = [span for day in hours.values() for span in day]
    worked = [any(start < 60 * h + 60 and 60 * h < end for start, end in spans) for h in range(24)]
    days = [bool(hours.get(day)) for day in range(7)]

    def common(flags: list[bool]) -> tuple[float, ...]:
        return tuple(1.0 if flag else 0.02 for flag in flags)

    special = [
        Variable("weekday", WEEKDAYS, detail=max(sum(days) - 1, 1), common=common(days)),
        Variable(
            "hour",
            VALUES["hour"],
            smoothing=1.6,
            detail=min(max(sum(worked) - 1, 1), 13),
            common=common(worked),
        ),
        Variable("load", VALUES["load"], smoothing=1.2),
        Variable("notice", VALUES["notice"], smoothing=1.2, detail=2),
        Variable("company", VALUES["company"], smoothing=1.2, detail=3),
        Variable(
            "usual time", VALUES["usual time"], smoothing=1.2, expected=(0, 0.15, 0.3, 0.6, 1)
        ),
        Variable("usual day", VALUES["usual day"], smoothing=1.2, expected=(0, 0.2, 0.5)),
        # No calendar teaches this one, and nobody should be offered the night.
        Variable("their time", VALUES["their time"], expected=(0, -2.5, -8)),
    ]
    named = {variable.name: variable for variable in special}
    return [named.get(name, Variable(name, values)) for name, values in VALUES.items()]


def wall_seconds(instant: datetime, zone: tzinfo) -> int:
    """Seconds on the local clock since a Monday long ago, so that days and weeks divide evenly."""
    local = instant.astimezone(zone)
    return (local.toordinal() - 1) * DAY + local.hour * 3600 + local.minute * 60


class Spans(NamedTuple):
    """Starts and ends in `wall_seconds`."""

    starts: Codes
    ends: Codes

    @classmethod
    def of(cls, intervals: Sequence[Interval], zone: tzinfo) -> Spans:
        starts = np.array([wall_seconds(start, zone) for start, _ in intervals], np.int64)
        lengths = np.array([(end - start).total_seconds() for start, end in intervals], np.int64)
        return cls(starts, starts + lengths)

    def only(self, rows: Codes | np.typing.NDArray[np.bool_]) -> Spans:
        return Spans(self.starts[rows], self.ends[rows])


class Usual(NamedTuple):
    """Where meetings like this one have been lately, as shares."""

    half_hours: Floats
    weekdays: Floats


def describe(slots: Spans, booked: Spans, alike: Spans, usual: Usual | None) -> Codes:
    """The slots' attributes, but for notice and the other side's time.

    `booked` are the meetings on those days, and `alike` those of them that resemble this one.
    """
    codes = np.zeros((len(slots.starts), len(VALUES)), np.int8)
    days, seconds = np.divmod(slots.starts, DAY)
    codes[:, COLUMN["weekday"]] = days % 7
    codes[:, COLUMN["hour"]] = seconds // 3600
    codes[:, COLUMN["minute"]] = seconds % 3600 > 0

    far = np.iinfo(np.int64).max // 2
    ends = np.concatenate([[-far], np.sort(booked.ends)])
    starts = np.concatenate([np.sort(booked.starts), [far]])
    since = slots.starts - ends[ends.searchsorted(slots.starts, "right") - 1]
    until = starts[starts.searchsorted(slots.ends)] - slots.ends
    after, before = since <= TOUCHING * 60, until <= TOUCHING * 60
    codes[:, COLUMN["adjacency"]] = after + 2 * before
    codes[:, COLUMN["gap before"]] = _GAP_EDGES.searchsorted(since) % len(_GAPS)
    codes[:, COLUMN["gap after"]] = _GAP_EDGES.searchsorted(until) % len(_GAPS)

    load, similar = _count_on(days, booked), _count_on(days, alike)
    codes[:, COLUMN["load"]] = np.minimum((load + 1) // 2, 3)
    company = np.where(
        similar, 3 + np.minimum(similar, 2) * (2 * similar > load), 2 - np.minimum(load, 2)
    )
    codes[:, COLUMN["company"]] = company
    if usual:
        levels = _LEVELS.searchsorted(np.convolve(usual.half_hours, _NEARBY, "same"))
        codes[:, COLUMN["usual time"]] = levels[seconds // 1800]
        codes[:, COLUMN["usual day"]] = np.searchsorted([0.12, 0.4], usual.weekdays)[days % 7]
    return codes


def add_notice(codes: Codes, slots: Spans, now: int) -> None:
    days = slots.starts // DAY - now // DAY
    codes[:, COLUMN["notice"]] = np.searchsorted([1, 2, 5, 10], days, "right")


def add_their_time(codes: Codes, their_slots: Spans) -> None:
    """By the worse of the first and last minutes on their clock."""
    hours = np.array([their_slots.starts, their_slots.ends - 1]) % DAY // 3600
    codes[:, COLUMN["their time"]] = _THEIR_HOURS[hours].max(axis=0)


def _count_on(days: Codes, spans: Spans) -> Codes:
    busy = np.sort(spans.starts // DAY)
    return busy.searchsorted(days, "right") - busy.searchsorted(days)
