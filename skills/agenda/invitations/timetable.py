"""The times that a thread stands for, and their place in the calendar."""

import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ....config.refusal import Refusal
from ....daemon.connectors.calendars.model import (
    Occurrence,
    Series,
    Time,
    Version,
    to_instant,
    to_seconds,
)
from ....daemon.connectors.calendars.series import occurrences, read_series
from ....daemon.messages.agenda import HoldsChanged
from ....daemon.messages.calendars import CalendarChanged, EraseEvent, WriteEvent
from ....daemon.messages.invitations import Choice
from ....daemon.messages.mail import Entry
from ....daemon.outputs import Outputs
from ....learners.scheduling.intervals import Interval
from ..state import Agenda
from .records import Part, Thread, threads

CALENDAR = "invitations"
# How far ahead the dates of a series are compared and checked.
HORIZON = timedelta(days=366)
# How long a thread outlives its last date, to tell a late or repeated mail from a new one.
_AFTERLIFE = timedelta(days=90)
MOST_DATES, LONGEST = 800, timedelta(days=100)
_LAST_SEQUENCE = 2**31 - 1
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
    series = _expanded(agenda, thread, thread.parts, now)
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


def _elsewhere(agenda: Agenda, uid: str) -> list[tuple[str, Series]]:
    return [
        (calendar, series)
        for calendar, series in agenda.calendar.copies(uid)
        if calendar != CALENDAR and not any(v.origin == "invitation" for v in series.versions)
    ]


def copies_elsewhere(agenda: Agenda, uid: str) -> list[Series]:
    """What the user's own calendars hold under this UID, other than what Paribus wrote there."""
    return [series for _, series in _elsewhere(agenda, uid)]


def versions_elsewhere(agenda: Agenda, uid: str) -> list[Version]:
    return [version for copy in copies_elsewhere(agenda, uid) for version in copy.versions]


def sighted(agenda: Agenda, thread: Thread) -> Thread:
    """With a note of what the user's own calendars now say of its event."""
    copies = sorted(_elsewhere(agenda, thread.uid), key=lambda copy: copy[0])
    facts = [
        (series.times, [(v.replaces, v.sequence, v.busy) for v in series.versions])
        for _, series in copies
    ]
    digest = sha256(repr(facts).encode()).hexdigest()[:16] if copies else ""
    return thread.model_copy(update={"calendars": tuple(dict(copies)), "digest": digest})


def dates_elsewhere(agenda: Agenda, uid: str, span: Interval) -> list[Occurrence]:
    return [found for copy in copies_elsewhere(agenda, uid) for found in occurrences(copy, *span)]


def save(agenda: Agenda, uid: str, thread: Thread | None, now: datetime) -> Outputs:
    """Store a thread, or forget it, and bring the calendar and the holds into line."""
    before = threads(agenda).get(uid)
    was_filed = before is not None and any(part.filed for part in before.parts)
    was_blocking = before is not None and any(part.blocks for part in before.parts)
    parts = _filed_parts(thread) if thread else ()
    if thread:
        thread = sighted(agenda, thread)
        threads(agenda).put(uid, thread.model_copy(update={"expires": _end(agenda, thread, now)}))
    else:
        threads(agenda).delete(uid)
    if thread and parts:
        agenda.calendar.put(CALENDAR, _series(agenda, thread, parts, now))
    else:
        agenda.calendar.remove(CALENDAR, uid)
    if thread and any(part.blocks for part in parts) and not thread.calendars:
        yield _write(thread)
    elif was_blocking:
        yield EraseEvent(uid=uid)
    if parts or was_filed:
        yield CalendarChanged(calendar=CALENDAR)
    yield from _renew_holds(agenda, before, thread)


def _filed_parts(thread: Thread) -> tuple[Part, ...]:
    """An unanswered invitation leaves the calendar alone, also where that has its own copy."""
    whole = thread.whole
    return thread.parts if whole and whole.filed else tuple(p for p in thread.parts if p.filed)


def _end(agenda: Agenda, thread: Thread, now: datetime) -> datetime | None:
    series = _expanded(agenda, thread, thread.parts, now)
    if series.pattern:
        return None
    ends = [to_instant(time.end) for time in series.times]
    return max([now, *ends, *filter(None, (p.entry.end for p in thread.parts))]) + _AFTERLIFE


def _renew_holds(agenda: Agenda, before: Thread | None, after: Thread | None) -> Outputs:
    old, new = (
        {f"proposal {part.item}": part.proposal for part in thread.parts if part.proposal}
        if thread
        else {}
        for thread in (before, after)
    )
    if old != new:
        for key in old:
            agenda.holds.delete(key)
        for key, hold in new.items():
            agenda.holds.put(key, hold)
        yield HoldsChanged()


def _series(agenda: Agenda, thread: Thread, parts: tuple[Part, ...], now: datetime) -> Series:
    series = _expanded(agenda, thread, parts, now)
    versions = (
        _version(agenda, thread, parts[int(bare.title)])._replace(replaces=bare.replaces)
        for bare in series.versions
    )
    return series._replace(versions=tuple(versions))


def _version(agenda: Agenda, thread: Thread, part: Part) -> Version:
    entry, mine = part.entry, agenda.settings.addresses
    return Version(
        title=entry.title,
        location=entry.location,
        all_day=entry.all_day,
        busy=part.blocks and not entry.transparent,
        declined=not part.blocks and not entry.cancelled,
        organizer=thread.organizer,
        attendees=tuple(guest.address for guest in entry.guests if guest.address not in mine),
        organised_by_me=thread.organizer in mine,
        origin="invitation",
        sequence=entry.sequence,
        accepted=part.blocks and part.answer is not None,
    )


def _expanded(agenda: Agenda, thread: Thread, parts: tuple[Part, ...], now: datetime) -> Series:
    """The times of `parts`. Each version's title is the place of its part."""
    entries = [part.entry for part in parts]
    whole = entries[0] if entries and entries[0].occurrence is None else None
    if whole and not whole.cancelled and (len(entries) > 1 or recurs(whole)):
        events = (
            [*_timing(entry, whole), f"SUMMARY:{place}"] for place, entry in enumerate(entries)
        )
        return _read(_document(thread, events), agenda.zone, now.year)._replace(uid=thread.uid)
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
def _read(document: str, zone: tzinfo, year: int) -> Series:
    found, _, problems = read_series(document.encode(), zone, (), datetime(year, 1, 1, tzinfo=UTC))
    if problems or not found:
        raise Refusal(problems[0].reason if problems else "it has no dates")
    return found[0]


def _timing(entry: Entry, whole: Entry, cancelled: bool = False) -> list[str]:
    reach = ";RANGE=THISANDFUTURE" if entry.onward else ""
    times = {f"RECURRENCE-ID{reach}": entry.occurrence, "DTSTART": entry.start, "DTEND": entry.end}
    lines = entry.timing or [f"{name}:{at:%Y%m%dT%H%M%SZ}" for name, at in times.items() if at]
    if entry.timing and recurs(whole) and not any(map(_AT_MIDNIGHT.fullmatch, whole.timing)):
        # A date of a timed series that is named by its midnight means that day.
        lines = [_BY_MIDNIGHT.sub(rf"RECURRENCE-ID{reach};VALUE=DATE:\1", line) for line in lines]
    return [*lines, "STATUS:CANCELLED"] if cancelled or entry.cancelled else list(lines)


def _document(thread: Thread, events: Iterable[list[str]]) -> str:
    lines = ["BEGIN:VCALENDAR", *thread.zones]
    for event in events:
        lines += ["BEGIN:VEVENT", "UID:invitation", *event, "END:VEVENT"]
    return "\n".join([*lines, "END:VCALENDAR\n"])


def _write(thread: Thread) -> WriteEvent:
    """The dates that the user is going to, with the others of the series struck out."""
    whole = thread.whole
    parts = thread.parts if whole and whole.blocks else [p for p in thread.parts if p.blocks]
    entry = parts[0].entry
    assert entry.start and entry.end
    events = (
        [
            *_timing(part.entry, entry, cancelled=not part.blocks),
            f"SEQUENCE:{min(max(part.entry.sequence, entry.sequence), _LAST_SEQUENCE)}",
            f"TRANSP:{'TRANSPARENT' if part.entry.transparent else 'OPAQUE'}",
        ]
        for part in parts
    )
    plain = len(parts) == 1 and not (
        entry.occurrence or recurs(entry) or entry.all_day or entry.transparent
    )
    return WriteEvent(
        uid=thread.uid,
        start=entry.start,
        end=entry.end,
        title=entry.title,
        origin="invitation",
        location=entry.location,
        sequence=min(entry.sequence, _LAST_SEQUENCE),
        ical=None if plain else _document(thread, events),
    )
