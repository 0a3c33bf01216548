"""The dates that a thread stands for."""

import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ....config.refusal import Refusal
from ....daemon.connectors.calendars.model import (
    Series,
    Time,
    Version,
    to_instant,
    to_seconds,
)
from ....daemon.connectors.calendars.series import read_series
from ....daemon.messages.invitations import Choice
from ....daemon.messages.mail import Entry
from ....learners.scheduling.intervals import Interval
from ..state import Agenda
from .copies import dates_elsewhere
from .records import Part, Thread

# How far ahead the dates of a series are compared and checked.
HORIZON = timedelta(days=366)
MOST_DATES, LONGEST = 800, timedelta(days=100)
_AT_MIDNIGHT = re.compile(r"DTSTART.*:\d{8}(T000000Z?)?")
_BY_MIDNIGHT = re.compile(r"^RECURRENCE-ID.*:(\d{8})T000000$")


class Dated(NamedTuple):
    span: Interval
    planned: datetime | None  # In a series, where the rule put it.
    part: Part

    def singled_out(self, answer: Choice | None) -> Part:
        """A part for this date alone, with an answer that differs from that of its series."""
        part = self.part.model_copy(update={"answer": answer, "kept": False})
        if part.entry.occurrence == self.planned:
            return part
        start, end = self.span
        date = {"occurrence": self.planned, "start": start, "end": end, "timing": ()}
        entry = part.entry.model_copy(update={**date, "onward": False})
        return part.model_copy(update={"entry": entry, "own": True})


def recurs(entry: Entry) -> bool:
    return any(line.startswith(("RRULE", "RDATE")) for line in entry.timing)


def coming_dates(agenda: Agenda, thread: Thread, now: datetime) -> list[Dated]:
    """The dates that are not over, in order, up to `HORIZON` after the first of each part."""
    series = expanded(agenda, thread, thread.parts, now)
    dates, limits = [], dict[int, int]()
    for time in sorted(series.times, key=lambda time: time.start):
        if time.end > to_seconds(now):
            place = int(series.versions[time.version].title)
            if time.start < limits.setdefault(place, time.start + int(HORIZON.total_seconds())):
                span = Interval(to_instant(time.start), to_instant(time.end))
                planned = None if time.planned is None else to_instant(time.planned)
                dates.append(Dated(span, planned, thread.parts[place]))
    return dates


def refuse_excess(spans: Collection[Interval]) -> None:
    """Each date is checked against the calendar, so a stranger must not choose how many."""
    if len(spans) > MOST_DATES:
        raise Refusal(f"it has more than {MOST_DATES} dates in a year")
    if any(span.end - span.start > LONGEST for span in spans):
        raise Refusal(f"it lasts more than {LONGEST.days} days")


def expanded(agenda: Agenda, thread: Thread, parts: tuple[Part, ...], now: datetime) -> Series:
    """The times of `parts`. Each version's title is the place of its part."""
    entries = [part.entry for part in parts]
    whole = entries[0] if entries and entries[0].occurrence is None else None
    if whole and not whole.cancelled and (len(entries) > 1 or recurs(whole)):
        events = (
            [*timing_lines(entry, whole), f"SUMMARY:{place}"] for place, entry in enumerate(entries)
        )
        return _read(document(thread, events), agenda.zone, now.year)._replace(uid=thread.uid)
    # Most invitations need no rule worked out, and so no iCalendar library.
    dates: dict[datetime | None, tuple[int, Interval | None]] = {}
    for place, entry in enumerate(entries):
        start, end = entry.start, entry.end
        span = Interval(start, end) if start and end and not entry.cancelled else None
        dates[entry.occurrence] = place, span
        if entry.onward and (first := entry.occurrence):
            # The series itself is in another calendar, so each later date is changed in turn.
            for found in dates_elsewhere(agenda, thread.uid, Interval(first, first + 3 * HORIZON)):
                if (later := found.moved_from or found.start) > first:
                    dates[later] = place, span and _shifted(span, first, later, thread, agenda)
    versions, times = list[Version](), []
    for occurrence, (place, span) in dates.items():
        planned = to_seconds(occurrence) if occurrence else None
        if span:
            times.append(Time(to_seconds(span.start), to_seconds(span.end), len(versions), planned))
        versions.append(Version(title=str(place), replaces=planned))
    return Series(thread.uid, tuple(versions), tuple(times))


def _shifted(
    span: Interval, first: datetime, later: datetime, thread: Thread, agenda: Agenda
) -> Interval:
    """Where `later` goes when `first` goes to `span`. The sums are on the organiser's clock."""
    zone = ZoneInfo(thread.zone) if thread.zone else agenda.zone
    moved = later.astimezone(zone) + (span.start.astimezone(zone) - first.astimezone(zone))
    start = moved.astimezone(UTC)
    return Interval(start, start + (span.end - span.start))


@lru_cache(maxsize=128)
def _read(ical: str, zone: tzinfo, year: int) -> Series:
    found, _, problems = read_series(ical.encode(), zone, (), datetime(year, 1, 1, tzinfo=UTC))
    if problems or not found:
        raise Refusal(problems[0].reason if problems else "it has no dates")
    return found[0]


def timing_lines(entry: Entry, whole: Entry, cancelled: bool = False) -> list[str]:
    reach = ";RANGE=THISANDFUTURE" if entry.onward else ""
    times = {f"RECURRENCE-ID{reach}": entry.occurrence, "DTSTART": entry.start, "DTEND": entry.end}
    lines = entry.timing or [f"{name}:{at:%Y%m%dT%H%M%SZ}" for name, at in times.items() if at]
    if entry.timing and recurs(whole) and not any(map(_AT_MIDNIGHT.fullmatch, whole.timing)):
        # A date of a timed series that is named by its midnight means that day.
        lines = [_BY_MIDNIGHT.sub(rf"RECURRENCE-ID{reach};VALUE=DATE:\1", line) for line in lines]
    return [*lines, "STATUS:CANCELLED"] if cancelled or entry.cancelled else list(lines)


def document(thread: Thread, events: Iterable[list[str]]) -> str:
    lines = ["BEGIN:VCALENDAR", *thread.zones]
    for event in events:
        lines += ["BEGIN:VEVENT", "UID:invitation", *event, "END:VEVENT"]
    return "\n".join([*lines, "END:VCALENDAR\n"])
