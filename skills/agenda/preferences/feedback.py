""" "That other time would have been better" (Zanuttini 2011, section 7.6)."""

from datetime import datetime, timedelta

from ....config.refusal import Refusal
from ....daemon.messages.base import Message, Reply
from ....daemon.messages.calendars import Occurrence
from ....daemon.messages.preferences import GiveFeedback, PreferencesChanged
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval, lasting
from ....learners.scheduling.slots import free_slots
from ..bookings import BookingRecord
from ..reading import read_request
from ..state import Agenda
lazy from ....learners.scheduling.attributes import Meeting


class WithdrawEvidence(Message):
    key: str


@handles
def take_feedback(agenda: Agenda, command: GiveFeedback, now: datetime) -> Outputs:
    than = command.than or _last_booking(agenda)
    event = _event_at(agenda, than)
    length = Interval(event.start, event.end).minutes if event else agenda.settings.meeting_minutes
    meeting = Meeting(
        command.minutes or length,
        command.title or (event.title if event else ""),
        command.people or (event.attendees if event else ()),
        uid=event.uid if event else None,
    )
    worse, key, words = lasting(than, meeting.minutes), agenda.new_id(), agenda.words
    better = command.better or _named(agenda, command.text, meeting.minutes, now)
    if better == than:
        raise Refusal(f"Both times are {words.moment(than)}.")
    if better:
        slot = lasting(better, meeting.minutes)
        agenda.preferences.note_pick(key, meeting, slot, [worse], now, "better")
        text = f"Noted: {words.moment(better)} over {words.moment(than)}."
    else:
        agenda.preferences.note_refusal(key, meeting, worse, now)
        text = f"Noted: {words.moment(than)} was a poor time."
    agenda.on_undo(key, WithdrawEvidence(key=key), now)
    yield PreferencesChanged()
    yield Reply(text=text + (" I moved nothing." if event and event.end > now else ""))


def _last_booking(agenda: Agenda) -> datetime:
    if bookings := agenda.store.table("bookings", BookingRecord).values():
        return bookings[-1].start
    raise Refusal("Better than which time? Nothing has been booked, so name both.")


def _event_at(agenda: Agenda, start: datetime) -> Occurrence | None:
    events = agenda.calendar.between(Interval(start, start + timedelta(minutes=1)))
    return next((e for e in events if e.start == start and e.busy and not e.all_day), None)


def _named(agenda: Agenda, text: str, minutes: float, now: datetime) -> datetime | None:
    """The start that `text` names or, for a stretch such as a morning, one in its middle."""
    if not text:
        return None
    phrase = read_request(agenda, text, now, min(round(minutes), 1440))
    if phrase.starts:
        return phrase.starts[0]
    hours = phrase.spans[:1] if phrase.explicit_hours else agenda.preferences.working(phrase.spans)
    if slots := free_slots(hours, [], minutes, agenda.zone, min(hours)[0] if hours else now):
        return slots[len(slots) // 2].start
    raise Refusal('Name the better time, such as "friday at 10".')


@handles
def withdraw(agenda: Agenda, message: WithdrawEvidence, now: datetime) -> Outputs:
    agenda.preferences.withdraw(message.key)
    yield PreferencesChanged()
    yield Reply(text="Forgot what you last told me about times.")
