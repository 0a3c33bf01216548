"""Holding questions until the user is reachable, and learning from what becomes of them."""

from datetime import datetime, timedelta

from ....config.refusal import Refusal
from ....daemon.messages import reachability as messages
from ....daemon.messages.base import Instant, Message
from ....daemon.messages.invitations import InvitationAnswered
from ....daemon.messages.notices import Noticed
from ....daemon.outputs import Cancel, Outputs, Wake
from ....daemon.service import handles
from ....daemon.store import Table
from ....learners.scheduling.wording import counted
from ..state import Agenda
from . import routine

PATIENCE = timedelta(minutes=30)  # without a sign of her by then, a question was ignored
_MOST_HELD = 100
_WAKE = "held questions"


class ReleaseQuestions(Message):
    pass


class GiveUpWaiting(Message):
    key: str
    due: Instant


def _held(agenda: Agenda) -> Table[messages.HoldQuestion]:
    return agenda.store.table("held questions", messages.HoldQuestion)


def _awaited(agenda: Agenda) -> Table[datetime]:
    """When each question was asked, until there is a sign that she saw it."""
    return agenda.store.table("awaited answers", datetime)


def _dues(agenda: Agenda, now: datetime) -> dict[datetime | None, datetime]:
    """When to ask the held questions, by the time that each can wait until."""
    return {
        latest: routine.best_moment(agenda, now, latest)
        if latest
        else routine.next_reachable(agenda, now)
        for latest in {question.latest for question in _held(agenda).values()}
    }


@handles
def hold(agenda: Agenda, command: messages.HoldQuestion, now: datetime) -> Outputs:
    if len(_held(agenda)) >= _MOST_HELD and command.key not in _held(agenda):
        raise Refusal(f"{_MOST_HELD} questions are already waiting.")
    _held(agenda).put(command.key, command)
    yield ReleaseQuestions()


@handles
def release(agenda: Agenda, message: ReleaseQuestions, now: datetime) -> Outputs:
    held = _held(agenda)
    dues = _dues(agenda, now)
    for key, question in held.items():
        if dues[question.latest] <= now:
            held.delete(key)
            _awaited(agenda).put(key, now)
            yield Noticed(text=question.text)
            yield messages.QuestionAsked(key=key, text=question.text)
            yield Wake(
                f"answer to {key}", now + PATIENCE, GiveUpWaiting(key=key, due=now + PATIENCE)
            )
    if later := [due for due in dues.values() if due > now]:
        yield Wake(_WAKE, min(later), ReleaseQuestions())
    else:
        yield Cancel(_WAKE)


@handles
def give_up(agenda: Agenda, message: GiveUpWaiting, now: datetime) -> Outputs:
    if asked := _awaited(agenda).get(message.key):
        _awaited(agenda).delete(message.key)
        # If Paribus was not running meanwhile, she had no way to answer.
        if now - message.due < PATIENCE:
            yield from routine.note(agenda, "ignored", asked)


def _heard(agenda: Agenda, now: datetime) -> Outputs:
    for key, _ in _awaited(agenda).items():
        _awaited(agenda).delete(key)
    yield from routine.note(agenda, "active", now)
    if len(_held(agenda)):
        yield ReleaseQuestions()


@handles
def close(agenda: Agenda, command: messages.CloseQuestion, now: datetime) -> Outputs:
    _held(agenda).delete(command.key)
    _awaited(agenda).delete(command.key)
    if command.answered:
        yield from _heard(agenda, now)


@handles
def note_activity(
    agenda: Agenda, message: messages.ReportActivity | InvitationAnswered, now: datetime
) -> Outputs:
    if not isinstance(message, InvitationAnswered) or message.by_user:
        yield from _heard(agenda, now)


@handles
def note_presence(agenda: Agenda, command: messages.ReportPresence, now: datetime) -> Outputs:
    yield from routine.note(agenda, "present" if command.present else "absent", now)
    if len(_held(agenda)):
        yield ReleaseQuestions()


@handles
def show(agenda: Agenda, query: messages.GetReachability, now: datetime) -> Outputs:
    due, held = routine.next_reachable(agenda, now), len(_held(agenda))
    lines = routine.describe(agenda)
    if held:
        lines.append(f"I am holding {counted(held, 'question')} until {agenda.words.moment(due)}.")
    yield messages.Reachability(reachable=due <= now, next=due, held=held, text="\n".join(lines))
