"""What the agenda keeps of each shared meeting, and how it tells the organiser where it stands."""

from datetime import datetime, timedelta
from typing import Any, Self

from ....config.refusal import Refusal
from ....daemon.messages.agenda import Span
from ....daemon.messages.base import Instant, Message, Record
from ....daemon.messages.negotiation import TakeStance
from ....daemon.messages.peers import Call, Rank, SendLetter, Stance, Verdict
from ....daemon.outputs import Outputs, Wake
from ....daemon.service import handles
from ....daemon.store import Table
from ....learners.scheduling.intervals import Interval, lasting
from ....learners.scheduling.wording import listed
from ..bookings import BookingRecord
from ..state import Agenda
lazy from ....learners.scheduling.attributes import Meeting

_KEPT = timedelta(days=14)  # after the last time that was spoken of


class Wish(Record):
    """When the organiser asked for the meeting to be."""

    spans: tuple[Span, ...]
    starts: tuple[Instant, ...] = ()  # if she named exact times
    any_hours: bool = False


class Attendance(Record):
    number: str
    organiser: str
    call: Call  # the newest
    ranks: tuple[Rank, ...] | None = None  # of the call's times
    verdict: Verdict | None = None  # on the call's proposal
    accepted: Instant | None = None  # the only start that may be booked
    unwanted: Instant | None = None  # an agreed start that she cannot keep
    over_budget: bool = False
    left: bool = False
    # The rest is for a meeting that the user organises.
    wish: Wish | None = None
    progress: str = ""
    choices: tuple[Instant, ...] = ()  # the proposal, and others about as good
    chosen: Instant | None = None  # a start that she has named, and need not confirm again
    alternatives: tuple[Instant, ...] = ()  # outside her dates, when no time exists

    @property
    def uid(self) -> str:
        return self.call.meeting

    @property
    def name(self) -> str:
        return f'meeting {self.number}, "{self.call.title}"'

    @property
    def question(self) -> str:
        """The key under which the user is asked about it."""
        return f"meeting {self.number}"

    @property
    def needs_answer(self) -> bool:
        return self.over_budget or self.verdict == "held" or bool(self.alternatives)

    @property
    def options(self) -> tuple[datetime, ...]:
        return self.choices if self.verdict == "held" else self.alternatives

    def at(self, start: datetime) -> Interval:
        return lasting(start, self.call.minutes)

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class ForgetMeeting(Message):
    uid: str


def attendances(agenda: Agenda) -> Table[Attendance]:
    return agenda.store.table("attendances", Attendance)


def paired(agenda: Agenda) -> Table[bool]:
    return agenda.store.table("paired", bool)


def booking_of(agenda: Agenda, meeting: Attendance) -> BookingRecord | None:
    return agenda.store.table("bookings", BookingRecord).get(meeting.uid)


def others(agenda: Agenda, meeting: Attendance) -> tuple[str, ...]:
    everyone = dict.fromkeys((meeting.organiser, *meeting.call.guests))
    return tuple(person for person in everyone if person not in agenda.settings.addresses)


def for_ranking(agenda: Agenda, meeting: Attendance) -> Meeting:
    call = meeting.call
    return Meeting(call.minutes, call.title, others(agenda, meeting), uid=meeting.uid)


def keep(agenda: Agenda, meeting: Attendance, now: datetime) -> Outputs:
    attendances(agenda).put(meeting.uid, meeting)
    call, spans = meeting.call, meeting.wish.spans if meeting.wish else ()
    times = (now, call.agreed, call.proposal, *call.times, *(span.end for span in spans))
    last = max(filter(None, times))
    yield Wake(f"forget {meeting.uid}", last + _KEPT, ForgetMeeting(uid=meeting.uid))


@handles
def forget(agenda: Agenda, message: ForgetMeeting, now: datetime) -> None:
    attendances(agenda).delete(message.uid)


def keep_and_tell(agenda: Agenda, meeting: Attendance, now: datetime) -> Outputs:
    """A stance has no field for a title or a reason, so none can leave."""
    yield from keep(agenda, meeting, now)
    call = meeting.call
    refused = call.agreed == meeting.unwanted
    stance = Stance(
        meeting=meeting.uid,
        step=call.step,
        ranks=meeting.ranks,
        proposal=meeting.verdict,
        agreed=None if call.agreed is None else "refused" if refused else "booked",
        left=meeting.left,
    )
    if meeting.wish:
        yield TakeStance(guest=agenda.settings.me, stance=stance, instead=meeting.chosen)
    else:
        yield SendLetter(peer=meeting.organiser, letter=stance)


def list_options(agenda: Agenda, meeting: Attendance) -> list[str]:
    spans = (agenda.words.span(meeting.at(start)) for start in meeting.options)
    lines = [f"  {option}. {span}" for option, span in enumerate(spans, 1)]
    return lines and [*lines, f'  To take the first, say "accept {meeting.question} option 1".']


def current(agenda: Agenda, now: datetime) -> list[Attendance]:
    """Those that are still to come, or still being agreed."""

    def is_current(meeting: Attendance) -> bool:
        call = meeting.call
        if call.agreed:
            return meeting.at(call.agreed).end > now or bool(call.proposal or call.times)
        ends = [span.end for span in meeting.wish.spans] if meeting.wish else []
        times = (call.proposal, *call.times, *ends, *meeting.alternatives)
        return any(time > now for time in times if time)

    return [m for m in attendances(agenda).values() if not m.left and is_current(m)]


def find(agenda: Agenda, which: str, now: datetime) -> Attendance:
    wanted = which.strip("\"' ").casefold().removeprefix("the ").removeprefix("meeting ")
    meetings = current(agenda, now)
    found = (
        [m for m in meetings if wanted in (m.number, m.uid)]
        or [m for m in meetings if m.call.title.casefold() == wanted]
        or [m for m in meetings if not wanted.isdigit() and wanted in m.call.title.casefold()]
    )
    return only_one(found, f'No meeting with colleagues matches "{which}".')


def only_one(found: list[Attendance], if_none: str) -> Attendance:
    if not found:
        raise Refusal(f"{if_none} See: paribus meeting list")
    if len(found) > 1:
        raise Refusal(f"Which one: {listed((m.name for m in found[:5]), 'or')}? Give its number.")
    return found[0]
