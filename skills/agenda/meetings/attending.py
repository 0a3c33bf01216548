"""Bringing the calendar into line with an organiser's newest call: book, hold, rank.

The user's own negotiation service calls in the same way as a peer's.
"""

from collections.abc import Generator
from datetime import datetime, timedelta

from ....daemon.messages.agenda import HoldsChanged
from ....daemon.messages.base import Message
from ....daemon.messages.calendars import Sync
from ....daemon.messages.grants import SeekGrant
from ....daemon.messages.negotiation import Attend
from ....daemon.messages.notices import Noticed
from ....daemon.messages.peers import Call, PairingChanged, SendLetter, Stance
from ....daemon.messages.reachability import CloseQuestion, HoldQuestion
from ....daemon.outputs import Await, Cancel, Output, Outputs, Wake
from ....daemon.service import handles
from ....learners.scheduling.agreement import LONGEST_HOLD, after_working
from ....learners.scheduling.intervals import Interval, weekly_spans
from ....learners.scheduling.wording import listed
from ..bookings import SYNC_PATIENCE, BookingRecord, add_booking, remove_booking
from ..grants import seek
from ..log import record
from ..numbering import next_number
from ..objections import clash_objection
from ..state import Agenda, Hold
from .ranks import feasible, rank_times, spend_budget
from .records import (
    Attendance,
    attendances,
    booking_of,
    current,
    keep_and_tell,
    list_options,
    others,
    paired,
)

MAX_OPEN = 10  # meetings that one peer may be arranging with the user at once
_HORIZON = timedelta(days=400)
_LONGEST_WAIT = timedelta(hours=2)  # of working time, for a good moment to ask: others wait too

Changing = Generator[Output, None, Attendance]


class FollowCall(Message):
    command: Attend


class ExpireHold(Message):
    uid: str


@handles
def note_pairing(agenda: Agenda, event: PairingChanged, now: datetime) -> Outputs:
    if event.paired:
        paired(agenda).put(event.address, True)
        return
    paired(agenda).delete(event.address)
    for meeting in attendances(agenda).values():
        if meeting.organiser == event.address:
            yield ExpireHold(uid=meeting.uid)


@handles
def attend(agenda: Agenda, command: Attend, now: datetime) -> Outputs:
    call, known = command.call, attendances(agenda).get(command.call.meeting)
    if call.proposal or call.agreed != (known and known.call.agreed):
        yield Await(Sync(local_only=True), FollowCall(command=command), SYNC_PATIENCE)
    else:
        yield FollowCall(command=command)


@handles
def follow(agenda: Agenda, message: FollowCall, now: datetime) -> Outputs:
    organiser, call = message.command.organiser, message.command.call
    meeting = attendances(agenda).get(call.meeting)
    times = filter(None, (call.agreed, call.proposal, *call.times))
    if any(time > now + _HORIZON for time in times):
        return
    if meeting is None:
        # A peer must not gain a say over an event by naming its UID.
        if organiser not in paired(agenda) or agenda.calendar.copies(call.meeting):
            return
        if not (call.times or call.proposal):
            return
        if _open_with(agenda, organiser, now) >= MAX_OPEN:
            stance = Stance(meeting=call.meeting, step=call.step, left=True)
            yield SendLetter(peer=organiser, letter=stance)
            return
        unasked = call.model_copy(update={"times": (), "proposal": None})
        number = next_number(agenda.store, "meeting")
        meeting = Attendance(number=number, organiser=organiser, call=unasked)
    elif meeting.organiser != organiser or call.step <= meeting.call.step:
        return
    before = meeting.call
    # She confirms a time for a meeting of one length and title, so those cannot change after.
    call = call.model_copy(update={"minutes": before.minutes, "title": before.title})
    meeting = meeting.changed(call=call)
    if not meeting.left:
        meeting = yield from _book_agreed(agenda, meeting, now)
        if _asks(call) != _asks(before):
            meeting = yield from release(agenda, meeting)
            meeting = meeting.changed(choices=message.command.choices)
            meeting = yield from respond(agenda, meeting, now, message.command.obstacle)
        elif call.reminders > before.reminders and meeting.verdict == "held":
            yield _question(agenda, meeting, now, "Reminder: ")
    yield from keep_and_tell(agenda, meeting, now)


def _asks(call: Call) -> object:
    return call.times, call.proposal, call.hold_until


def _open_with(agenda: Agenda, organiser: str, now: datetime) -> int:
    theirs = (meeting for meeting in current(agenda, now) if meeting.organiser == organiser)
    return sum(booking_of(agenda, meeting) is None for meeting in theirs)


def _book_agreed(agenda: Agenda, meeting: Attendance, now: datetime) -> Changing:
    call, booking = meeting.call, booking_of(agenda, meeting)
    if call.agreed == (booking and booking.start):
        return meeting
    text = ""
    if call.agreed is None:
        text = f"{meeting.organiser} cancelled {meeting.name}."
    elif call.agreed != meeting.unwanted or booking:
        slot = meeting.at(call.agreed)
        # The hold may have expired, and another calendar knows nothing of it.
        clash = clash_objection(agenda, slot, now, [meeting.uid])
        if call.agreed == meeting.accepted and not clash:
            return (yield from _book(agenda, meeting, call.agreed, now))
        why = clash or f"you did not confirm {agenda.words.span(slot)}."
        text = f"I did not book {meeting.name}: {why} I asked for another time."
    if booking:
        yield from remove_booking(agenda, meeting.uid)
    if text:
        record(agenda, meeting.organiser, text, now)
        yield Noticed(text=text)
    return meeting.changed(unwanted=call.agreed)


def _book(agenda: Agenda, meeting: Attendance, start: datetime, now: datetime) -> Changing:
    slot, people = meeting.at(start), others(agenda, meeting)
    verb = "Moved" if booking_of(agenda, meeting) else "Booked"
    booking = BookingRecord(
        start=slot.start,
        end=slot.end,
        title=meeting.call.title,
        people=people,
        sequence=meeting.call.revision,
        shared=True,
    )
    agenda.holds.delete(meeting.uid)
    yield from add_booking(agenda, meeting.uid, booking, now)
    text = f"{verb} {meeting.name}: {agenda.words.span(slot)}, with {listed(people)}."
    record(agenda, "Paribus", text, now)
    yield Noticed(text=text)
    return meeting.changed(unwanted=None)


def release(agenda: Agenda, meeting: Attendance) -> Changing:
    """Drop all that answered the last call: its hold, its question and its ranks."""
    yield from drop_hold(agenda, meeting.uid)
    if meeting.needs_answer:
        yield CloseQuestion(key=meeting.question, answered=False)
    return meeting.changed(
        ranks=None, verdict=None, accepted=None, over_budget=False, alternatives=()
    )


def drop_hold(agenda: Agenda, uid: str) -> Outputs:
    yield Cancel(f"hold {uid}")
    if uid in agenda.holds:
        agenda.holds.delete(uid)
        yield HoldsChanged()


def respond(
    agenda: Agenda, meeting: Attendance, now: datetime, obstacle: str = "", allowed: bool = False
) -> Changing:
    """Rank the call's times and hold its proposal. `allowed`: the user waived the budget."""
    call = meeting.call
    if not (call.times or call.proposal):
        return meeting
    if not meeting.wish and not spend_budget(agenda, meeting, now, allowed):
        yield HoldQuestion(
            key=meeting.question,
            text=f"For {meeting.name}, the assistant of {meeting.organiser} asks about more than "
            f"the {agenda.settings.peers.times_per_day} times that it may in a day. "
            f'To let me answer, say "accept {meeting.question}".',
        )
        return meeting.changed(over_budget=True)
    meeting = meeting.changed(over_budget=False)
    if call.times:
        meeting = meeting.changed(ranks=rank_times(agenda, meeting, now))
    if call.proposal:
        meeting = yield from _hold(agenda, meeting, call.proposal, now, obstacle)
    return meeting


def _hold(
    agenda: Agenda, meeting: Attendance, start: datetime, now: datetime, obstacle: str
) -> Changing:
    slot, call, named_by_her = meeting.at(start), meeting.call, meeting.chosen == start
    meeting = meeting.changed(chosen=None)
    expires = min(call.hold_until or start, start, now + LONGEST_HOLD)
    if expires <= now or not feasible(agenda, meeting, [start], now, any_hours=True):
        return meeting.changed(verdict="refused")
    hold = Hold(meeting=meeting.uid, start=start, end=slot.end, expires=expires, title=call.title)
    agenda.holds.put(meeting.uid, hold)
    yield HoldsChanged()
    yield Wake(f"hold {meeting.uid}", expires, ExpireHold(uid=meeting.uid))
    if weekly_spans(agenda.settings.hours, slot, agenda.zone) != [slot]:
        obstacle = obstacle or "it lay outside your working hours"
    if named_by_her or _granted(agenda, meeting, hold, obstacle, now):
        return meeting.changed(verdict="accepted", accepted=start)
    meeting = meeting.changed(verdict="held")
    yield _question(agenda, meeting, now)
    return meeting


def _granted(agenda: Agenda, meeting: Attendance, hold: Hold, obstacle: str, now: datetime) -> bool:
    """A guest needs a grant for the organiser; the organiser, one for every guest."""
    about = f"{meeting.name}, {agenda.words.span(hold.span)}"
    grants = [
        seek(agenda, SeekGrant(action="agree", person=person, about=about, obstacle=obstacle), now)
        for person in (others(agenda, meeting) if meeting.wish else [meeting.organiser])
    ]
    if not (grants and grants[0] and all(grants)):
        return False
    record(agenda, f"grant {grants[0].id}", f"Agreed to {about}.", now)
    return True


def _question(agenda: Agenda, meeting: Attendance, now: datetime, opening: str = "") -> Output:
    hold = agenda.holds.get(meeting.uid)
    assert hold
    who = "I propose" if meeting.wish else f"{meeting.organiser} proposes"
    move = "to move " if booking_of(agenda, meeting) else ""
    lines = [
        f"{opening}{who} {move}{meeting.name}, with {listed(others(agenda, meeting))}: "
        f'{agenda.words.span(hold.span)}. Say "accept {meeting.question}" or '
        f'"decline {meeting.question}".',
        *list_options(agenda, meeting),
        *agenda.calendar.doubts(now),
    ]
    halfway = Interval(now, now + (hold.expires - now) / 2)
    latest = after_working(agenda.settings.hours, halfway, _LONGEST_WAIT, agenda.zone)
    return HoldQuestion(key=meeting.question, text="\n".join(lines)[:4000], latest=latest)


@handles
def expire(agenda: Agenda, message: ExpireHold, now: datetime) -> Outputs:
    yield from drop_hold(agenda, message.uid)
    meeting = attendances(agenda).get(message.uid)
    if meeting and (meeting.verdict == "held" or meeting.over_budget):
        attendances(agenda).put(meeting.uid, (yield from release(agenda, meeting)))
