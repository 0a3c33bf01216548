"""Booking a time in Paribus's own calendar, and taking it back."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ...config.refusal import Refusal
from ...daemon.connectors.calendars.series import single_event
from ...daemon.messages.agenda import Book, Booked, Booking, BookingCancelled, CancelBooking
from ...daemon.messages.base import Instant, Message, Record, Reply
from ...daemon.messages.calendars import CalendarChanged, EraseEvent, Sync, WriteEvent
from ...daemon.outputs import Await, Outputs
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval, lasting
from ...learners.scheduling.naming import named_by
from ...learners.scheduling.wording import listed
from .objections import clash_objection, other_objections
from .reading import LONGEST_RANGE, meeting_minutes, read_request
from .state import Agenda
lazy from ...learners.scheduling.attributes import Meeting

OWN_CALENDAR = "paribus"
# How long to wait for the calendars to be read again. The agenda works without them.
SYNC_PATIENCE = timedelta(seconds=10)
_FURTHEST = timedelta(days=36_525)
_LATE_START = timedelta(minutes=5)


class BookingRecord(Record):
    start: Instant
    end: Instant
    title: str
    people: tuple[str, ...] = ()
    sequence: int = 0
    # Others have agreed to it, so only the negotiation may move or cancel it.
    shared: bool = False


class BookIfFree(Message):
    request: Book


class TakeBookingBack(Message):
    uid: str


class CancelShared(Message):
    """Handled where meetings are agreed, because the others must be told."""

    uid: str


class RestoreBooking(Message):
    uid: str
    booking: BookingRecord


def add_booking(agenda: Agenda, uid: str, booking: BookingRecord, now: datetime) -> Outputs:
    """Block the time at once, and have the event written. It checks nothing."""
    yield from file_booking(agenda, uid, booking, now)
    yield Booked(uid=uid, start=booking.start, end=booking.end, title=booking.title)
    yield CalendarChanged(calendar=OWN_CALENDAR)


def file_booking(agenda: Agenda, uid: str, booking: BookingRecord, now: datetime) -> Outputs:
    start, end, title, people = booking.start, booking.end, booking.title, booking.people
    agenda.store.table("bookings", BookingRecord).put(uid, booking)
    series = single_event(
        uid, start, end, title, people, "booking", created=now, sequence=booking.sequence
    )
    agenda.calendar.put(OWN_CALENDAR, series)
    yield WriteEvent(
        uid=uid,
        start=start,
        end=end,
        title=title,
        origin="booking",
        attendees=people,
        sequence=booking.sequence,
    )


def remove_booking(agenda: Agenda, uid: str) -> Outputs:
    agenda.store.table("bookings", BookingRecord).delete(uid)
    agenda.calendar.remove(OWN_CALENDAR, uid)
    agenda.reversals.delete(uid)
    yield EraseEvent(uid=uid)
    yield BookingCancelled(uid=uid)
    yield CalendarChanged(calendar=OWN_CALENDAR)


@handles
def book(agenda: Agenda, command: Book, now: datetime) -> Outputs:
    then = BookIfFree(request=_spelled_out(agenda, command, now))
    # A calendar may have changed since the last poll.
    yield Await(Sync(local_only=True), then, SYNC_PATIENCE)


def _spelled_out(agenda: Agenda, command: Book, now: datetime) -> Book:
    phrase = read_request(agenda, command.text, now, command.minutes, near=command.near)
    minutes = command.minutes or meeting_minutes(agenda, command.text, phrase, LONGEST_RANGE)
    start = command.start or phrase.start
    if not start and [span.minutes for span in phrase.spans] == [minutes]:
        start = phrase.spans[0].start
    if not start:
        raise Refusal('Name one time to book, such as "tuesday at 15:00", or ask for suggestions.')
    if start - now > _FURTHEST:
        raise Refusal(f"Not booked: the year {start.year} is more than 100 years away.")
    people = tuple(dict.fromkeys((*command.people, *phrase.people)))
    title = command.title or phrase.title or ""
    return command.model_copy(
        update={"start": start, "minutes": minutes, "people": people, "title": title}
    )


@handles
def book_if_free(agenda: Agenda, message: BookIfFree, now: datetime) -> Outputs:
    request = message.request
    assert request.start and request.minutes
    slot = lasting(request.start, request.minutes)
    _refuse_unless_free(agenda, slot, request.people, request.force, now)
    uid = f"{agenda.new_id()}@paribus"
    lines = [f"Booked {agenda.words.span(slot)}."]
    if request.chosen:
        over = [lasting(start, request.minutes) for start in request.over if start != slot.start]
        meeting = Meeting(minutes=request.minutes, title=request.title, people=request.people)
        agenda.preferences.note_pick(uid, meeting, slot, over, now)
        if over and request.over[0] != slot.start:
            lines[0] += f" Noted that you chose it over {agenda.words.moment(over[0].start)}."
    untitled = f"Meeting with {listed(request.people)}"[:200] if request.people else "Meeting"
    record = BookingRecord(
        start=slot.start, end=slot.end, title=request.title or untitled, people=request.people
    )
    yield from add_booking(agenda, uid, record, now)
    agenda.on_undo(uid, TakeBookingBack(uid=uid), now)
    doubts = agenda.calendar.doubts(now)
    yield Booking(
        uid=uid, start=slot.start, end=slot.end, doubts=doubts, text="\n".join(lines + doubts)
    )


def _refuse_unless_free(
    agenda: Agenda, slot: Interval, people: Sequence[str], force: bool, now: datetime
) -> None:
    if slot.start < now - _LATE_START:
        raise Refusal(f"Not booked: {agenda.words.span(slot)} is in the past.")
    if clash := clash_objection(agenda, slot, now):
        raise Refusal(f"Not booked: {clash}")
    if not force and (reasons := other_objections(agenda, slot, people, now)):
        raise Refusal(f'Not booked: {" ".join(reasons)} To insist, add "anyway" or --force.')


@handles
def take_back(agenda: Agenda, message: TakeBookingBack, now: datetime) -> Outputs:
    booking = agenda.store.table("bookings", BookingRecord).get(message.uid)
    if booking is None:
        yield Reply(text="That booking is already gone.")
        return
    agenda.preferences.withdraw(message.uid)
    yield from remove_booking(agenda, message.uid)
    yield Reply(text=f"Removed {_describe(agenda, booking)}.")


@handles
def cancel(agenda: Agenda, command: CancelBooking, now: datetime) -> Outputs:
    uid, booking = find_booking(agenda, command.which, now)
    if booking.shared:
        yield CancelShared(uid=uid)
        return
    yield TakeBookingBack(uid=uid)
    agenda.on_undo(uid, RestoreBooking(uid=uid, booking=booking), now)


@handles
def restore(agenda: Agenda, message: RestoreBooking, now: datetime) -> Outputs:
    booking = message.booking
    if clash := clash_objection(agenda, Interval(booking.start, booking.end), now, [message.uid]):
        yield Reply(text=f"Not restored: {clash}")
        return
    yield from add_booking(agenda, message.uid, booking, now)
    yield Reply(text=f"Restored {_describe(agenda, booking)}.")


def find_booking(agenda: Agenda, which: str, now: datetime) -> tuple[str, BookingRecord]:
    """By uid, title or time. Only what Paribus booked itself is ever found."""
    bookings = agenda.store.table("bookings", BookingRecord)
    if exact := bookings.get(which):
        return which, exact
    coming = [(uid, booking) for uid, booking in bookings.items() if booking.end > now]
    named = named_by(which, {uid: booking.title for uid, booking in coming})
    found = [(uid, booking) for uid, booking in coming if uid in named]
    if not found:
        phrase = read_request(agenda, which, now)
        found = [
            (uid, booking)
            for uid, booking in coming
            if (phrase.title or "").casefold() in booking.title.casefold()
            and set(phrase.people) <= set(booking.people)
            and (
                booking.start in phrase.starts
                if phrase.starts
                else any(span.start <= booking.start < span.end for span in phrase.spans)
            )
        ]
    if not found:
        raise Refusal(f'No booking of mine matches "{which}". I never edit your other events.')
    if len(found) > 1:
        options = listed((_describe(agenda, booking) for _, booking in found[:5]), "or")
        raise Refusal(f"Which one: {options}? Name its time.")
    return found[0]


def _describe(agenda: Agenda, booking: BookingRecord) -> str:
    return f'"{booking.title}", {agenda.words.span(Interval(booking.start, booking.end))}'
