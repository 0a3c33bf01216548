"""What the user says about a shared meeting: yes, no, not at all; and the list of them."""

from datetime import datetime

from ....config.refusal import Refusal
from ....daemon.messages import negotiation as messages
from ....daemon.messages.base import Message, Reply
from ....daemon.messages.calendars import Sync
from ....daemon.messages.notices import Noticed
from ....daemon.messages.reachability import CloseQuestion
from ....daemon.outputs import Await, Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval
from ....learners.scheduling.wording import listed
from ..bookings import SYNC_PATIENCE, CancelShared, TakeBookingBack, remove_booking
from ..log import record
from ..objections import clash_objection
from ..state import Agenda
from .attending import drop_hold, release, respond
from .records import (
    Attendance,
    attendances,
    booking_of,
    current,
    find,
    for_ranking,
    keep_and_tell,
    list_options,
    only_one,
    others,
)
from .requests import negotiate, wish_for


class AnswerIfFree(Message):
    uid: str
    step: int
    command: messages.AnswerMeeting


@handles
def answer(agenda: Agenda, command: messages.AnswerMeeting, now: datetime) -> Outputs:
    if command.which:
        meeting = find(agenda, command.which, now)
    else:
        waiting = [meeting for meeting in current(agenda, now) if meeting.needs_answer]
        meeting = only_one(waiting, "No meeting waits for your answer.")
    then = AnswerIfFree(uid=meeting.uid, step=meeting.call.step, command=command)
    yield Await(Sync(local_only=True), then, SYNC_PATIENCE)


@handles
def answer_if_free(agenda: Agenda, message: AnswerIfFree, now: datetime) -> Outputs:
    meeting = attendances(agenda).get(message.uid)
    accept, option = message.command.accept, message.command.option
    if meeting is None or meeting.call.step != message.step:
        raise Refusal("That meeting has just changed. See: paribus meeting list")
    hold = agenda.holds.get(meeting.uid)
    yield CloseQuestion(key=meeting.question)
    if meeting.alternatives and accept:
        slot = _picked(agenda, meeting, option, now)
        meeting = meeting.changed(wish=wish_for([slot], [slot.start], any_hours=True))
        yield from negotiate(agenda, meeting, agenda.words.moment(slot.start), now)
        return
    if meeting.over_budget and accept:
        meeting = yield from respond(agenda, meeting, now, allowed=True)
        text = f"Answered the assistant of {meeting.organiser} about {meeting.name}."
    elif meeting.over_budget:
        verdict = "refused" if meeting.call.proposal else None
        meeting = meeting.changed(over_budget=False, ranks=(), verdict=verdict)
        text = f"Gave {meeting.organiser} no ranks for {meeting.name}."
    elif hold is None or hold.expires <= now:
        raise Refusal(f"No time is proposed for {meeting.name}. You can move or cancel it.")
    elif accept:
        slot = _picked(agenda, meeting, option or 1, now) if meeting.options else hold.span
        meeting, text = _accept(agenda, meeting, slot, now)
    else:
        meeting = meeting.changed(verdict="refused", accepted=None)
        yield from drop_hold(agenda, meeting.uid)
        text = f"Declined {agenda.words.span(hold.span)} for {meeting.name}."
        key = f"{meeting.uid} {meeting.call.step}"
        agenda.preferences.note_refusal(key, for_ranking(agenda, meeting), hold.span, now)
    record(agenda, "you", text, now)
    yield from keep_and_tell(agenda, meeting, now)
    text = "\n".join([text, *agenda.calendar.doubts(now)])
    yield messages.Arrangement(number=meeting.number, uid=meeting.uid, text=text)


def _accept(
    agenda: Agenda, meeting: Attendance, slot: Interval, now: datetime
) -> tuple[Attendance, str]:
    if clash := clash_objection(agenda, slot, now, [meeting.uid]):
        raise Refusal(f'Not accepted: {clash} For another time, say "decline {meeting.question}".')
    if over := [meeting.at(start) for start in meeting.options if start != slot.start]:
        agenda.preferences.note_pick(meeting.uid, for_ranking(agenda, meeting), slot, over, now)
    text = (
        f"Accepted {agenda.words.span(slot)} for {meeting.name}. "
        "I will book it once the others have agreed."
    )
    if slot.start != meeting.call.proposal:
        return meeting.changed(chosen=slot.start), text
    return meeting.changed(verdict="accepted", accepted=slot.start), text


def _picked(agenda: Agenda, meeting: Attendance, option: int | None, now: datetime) -> Interval:
    count = len(meeting.options)
    if (option is None and count > 1) or (option or 1) > count:
        raise Refusal(f"Say which of the {count} times for {meeting.name}: option 1 is the first.")
    slot = meeting.at(meeting.options[(option or 1) - 1])
    if slot.start <= now:
        raise Refusal(f"{agenda.words.span(slot)} has passed.")
    return slot


@handles
def leave(agenda: Agenda, command: messages.LeaveMeeting | CancelShared, now: datetime) -> Outputs:
    if isinstance(command, messages.LeaveMeeting):
        meeting = find(agenda, command.which, now)
    elif known := attendances(agenda).get(command.uid):
        meeting = known
    else:
        yield TakeBookingBack(uid=command.uid)
        return
    if booking_of(agenda, meeting):
        yield from remove_booking(agenda, meeting.uid)
    meeting = yield from release(agenda, meeting)
    yield from keep_and_tell(agenda, meeting.changed(left=True), now)
    if meeting.wish:
        text = f"Cancelled {meeting.name}. I am telling {listed(others(agenda, meeting))}."
    else:
        text = f"Withdrew from {meeting.name}. I am telling {meeting.organiser}."
    record(agenda, "you", text, now)
    yield Reply(text=text)


@handles
def note_progress(agenda: Agenda, note: messages.NoteProgress, now: datetime) -> Outputs:
    meeting = attendances(agenda).get(note.meeting)
    if meeting and not meeting.left:
        meeting = meeting.changed(progress=note.progress, alternatives=note.alternatives)
        attendances(agenda).put(meeting.uid, meeting)
        if note.announce:
            yield Noticed(text=_describe(agenda, meeting))


@handles
def show(agenda: Agenda, query: messages.ListMeetings, now: datetime) -> Outputs:
    meetings = current(agenda, now)
    states = [
        messages.MeetingState(
            number=meeting.number,
            uid=meeting.uid,
            title=meeting.call.title,
            organiser=meeting.organiser,
            start=booking.start if (booking := booking_of(agenda, meeting)) else None,
            proposal=hold.start if (hold := agenda.holds.get(meeting.uid)) else None,
            needs_answer=meeting.needs_answer,
            options=list(meeting.options),
        )
        for meeting in meetings
    ]
    text = "\n".join(_describe(agenda, meeting) for meeting in meetings)
    yield messages.Meetings(meetings=states, text=text or "No meetings with colleagues.")


def _describe(agenda: Agenda, meeting: Attendance) -> str:
    words, parts = agenda.words, []
    if booking := booking_of(agenda, meeting):
        parts.append(f"Booked for {words.span(meeting.at(booking.start))}.")
    if hold := agenda.holds.get(meeting.uid):
        fate = "needs your answer" if meeting.verdict == "held" else "is held"
        parts.append(f"{words.span(hold.span)} {fate}.")
    if meeting.over_budget:
        parts.append("Its assistant is past the daily budget, and needs your answer.")
    if meeting.progress or not parts:
        parts.append(meeting.progress or "Looking for a time.")
    head = f'Meeting {meeting.number}, "{meeting.call.title}"'
    line = f"{head}, with {listed(others(agenda, meeting))}: {' '.join(parts)}"
    nearest = " The nearest:" if meeting.alternatives else ""
    return "\n".join([line + nearest, *list_options(agenda, meeting)])
