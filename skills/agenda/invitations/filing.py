"""Storing a thread, and giving it its place in the calendar."""

from datetime import datetime, timedelta

from ....daemon.connectors.calendars.model import (
    Series,
    Version,
    to_instant,
)
from ....daemon.messages.agenda import HoldsChanged
from ....daemon.messages.calendars import CalendarChanged, EraseEvent, WriteEvent
from ....daemon.outputs import Outputs
from ..state import Agenda
from .copies import CALENDAR, sighted
from .records import Part, Thread, threads
from .timetable import document, expanded, recurs, timing_lines

# How long a thread outlives its last date, to tell a late or repeated mail from a new one.
_AFTERLIFE = timedelta(days=90)
_LAST_SEQUENCE = 2**31 - 1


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
    series = expanded(agenda, thread, thread.parts, now)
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
    series = expanded(agenda, thread, parts, now)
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


def _write(thread: Thread) -> WriteEvent:
    """The dates that the user is going to, with the others of the series struck out."""
    whole = thread.whole
    parts = thread.parts if whole and whole.blocks else [p for p in thread.parts if p.blocks]
    entry = parts[0].entry
    assert entry.start and entry.end
    events = (
        [
            *timing_lines(part.entry, entry, cancelled=not part.blocks),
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
        ical=None if plain else document(thread, events),
    )
