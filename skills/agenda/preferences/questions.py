"""Asking the user which of a few real, free times she would take."""

from datetime import date, datetime, timedelta

from ....config.refusal import Refusal
from ....daemon.messages.agenda import Span
from ....daemon.messages.base import Instant, Message, Record, Reply
from ....daemon.messages.lifecycle import Started
from ....daemon.messages.preferences import (
    AnswerPreferenceQuestion,
    NextPreferenceQuestion,
    PreferenceQuestion,
    PreferenceQuestionPosed,
    PreferencesChanged,
)
from ....daemon.messages.reachability import CloseQuestion, HoldQuestion
from ....daemon.outputs import Outputs, Poll, Wake
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval, local_days
from ....learners.scheduling.wording import listed
from ..availability import clashes, has_outsiders, open_slots
from ..state import Agenda
from .feedback import WithdrawEvidence
lazy from ....learners.scheduling.attributes import Meeting
lazy from ....learners.scheduling.taste.history import meeting_of
lazy from ....learners.scheduling.taste.questions import choose_question
lazy from ....learners.scheduling.taste.traits import traits_of

LETTERS = "abcd"
# In log-odds: the gain below which an answer would change nothing that she could notice.
WORTH_ASKING, WORTH_INTERRUPTING = 0.12, 0.25
_KINDS = 4  # of meeting, considered for each question
_DAYS_AHEAD = 9
_LIFETIME = timedelta(days=1)
_LONGEST_SILENCE = 16  # days


class OpenQuestion(Record):
    question: PreferenceQuestion
    minutes: float
    asked: Instant
    held: bool = False  # it was not asked for


class Asking(Record):
    open: OpenQuestion | None = None
    count: int = 0  # ever asked
    skipped: tuple[Instant, ...] = ()  # starts not to ask about again
    day: date = date.min
    today: int = 0  # unprompted questions on `day`
    ignored: int = 0  # unprompted questions in a row
    quiet_until: Instant | None = None


class ConsiderAsking(Message):
    pass


class SettleTaste(Message):
    pass


def _asking(agenda: Agenda) -> Asking:
    return agenda.store.table("preference_questions", Asking).get("") or Asking()


def _change(agenda: Agenda, **changes: object) -> None:
    changed = _asking(agenda).model_copy(update=changes)
    agenda.store.table("preference_questions", Asking).put("", changed)


def _kinds(agenda: Agenda, now: datetime, turn: int) -> list[Meeting]:
    """A few of the kinds of meeting that she has had lately, taking turns."""
    kinds: dict[object, Meeting] = {}
    for event in agenda.calendar.history(now + timedelta(days=14), 60):
        meeting = meeting_of(event)
        if event.busy and not event.recurring and not event.all_day and 5 <= meeting.minutes <= 120:
            tags = agenda.preferences.taste.context(traits_of(meeting))
            kinds[tuple(tags.items()) or meeting.title] = meeting
    found = list(kinds.values()) or [Meeting(agenda.settings.meeting_minutes)]
    return [found[(turn * _KINDS + i) % len(found)] for i in range(min(_KINDS, len(found)))]


def _compose(agenda: Agenda, now: datetime, worth: float) -> OpenQuestion | None:
    asking, today = _asking(agenda), now.astimezone(agenda.zone).date()
    span = local_days(today + timedelta(days=2), today + timedelta(days=_DAYS_AHEAD), agenda.zone)
    free: dict[tuple[float, bool], list[Interval]] = {}
    pools = []
    for meeting in _kinds(agenda, now, asking.count):
        if (alike := (meeting.minutes, has_outsiders(agenda, meeting.people))) not in free:
            slots = open_slots(agenda, [span], meeting.minutes, now, meeting.people)
            risks = zip(slots, agenda.tasks.endangered(slots, now), strict=True)
            free[alike] = [s for s, risk in risks if risk is None and s.start not in asking.skipped]
        pools.append((meeting, free[alike]))
    taste, around = agenda.preferences.taste, agenda.calendar.between(span)
    found = choose_question(taste, pools, around, now, asking.count)
    if found is None or found.value < worth:
        return None
    meeting, words = found.meeting, agenda.words
    about = f'"{meeting.title}"' if meeting.title else "a meeting"
    about += f" with {listed(meeting.people)}" if 0 < len(meeting.people) < 3 else ""
    lines = [f"For {about} ({words.length(meeting.minutes)}), which would you take?"]
    lines += [
        f"{letter}. {words.moment(slot.start)}   {note}".rstrip()
        for letter, slot, note in zip(LETTERS, found.slots, found.notes, strict=False)
    ]
    lines.append('Answer with a letter, "don\'t care" or "skip". Nothing will be booked.')
    question = PreferenceQuestion(
        key=f"preference-{asking.count + 1}",
        options=[Span(start=start, end=end) for start, end in found.slots],
        title=meeting.title,
        people=list(meeting.people),
        text="\n".join(" ".join(line.split("\n")) for line in lines),
    )
    _change(agenda, count=asking.count + 1)
    return OpenQuestion(question=question, minutes=meeting.minutes, asked=now)


def _still_real(agenda: Agenda, open: OpenQuestion, now: datetime) -> bool:
    slots = [Interval(option.start, option.end) for option in open.question.options]
    return now < open.asked + _LIFETIME and not any(clashes(agenda, slot, now) for slot in slots)


def _close(agenda: Agenda, open: OpenQuestion, answered: bool) -> Outputs:
    _change(agenda, open=None)
    if open.held:
        yield CloseQuestion(key=open.question.key or "", answered=answered)


@handles
def next_question(agenda: Agenda, command: NextPreferenceQuestion, now: datetime) -> Outputs:
    open = _asking(agenda).open
    if open and not _still_real(agenda, open, now):
        yield from _close(agenda, open, answered=False)
        open = None
    open = open or _compose(agenda, now, WORTH_ASKING)
    _change(agenda, open=open)
    nothing = "I have no question whose answer would change what I suggest for the coming week."
    yield open.question if open else PreferenceQuestion(text=nothing)


@handles
def take_answer(agenda: Agenda, command: AnswerPreferenceQuestion, now: datetime) -> Outputs:
    asking = _asking(agenda)
    if not (open := asking.open) or command.key not in (None, open.question.key):
        raise Refusal('That question is not open. For another, try "teach".')
    question, preferences = open.question, agenda.preferences
    slots = [Interval(option.start, option.end) for option in question.options]
    chosen = LETTERS.index(command.answer) if len(command.answer) == 1 else None
    if chosen is not None and chosen >= len(slots):
        raise Refusal(f"Choose a letter from a to {LETTERS[len(slots) - 1]}.")
    yield from _close(agenda, open, answered=True)
    skipped = [slot.start for slot in slots if chosen is None]
    _change(agenda, ignored=0, quiet_until=None, skipped=(*asking.skipped, *skipped)[-40:])
    if command.answer == "skip":
        yield Reply(text="Skipped.")
        return
    meeting, key = Meeting(open.minutes, question.title, question.people), agenda.new_id()
    preferences.note(key, "answer", meeting, slots, chosen, now, open.asked)
    agenda.on_undo(key, WithdrawEvidence(key=key), now)
    if preferences.taste.due:  # a full fit is slow, so it waits until she is reading
        yield Wake("preference-fit", now + timedelta(seconds=1), SettleTaste())
    yield PreferencesChanged()
    yield Reply(text="Noted.")


@handles
def settle(agenda: Agenda, message: SettleTaste, now: datetime) -> None:
    agenda.preferences.settle()


@handles
def start_asking(agenda: Agenda, event: Started, now: datetime) -> Outputs:
    if agenda.settings.learning.questions_per_day:
        yield Poll("preference-question", timedelta(hours=1), ConsiderAsking())


@handles
def consider_asking(agenda: Agenda, message: ConsiderAsking, now: datetime) -> Outputs:
    """Within the day's budget, one at a time, and ever more seldom while she ignores them."""
    asking, today = _asking(agenda), now.astimezone(agenda.zone).date()
    if open := asking.open:
        if not _still_real(agenda, open, now):
            yield from _close(agenda, open, answered=False)
            silence = timedelta(days=min(2**asking.ignored, _LONGEST_SILENCE))
            _change(agenda, ignored=min(asking.ignored + 1, 8), quiet_until=now + silence)
        return
    budget = agenda.settings.learning.questions_per_day
    used = asking.today if asking.day == today else 0
    quiet = asking.quiet_until is not None and now < asking.quiet_until
    if used >= budget or quiet or not agenda.settings.hours.get(today.weekday()):
        return
    # With no evidence at all, it would be a questionnaire.
    ready = len(agenda.preferences.taste.evidence) >= 5 and not agenda.calendar.doubts(now)
    if not ready or not (open := _compose(agenda, now, WORTH_INTERRUPTING)):
        _change(agenda, day=today, today=budget)
        return
    _change(agenda, open=open.model_copy(update={"held": True}), day=today, today=used + 1)
    yield HoldQuestion(key=open.question.key or "", text=open.question.text[:4000])
    yield PreferenceQuestionPosed(question=open.question)
