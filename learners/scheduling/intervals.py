"""Half-open spans of time.

Both ends are aware datetimes in UTC: arithmetic in a local zone is wall-clock arithmetic,
which goes wrong when the clocks change.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

# For each weekday (Monday is 0), spans in minutes after local midnight.
WeeklyHours = Mapping[int, Sequence[tuple[int, int]]]


class Interval(NamedTuple):
    start: datetime
    end: datetime

    @property
    def minutes(self) -> float:
        return (self.end - self.start).total_seconds() / 60

    def overlaps(self, other: Interval) -> bool:
        return self.start < other.end and other.start < self.end

    def contains(self, other: Interval) -> bool:
        return self.start <= other.start and other.end <= self.end

    def widened(self, minutes: float) -> Interval:
        margin = timedelta(minutes=minutes)
        return Interval(self.start - margin, self.end + margin)


def lasting(start: datetime, minutes: float) -> Interval:
    start = start.astimezone(UTC)
    return Interval(start, start + timedelta(minutes=minutes))


def at_minute(day: date, minute: int, zone: tzinfo) -> datetime:
    """The instant at which the clocks of `zone` show `minute` after midnight on `day`."""
    return (datetime.combine(day, time(), zone) + timedelta(minutes=minute)).astimezone(UTC)


def minute_of_day(instant: datetime, zone: tzinfo) -> int:
    local = instant.astimezone(zone)
    return local.hour * 60 + local.minute


def local_days(first: date, until: date, zone: tzinfo) -> Interval:
    """From the start of `first` to the start of `until`."""
    return Interval(at_minute(first, 0, zone), at_minute(until, 0, zone))


def days_of(span: Interval, zone: tzinfo) -> Iterator[date]:
    """The local dates that `span` touches."""
    day = span.start.astimezone(zone).date()
    last = (span.end - timedelta.resolution).astimezone(zone).date()
    while day <= last:
        yield day
        day += timedelta(days=1)


def weekly_spans(hours: WeeklyHours, within: Interval, zone: tzinfo) -> list[Interval]:
    """Where weekly hours fall inside `within`."""
    spans = (
        Interval(at_minute(day, start, zone), at_minute(day, end, zone))
        for day in days_of(within, zone)
        for start, end in hours.get(day.weekday(), ())
    )
    return intersect(spans, [within])


def merge(intervals: Iterable[Interval]) -> list[Interval]:
    """Sorted, with touching spans joined and empty ones dropped."""
    merged: list[Interval] = []
    for interval in sorted(intervals):
        if interval.end <= interval.start:
            continue
        if merged and interval.start <= merged[-1].end:
            merged[-1] = Interval(merged[-1].start, max(merged[-1].end, interval.end))
        else:
            merged.append(interval)
    return merged


def intersect(some: Iterable[Interval], others: Iterable[Interval]) -> list[Interval]:
    left, right = merge(some), merge(others)
    common: list[Interval] = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i].overlaps(right[j]):
            start, end = max(left[i].start, right[j].start), min(left[i].end, right[j].end)
            common.append(Interval(start, end))
        if left[i].end <= right[j].end:
            i += 1
        else:
            j += 1
    return common


def subtract(some: Iterable[Interval], taken: Iterable[Interval]) -> list[Interval]:
    edges = [datetime.min.replace(tzinfo=UTC)]
    for interval in merge(taken):
        edges += interval
    edges.append(datetime.max.replace(tzinfo=UTC))
    return intersect(some, map(Interval, edges[::2], edges[1::2], strict=True))
