"""Mail yields when the user's own calendar has a later word on the same event."""

from datetime import datetime

from ....config.calendars import OWN_CALENDARS
from ....daemon.connectors.calendars.model import Version, to_seconds
from ....daemon.messages.calendars import CalendarChanged
from ....daemon.messages.notices import Noticed
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval
from ..log import record
from ..numbering import next_number
from ..state import Agenda
from .copies import CALENDAR, dates_elsewhere, sighted, versions_elsewhere
from .filing import save
from .naming import name_of
from .ordering import fingerprint
from .records import Part, Step, Thread, threads
from .subjects import inbox_changed
from .timetable import HORIZON, coming_dates
from .undoing import UNDO_TIME, remember


@handles
def follow_calendars(agenda: Agenda, event: CalendarChanged, now: datetime) -> Outputs:
    if event.calendar == CALENDAR:
        return
    outputs = [out for thread in threads(agenda).values() for out in follow(agenda, thread, now)]
    if outputs:
        yield from outputs
        yield inbox_changed(agenda, now)


def follow(agenda: Agenda, thread: Thread, now: datetime) -> Outputs:
    if sighted(agenda, thread).digest == thread.digest:
        return
    versions = versions_elsewhere(agenda, thread.uid)
    if not versions:
        yield from _vanished(agenda, thread, now)
    elif not thread.digest and _usurped(thread, versions[0].organizer):
        yield from save(agenda, thread.uid, None, now)
    else:
        overtaken = [p for p in thread.parts if _overtaken(agenda, thread, p, versions, now)]
        yield from save(agenda, thread.uid, _without(agenda, thread, overtaken), now)


def _usurped(thread: Thread, organizer: str | None) -> bool:
    """Whoever wrote first about a UID must not rule an event that turns out to be another's."""
    if all(part.entry.cancelled for part in thread.parts):
        return thread.speakers != (organizer,)
    return organizer not in (None, *thread.speakers)


def _overtaken(
    agenda: Agenda, thread: Thread, part: Part, versions: list[Version], now: datetime
) -> bool:
    """At the same SEQUENCE, the calendar is the later only if it was seen to change."""
    occurrence = part.entry.occurrence
    planned = (None, occurrence and to_seconds(occurrence))
    sequence = max((v.sequence for v in versions if v.replaces in planned), default=-1)
    later = sequence > part.entry.sequence or (sequence == part.entry.sequence and thread.digest)
    dates = [d for d in coming_dates(agenda, thread, now) if not occurrence or d.part is part]
    if not (later and dates and (part.blocks or part.pending)):
        return False
    ours = {date.span for date in dates}
    theirs = {
        Interval(found.start, found.end)
        for found in dates_elsewhere(agenda, thread.uid, Interval(now, min(ours).start + HORIZON))
        if not found.declined
    }
    if part.pending and not part.filed:
        return ours.isdisjoint(theirs)
    return not ours <= theirs if occurrence else ours != theirs


def _vanished(agenda: Agenda, thread: Thread, now: datetime) -> Outputs:
    """Many servers delete a cancelled event. A calendar that is gone or in doubt says nothing."""
    if agenda.calendar.doubts(now):
        return
    going = [date for date in coming_dates(agenda, thread, now) if date.part.answer != "decline"]
    if not going or not set(thread.calendars) <= {*agenda.settings.calendars, *OWN_CALENDARS}:
        yield from save(agenda, thread.uid, thread, now)
        return
    after = _without(agenda, thread, [part for part in thread.parts if not part.entry.cancelled])
    yield from save(agenda, thread.uid, after, now)
    number = next_number(agenda.store, "inbox")
    text = f"Dropped {name_of(agenda, going[0].part.entry)}, which has left your calendar."
    expires, revision = now + UNDO_TIME, after.revision
    step = Step(text=text, expires=expires, uid=thread.uid, thread=thread, revision=revision)
    remember(agenda, number, step, now)
    record(agenda, "Paribus", f"{text} [{number}]", now)
    yield Noticed(text=f"{text} To undo: paribus inbox undo {number}")


def _without(agenda: Agenda, thread: Thread, parts: list[Part]) -> Thread:
    if not parts:
        return thread
    return thread.model_copy(
        update={
            "parts": tuple(part for part in thread.parts if part not in parts),
            "rejected": (*thread.rejected, *(fingerprint(part.entry) for part in parts)),
            "revision": agenda.new_id(),
        }
    )
