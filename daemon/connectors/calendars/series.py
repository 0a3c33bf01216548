"""Makes series, from iCalendar text or from plain values, and lists their occurrences.

Importing this module does not import icalendar.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache

from .document import Document
from .model import (
    Occurrence,
    Origin,
    Pattern,
    Problem,
    Series,
    Time,
    Todo,
    Version,
    occurrence_at,
    to_seconds,
)
lazy from .components import Reader, times_of

_STRETCH = timedelta(days=364) // timedelta(seconds=1)


def read_series(
    ical: bytes, zone: tzinfo, my_addresses: Iterable[str], now: datetime | None = None
) -> tuple[list[Series], list[Todo], list[Problem]]:
    """Reads a document for a user in `zone`. Raises `Unreadable` if it is not a calendar.

    Endless series are listed for the years around `now`; other years are worked out on demand.
    """
    document = Document(ical)
    reader = Reader(document, zone, my_addresses, now.year if now else 2030)
    entries = [reader.read(uid, group) for uid, group in document.groups.items()]
    return (
        [entry.series for entry in entries if entry.series],
        [entry.todo for entry in entries if entry.todo],
        document.problems + [problem for entry in entries for problem in entry.problems],
    )


def single_event(
    uid: str,
    start: datetime,
    end: datetime,
    title: str,
    attendees: Iterable[str] = (),
    origin: Origin | None = None,
    *,
    location: str = "",
    organizer: str | None = None,
    created: datetime | None = None,
    sequence: int = 0,
    all_day: bool = False,
    busy: bool = True,
) -> Series:
    """One event. Name an `organizer` only if it is someone else."""
    version = Version(
        title=title,
        location=location,
        all_day=all_day,
        busy=busy,
        organizer=organizer and organizer.lower(),
        attendees=tuple(address.lower() for address in attendees),
        organised_by_me=organizer is None,
        created=to_seconds(created) if created else None,
        origin=origin,
        sequence=sequence,
    )
    return Series(uid, (version,), (Time(to_seconds(start), to_seconds(end)),))


def occurrences(
    series: Series, start: datetime, end: datetime, calendar: str = ""
) -> list[Occurrence]:
    """Those that overlap the time from `start` to `end`, in order."""
    since, until = to_seconds(start), to_seconds(end)
    times = [time for time in series.times if overlaps(time, since, until)]
    if series.pattern:
        times += unlisted(Pattern(*series.pattern), since, until)
    times.sort(key=lambda time: time[:2])
    return [occurrence_at(t, series.versions[t.version], series.uid, calendar) for t in times]


def overlaps(time: Time, since: int, until: int) -> bool:
    """An event without length counts where it starts."""
    return time.start < until and (time.end > since or time.start >= since)


def unlisted(pattern: Pattern, since: int, until: int) -> list[Time]:
    """The occurrences that overlap the given time and start outside the listed years."""
    low, high = max(since - pattern.longest, pattern.earliest), min(until, pattern.latest + 1)
    parts = (low, min(high, pattern.listed_from)), (max(low, pattern.listed_until), high)
    times = (time for a, b in parts if a < b for time in _starting(pattern, a, b))
    return [time for time in times if overlaps(time, since, until)]


def _starting(pattern: Pattern, since: int, until: int) -> list[Time]:
    """A short range is answered from whole years, which the next question will want too."""
    stretches = range(since // _STRETCH, until // _STRETCH + 1)
    if len(stretches) > 2:
        return times_of(pattern, since, until)
    return [t for n in stretches for t in _stretch(pattern, n) if since <= t.start < until]


@lru_cache(maxsize=256)
def _stretch(pattern: Pattern, number: int) -> list[Time]:
    return times_of(pattern, number * _STRETCH, (number + 1) * _STRETCH)
