"""A simulated user as a service: she asks for times, books them and answers over the bus."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from ...daemon.messages.agenda import Book, Booked, Suggest, Suggestions
from ...daemon.messages.base import Message
from ...daemon.messages.lifecycle import Started
from ...daemon.messages.preferences import AnswerPreferenceQuestion, PreferenceQuestionPosed
from ...daemon.outputs import Outputs, Wake
from ...daemon.service import Service, handlers_in, handles
from ...learners.cpnet.utility.choices import Choice
from ...learners.cpnet.utility.counts import Counts
from ...learners.scheduling.attributes import Meeting
from ...learners.scheduling.intervals import Interval
from .habits import ATTRIBUTES, regret
from .person import Person

BETWEEN_MEETINGS = timedelta(hours=12)
_READ = 3  # suggestions: if she wants none of them, she names her own time
_WEEK = timedelta(weeks=1)


class NeedMeeting(Message):
    pass


@dataclass
class User:
    person: Person
    booked: list[Interval] = field(default_factory=list)
    counts: Counts = field(default_factory=lambda: Counts(ATTRIBUTES))
    # For each method, the regret of its first suggestion at each meeting.
    regrets: dict[str, list[float]] = field(default_factory=dict)
    asked: int = 0
    answered: int = 0


def user_service(user: User) -> Service:
    return Service("user", lambda context: user, handlers_in(__name__))


@handles
def begin(user: User, event: Started, now: datetime) -> Outputs:
    yield Wake("meeting", now, NeedMeeting())


@handles
def ask_for_times(user: User, message: NeedMeeting, now: datetime) -> Outputs:
    meeting = user.person.next_meeting()
    yield Suggest(minutes=round(meeting.minutes), title=meeting.title, all=True)
    yield Wake("meeting", now + BETWEEN_MEETINGS, NeedMeeting())


@handles
def choose(user: User, offer: Suggestions, now: datetime, request: Suggest) -> Outputs:
    if not (slots := [Interval(option.start, option.end) for option in offer.options]):
        return
    options, context = user.person.see(Meeting(offer.minutes, offer.title), slots, user.booked, now)
    truth = user.person.habits.utilities(options, context)
    # The counts are given her own view of the slots, which Paribus is not.
    counted, by_time = (
        user.counts.utility.scores(options, context),
        sorted(range(len(slots)), key=slots.__getitem__),
    )
    firsts = {
        "Paribus": 0,
        "Counts": max(by_time, key=counted.__getitem__),
        "Earliest free": by_time[0],
    }
    for method, first in firsts.items():
        user.regrets.setdefault(method, []).append(regret(truth, first))

    chosen = user.person.habits.pick(options, context)
    user.counts.learn(Choice(options, chosen))
    over = tuple(slot.start for slot in slots[:_READ]) if chosen < _READ else ()
    yield Book(start=slots[chosen].start, minutes=offer.minutes, title=offer.title, over=over)


@handles
def remember(user: User, event: Booked, now: datetime) -> None:
    user.booked = [span for span in user.booked if span.end > now - _WEEK]
    user.booked.append(Interval(event.start, event.end))


@handles
def answer(user: User, event: PreferenceQuestionPosed, now: datetime) -> Outputs:
    question = event.question
    slots = [Interval(option.start, option.end) for option in question.options]
    reply = user.person.answer(Meeting(slots[0].minutes, question.title), slots, user.booked, now)
    user.asked += 1
    if reply is not None:
        user.answered += 1
        word = "abcd"[reply] if isinstance(reply, int) else "dont-care"
        yield AnswerPreferenceQuestion.model_validate({"answer": word, "key": question.key})
