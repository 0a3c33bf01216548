"""The last look before a reply goes."""

from datetime import datetime

from ....daemon.messages.notices import Noticed
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ..objections import clash_objection
from ..state import Agenda
from .records import items
from .replies import ReplyDue, release
from .subjects import Invitation, subject_of
from .undoing import can_take_back, take_back


@handles
def send_when_due(agenda: Agenda, due: ReplyDue, now: datetime) -> Outputs:
    """What a grant accepted is looked at again: a laptop may have slept for days meanwhile."""
    item = items(agenda).get(due.item)
    if not item or item.reply != "waiting":
        return
    subject = subject_of(agenda, item, now)
    if item.by != "you" and item.answer == "accept" and isinstance(subject, Invitation):
        uid = [subject.thread.uid]
        clashes = (
            clash_objection(agenda, d.span, now, uid) for d in subject.dates if d.part.blocks
        )
        reason = next(filter(None, (*agenda.calendar.doubts(now), *clashes)), None)
        if reason and not subject.part.entry.transparent and can_take_back(agenda, item.id, now):
            yield from take_back(agenda, item.id, "Paribus", now)
            yield Noticed(text=f"Item {item.id} is back in your inbox, unanswered. {reason}")
            return
    yield from release(agenda, item, now)
