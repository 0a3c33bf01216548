"""Taking back an answer, or a change that came by mail."""

from collections.abc import Generator
from datetime import datetime, timedelta

from ....config.refusal import Refusal
from ....daemon.messages.base import Message, Reply
from ....daemon.messages.invitations import TakeBack
from ....daemon.outputs import Output, Outputs
from ....daemon.service import handles
from ..log import record
from ..objections import clash_objection
from ..state import Agenda
from .filing import save
from .learning import unlearn
from .records import Step, Steps, history, items, threads
from .replies import queue_reply, recall
from .subjects import inbox_changed
from .timetable import coming_dates

UNDO_TIME = timedelta(days=30)
_DEPTH = 5


class UndoStep(Message):
    item: str


def remember(agenda: Agenda, number: str, step: Step, now: datetime) -> None:
    past = history(agenda).get(number) or Steps()
    history(agenda).put(number, Steps(steps=(*past.steps, step)[-_DEPTH:]))
    agenda.on_undo(f"inbox {number}", UndoStep(item=number), now)


@handles
def undo_item(agenda: Agenda, command: TakeBack, now: datetime) -> Outputs:
    text = yield from take_back(agenda, command.item.strip("#[] "), "you", now)
    yield Reply(text=text)


@handles
def undo_last(agenda: Agenda, message: UndoStep, now: datetime) -> Outputs:
    if obstacle := _obstacle(agenda, message.item, now):
        yield Reply(text=obstacle)
    else:
        yield TakeBack(item=message.item)


def can_take_back(agenda: Agenda, number: str, now: datetime) -> bool:
    return _obstacle(agenda, number, now) is None


def take_back(agenda: Agenda, number: str, by: str, now: datetime) -> Generator[Output, None, str]:
    if obstacle := _obstacle(agenda, number, now):
        raise Refusal(obstacle)
    *earlier, step = (history(agenda).get(number) or Steps()).steps
    history(agenda).put(number, Steps(steps=tuple(earlier)))
    agenda.reversals.delete(f"inbox {number}")
    lines = [f"Undone: {step.text}"]
    if step.uid:
        thread = step.thread
        if thread and step.versions:
            thread = thread.model_copy(update={"rejected": (*thread.rejected, *step.versions)})
        yield from save(agenda, step.uid, thread, now)
        going = (
            [d.span for d in coming_dates(agenda, thread, now) if d.part.blocks] if thread else []
        )
        clashes = (clash_objection(agenda, span, now, [step.uid]) for span in going)
        lines += [f"Mind: {clash}" for clash in clashes if clash][:1]
    if step.item:
        current = items(agenda).get(number)
        if (current and current.answer != step.item.answer) or step.uid:
            yield from unlearn(agenda, number)
        if step.item.reply in ("waiting", "drafted"):
            yield from queue_reply(agenda, step.item, now)
        else:
            yield from recall(agenda, number)
            items(agenda).put(number, step.item)
            lines[0] += " Nothing was sent."
    record(agenda, by, f"Undid [{number}]: {step.text}", now)
    yield inbox_changed(agenda, now)
    return "\n".join(lines)


def _obstacle(agenda: Agenda, number: str, now: datetime) -> str | None:
    steps = (history(agenda).get(number) or Steps()).steps
    if not steps or steps[-1].expires < now:
        return f"There is nothing to undo for item {number}."
    step, item = steps[-1], items(agenda).get(number)
    again = f"To change your answer, give another: paribus inbox accept|decline {number}"
    if step.item and item and item.reply == "sent" and not item.dismissed:
        return "Too late: that reply has gone." + f" {again}" * (item.method == "REQUEST")
    thread = threads(agenda).get(step.uid or "")
    if step.uid and (not thread or thread.revision != step.revision):
        later = again if step.item else "Undo the later changes first; see: paribus log"
        return f"That event has changed since. {later}"
    return None
