"""Offering what never happens in the calendar as firm rules. Only the user makes one firm.

After Zanuttini 2011, 4.1.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal

from ...config.refusal import Refusal
from ...daemon.messages.base import Instant, Message, Record, Reply
from ...daemon.messages.calendars import CalendarChanged
from ...daemon.messages.notices import Noticed
from ...daemon.messages.taboos import AnswerHabit, Habit, Habits, ReviewHabits
from ...daemon.messages.tasks import TaskWorked
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...daemon.store import Table
from ...learners.scheduling.intervals import Interval
from ...learners.scheduling.rules import Never
from ...learners.scheduling.taboos import Held, breaks, find_taboos
from ...learners.scheduling.wording import listed
from .availability import busy_events, has_outsiders
from .firm_rules import add_firm_rules
from .numbering import next_number
from .state import Agenda

_PAST, _FUTURE = timedelta(days=365), timedelta(days=90)
_REVIEW_EVERY = timedelta(weeks=1)
_SOON = timedelta(weeks=5)  # between reviews, counterexamples are looked for only this far ahead
_QUIET_AFTER_WITHDRAWAL = timedelta(days=90)
_LONGEST_MEETING = timedelta(hours=12)  # a longer event is a trip or leave
_NAMED_IN_A_NOTICE = 3


class HabitOffer(Record):
    rule: Never
    expected: float
    state: Literal["open", "answered", "withdrawn"]
    since: Instant


class ReopenHabit(Message):
    number: str


def _offers(agenda: Agenda) -> Table[HabitOffer]:
    return agenda.store.table("habits", HabitOffer)


def _work(agenda: Agenda) -> Table[Interval]:
    return agenda.store.table("reported work", Interval)


def _open(agenda: Agenda) -> list[tuple[str, HabitOffer]]:
    return [(number, offer) for number, offer in _offers(agenda).items() if offer.state == "open"]


@handles
def watch(agenda: Agenda, event: CalendarChanged, now: datetime) -> Outputs:
    """A whole year is read for a new calendar, and then at most once a week."""
    reviews = agenda.store.table("habit reviews", datetime)
    if event.calendar in reviews and now - max(reviews.values()) < _REVIEW_EVERY:
        if _open(agenda):
            yield from _withdraw(agenda, _meetings(agenda, now - _REVIEW_EVERY, now + _SOON), now)
        return
    reviews.put(event.calendar, now)
    before = dict(_open(agenda))
    yield from _review(agenda, now)
    if new := [agenda.words.rule(o.rule) for number, o in _open(agenda) if number not in before]:
        named = new if len(new) <= _NAMED_IN_A_NOTICE else [*new[:2], f"{len(new) - 2} more"]
        yield Noticed(
            text=f"Your calendar shows {'a habit' if len(new) == 1 else 'habits'} that could "
            f'become firm: {listed(named)}. Say "habits", or run: paribus habits'
        )


@handles
def note_work(agenda: Agenda, event: TaskWorked, now: datetime) -> Outputs:
    """A firm rule closes its time to tasks too, so work done then is a counterexample."""
    work = _work(agenda)
    for key, span in work.items():
        if span.end < now - _PAST:
            work.delete(key)
    if event.start < event.end:
        work.put(agenda.new_id(), Interval(event.start, event.end))
        yield from _withdraw(agenda, [], now)


@handles
def review(agenda: Agenda, command: ReviewHabits, now: datetime) -> Outputs:
    yield from _review(agenda, now)
    habits = [
        Habit(number=int(number), rule=agenda.words.rule(offer.rule), expected=offer.expected)
        for number, offer in _open(agenda)
    ]
    lines = [
        f"{habit.number}. {habit.rule} (chance alone would have put about "
        f"{habit.expected:.0f} meetings there)"
        for habit in habits
    ]
    heading = "No meeting of the last year breaks these:" if habits else "I have no habit to offer."
    doubts = agenda.calendar.doubts(now)
    yield Habits(habits=habits, doubts=doubts, text="\n".join([heading, *lines, *doubts]))


@handles
def answer(agenda: Agenda, command: AnswerHabit, now: datetime) -> Outputs:
    number = str(command.number)
    offer = _offers(agenda).get(number)
    if offer is None or offer.state == "answered":
        raise Refusal(f"Habit {number} is not on offer. List them with: paribus habits")
    if command.accept:
        meetings = _meetings(agenda, now - _PAST, now + _FUTURE)
        if withdrawal := _withdrawal(agenda, offer.rule, meetings):
            raise Refusal(withdrawal)
        for output in add_firm_rules(agenda, [offer.rule], now):
            yield Reply(text=output.text) if isinstance(output, Reply) else output
    else:
        agenda.on_undo(f"habit {number}", ReopenHabit(number=number), now)
        yield Reply(text=f'I will not offer "{agenda.words.rule(offer.rule)}" again.')
    _mark(agenda, number, "answered", now)


@handles
def reopen(agenda: Agenda, message: ReopenHabit, now: datetime) -> Outputs:
    _mark(agenda, message.number, "open", now)
    yield Reply(text=f"Habit {message.number} is on offer again.")


def _review(agenda: Agenda, now: datetime) -> Iterator[Noticed]:
    offers, meetings = _offers(agenda), _meetings(agenda, now - _PAST, now + _FUTURE)
    yield from _withdraw(agenda, meetings, now)
    if agenda.calendar.doubts(now):
        return  # what is missing from a calendar is no sign of a habit
    settled = [rule for rule in agenda.rules.values() if isinstance(rule, Never)]
    for number, offer in offers.items():
        # Right after a withdrawal, the time around the counterexample would be offered instead.
        if offer.state == "answered" or (
            offer.state == "withdrawn"
            and now - offer.since < _QUIET_AFTER_WITHDRAWAL
            and _withdrawal(agenda, offer.rule, meetings)
        ):
            settled.append(offer.rule)
        elif offer.state == "withdrawn":
            offers.delete(number)
    numbers = {offer.rule: number for number, offer in _open(agenda)}
    for rule, expected, _ in find_taboos(meetings, agenda.zone, agenda.settings.hours, settled):
        if not _withdrawal(agenda, rule, []):
            number = numbers.pop(rule) if rule in numbers else next_number(agenda.store, "habit")
            offers.put(number, HabitOffer(rule=rule, expected=expected, state="open", since=now))
    for number in numbers.values():
        offers.delete(number)


def _withdraw(agenda: Agenda, meetings: list[Held], now: datetime) -> Iterator[Noticed]:
    for number, offer in _open(agenda):
        if text := _withdrawal(agenda, offer.rule, meetings):
            _mark(agenda, number, "withdrawn", now)
            yield Noticed(text=text)


def _withdrawal(agenda: Agenda, rule: Never, meetings: list[Held]) -> str | None:
    """What to say if a meeting or reported work is a counterexample (Example 4.1)."""
    work = [Held(span, outsiders=False, series="") for span in _work(agenda).values()]
    for cause, examples in (("your calendar has a meeting", meetings), ("you worked", work)):
        for example in reversed(examples):
            if breaks(example, rule, agenda.zone):
                when = agenda.words.span(example.span)
                return f'I no longer offer "{agenda.words.rule(rule)}": {cause} on {when}.'
    return None


def _mark(agenda: Agenda, number: str, state: str, now: datetime) -> None:
    if offer := _offers(agenda).get(number):
        _offers(agenda).put(number, offer.model_copy(update={"state": state, "since": now}))


def _meetings(agenda: Agenda, start: datetime, end: datetime) -> list[Held]:
    return [
        Held(Interval(event.start, event.end), has_outsiders(agenda, event.attendees), event.uid)
        for event in busy_events(agenda, Interval(start, end))
        if not event.all_day and event.end - event.start <= _LONGEST_MEETING
    ]
