"""Follows what the user does to Paribus's own vdir with another program, such as khal."""

from datetime import datetime

from ...daemon.connectors.calendars.model import Series, Unreadable, to_instant
from ...daemon.connectors.calendars.series import read_series
from ...daemon.messages.calendars import CalendarChanged, ReadBack, WriteEvent
from ...daemon.messages.notices import Noticed
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval
from .bookings import OWN_CALENDAR, BookingRecord, RestoreBooking, file_booking, remove_booking
from .objections import clash_objection
from .state import Agenda

_LONGEST_TITLE = 200


@handles
def read_back(agenda: Agenda, edit: ReadBack, now: datetime) -> Outputs:
    """A booking that is the user's alone follows its file. Anything else can only block more."""
    found, fault = _read(agenda, edit.ical, now)
    if fault:
        text = f"I cannot fully read {edit.file!r} in my own calendar folder ({fault})."
        yield Noticed(text=f"{text} The times that it had stay busy.")
    else:
        agenda.calendar.clear(OWN_CALENDAR, edit.file)
    uid = edit.uid or ""
    booking = agenda.store.table("bookings", BookingRecord).get(uid)
    times = [time for series in found for time in series.times]
    endless = any(series.pattern for series in found)
    if booking and not booking.shared and not fault and not endless and len(times) < 2:
        if not times:
            yield from _remove(agenda, uid, booking, now)
            return
        if times[0].start < times[0].end:
            yield from _move(agenda, uid, booking, next(s for s in found if s.times), now)
            return
    for series in found:
        # Marked as damaged, it overrules no other copy, whatever its SEQUENCE.
        agenda.calendar.put(OWN_CALENDAR, series._replace(damaged=True), edit.file)
    if uid and not fault:
        what = f'"{booking.title}"' if booking else "An invitation or a task block"
        text = f"{what} was changed elsewhere, which tells nobody and frees no time."
        yield Noticed(text=f"{text} To move or cancel it, ask me.")
    yield CalendarChanged(calendar=OWN_CALENDAR)


def _read(agenda: Agenda, ical: str | None, now: datetime) -> tuple[list[Series], str | None]:
    if ical is None:
        return [], None
    settings = agenda.settings
    try:
        found, _, problems = read_series(ical.encode(), settings.zone, settings.addresses, now)
    except Unreadable as error:
        return [], str(error)
    return found, str(problems[0]) if problems else None


def _remove(agenda: Agenda, uid: str, booking: BookingRecord, now: datetime) -> Outputs:
    yield from remove_booking(agenda, uid)
    if booking.end > now:
        agenda.on_undo(uid, RestoreBooking(uid=uid, booking=booking), now)
        when = agenda.words.span(Interval(booking.start, booking.end))
        yield Noticed(text=f'"{booking.title}", {when}, was deleted elsewhere; undo restores it.')


def _move(agenda: Agenda, uid: str, was: BookingRecord, series: Series, now: datetime) -> Outputs:
    [time] = series.times
    slot = Interval(to_instant(time.start), to_instant(time.end))
    title = series.versions[time.version].title[:_LONGEST_TITLE] or was.title
    booking = was.model_copy(update={"start": slot.start, "end": slot.end, "title": title})
    if booking == was:
        return
    booking = booking.model_copy(update={"sequence": was.sequence + 1})
    for output in file_booking(agenda, uid, booking, now):
        # The file stays as it was saved, with any alarm or note that was added.
        if isinstance(output, WriteEvent):
            yield output.model_copy(update={"in_folder": True})
        else:
            yield output
    if slot != Interval(was.start, was.end):
        text = f'"{title}" was moved elsewhere to {agenda.words.span(slot)}.'
        clash = clash_objection(agenda, slot, now, [uid])
        yield Noticed(text=f"{text} But {clash}" if clash else text)
    yield CalendarChanged(calendar=OWN_CALENDAR)
