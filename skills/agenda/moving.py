"""Moving one of Paribus's own bookings. The event keeps its UID."""

from datetime import datetime

from ...config.refusal import Refusal
from ...daemon.messages.agenda import Span
from ...daemon.messages.base import Instant, Message
from ...daemon.messages.calendars import Sync
from ...daemon.messages.moving import Move, MoveBooking
from ...daemon.outputs import Await, Outputs
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval, at_minute, days_of, lasting, minute_of_day
from ...learners.scheduling.naming import named_by
from .bookings import SYNC_PATIENCE, BookingRecord, add_booking, find_booking
from .objections import clash_objection, other_objections
from .reading import LONGEST_RANGE, meeting_minutes, read_request
from .state import Agenda


class MoveIfFree(Message):
    uid: str
    start: Instant
    end: Instant
    force: bool
    undoing: bool = False


@handles
def move(agenda: Agenda, command: MoveBooking, now: datetime) -> Outputs:
    try:
        uid, booking = find_booking(agenda, command.which, now)
    except Refusal:
        bookings = agenda.store.table("bookings", BookingRecord).items()
        if named_by(
            command.which, {u: b.title for u, b in bookings if b.end > now and not b.shared}
        ):
            raise
        booking = None
    if booking is None or booking.shared:
        yield Move(moved=False, text=f'"{command.which}" is not a booking that is yours alone.')
        return
    start, end = _new_time(agenda, booking, command.text, now)
    then = MoveIfFree(uid=uid, start=start, end=end, force=command.force)
    yield Await(Sync(local_only=True), then, SYNC_PATIENCE)


def _new_time(agenda: Agenda, booking: BookingRecord, text: str, now: datetime) -> Interval:
    """What `text` leaves out, be it the day, the hour or the length, stays as it was."""
    minutes = round(Interval(booking.start, booking.end).minutes)
    text = f"at {text}" if text.isdecimal() else text
    phrase = read_request(
        agenda, text, now, minutes, near=Span(start=booking.start, end=booking.end)
    )
    if phrase.start:
        return lasting(phrase.start, phrase.minutes or minutes)
    if phrase.minutes and not phrase.spans and not phrase.title:
        return lasting(booking.start, phrase.minutes)
    if len(phrase.spans) == 1 and not phrase.title:
        (span,) = phrase.spans
        if span.minutes == meeting_minutes(agenda, text, phrase, LONGEST_RANGE):
            return span
        day, *others = days_of(span, agenda.zone)
        start = at_minute(day, minute_of_day(booking.start, agenda.zone), agenda.zone)
        if not others and span.contains(slot := lasting(start, phrase.minutes or minutes)):
            return slot
    raise Refusal(f'Name one time to move "{booking.title}" to, such as "friday at 11".')


@handles
def move_if_free(agenda: Agenda, message: MoveIfFree, now: datetime) -> Outputs:
    uid, slot = message.uid, Interval(message.start, message.end)
    if not (old := agenda.store.table("bookings", BookingRecord).get(uid)):
        yield Move(moved=False, text="That booking is gone.")
        return
    if clash := clash_objection(agenda, slot, now, [uid]):
        if not message.undoing:
            raise Refusal(f"Not moved: {clash}")
        yield Move(moved=False, text=f"Not moved back: {clash}")
        return
    if not message.force and (reasons := other_objections(agenda, slot, old.people, now, [uid])):
        raise Refusal(f'Not moved: {" ".join(reasons)} To insist, add "anyway".')
    changes = {"start": slot.start, "end": slot.end, "sequence": old.sequence + 1}
    yield from add_booking(agenda, uid, old.model_copy(update=changes), now)
    if not message.undoing:
        back = MoveIfFree(uid=uid, start=old.start, end=old.end, force=True, undoing=True)
        agenda.on_undo(f"move {agenda.new_id()}", back, now)
    words = agenda.words
    line = f'Moved "{old.title}" from {words.moment(old.start)} to {words.span(slot)}.'
    yield Move(moved=True, text="\n".join([line, *agenda.calendar.doubts(now)]))
