"""Firm rules: hard limits that the user states. The learner never changes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from .intervals import Interval, days_of, local_days, weekly_spans

EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
DAY_MINUTES = 24 * 60


@dataclass(frozen=True)
class Never:
    """No meetings between two minutes of the day, on some weekdays."""

    weekdays: tuple[int, ...] = EVERY_DAY
    start: int = 0
    end: int = DAY_MINUTES
    outsiders_only: bool = False  # only meetings with people from another mail domain
    kind: Literal["never"] = "never"

    def spans(self, within: Interval, zone: tzinfo) -> list[Interval]:
        hours = dict.fromkeys(self.weekdays, ((self.start, self.end),))
        return weekly_spans(hours, within, zone)

    def forbidden(
        self, within: Interval, meetings: Sequence[Interval], zone: tzinfo, outsiders: bool
    ) -> list[Interval]:
        return self.spans(within, zone) if outsiders or not self.outsiders_only else []


@dataclass(frozen=True)
class Buffer:
    """Free minutes between any two meetings."""

    minutes: int
    kind: Literal["buffer"] = "buffer"

    def forbidden(
        self, within: Interval, meetings: Sequence[Interval], zone: tzinfo, outsiders: bool
    ) -> list[Interval]:
        return [meeting.widened(self.minutes) for meeting in meetings]


@dataclass(frozen=True)
class DailyCap:
    """The most meetings on one day."""

    meetings: int
    kind: Literal["cap"] = "cap"

    def forbidden(
        self, within: Interval, meetings: Sequence[Interval], zone: tzinfo, outsiders: bool
    ) -> list[Interval]:
        starts = [meeting.start.astimezone(zone).date() for meeting in meetings]
        return [
            local_days(day, day.fromordinal(day.toordinal() + 1), zone)
            for day in days_of(within, zone)
            if starts.count(day) >= self.meetings
        ]


# `forbidden` gives the spans that a new meeting may not touch. `meetings` must cover the
# whole days of `within`.
FirmRule = Never | Buffer | DailyCap
