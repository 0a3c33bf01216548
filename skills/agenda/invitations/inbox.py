"""Listing what awaits an answer."""

from datetime import datetime

from ....daemon.messages.invitations import Inbox, InboxItem, ListInbox
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval
from ..state import Agenda
from .advice import on_counter, on_invitation
from .questions import on_question
from .records import Advice, Item, items
from .subjects import Counter, Invitation, Question, Subject, describe, find, title_of, waiting


@handles
def list_inbox(agenda: Agenda, query: ListInbox, now: datetime) -> Outputs:
    everything = waiting(agenda, now)
    found = everything if query.item is None else [find(agenda, query.item, now)]
    shown, lines, asked = [], [], asked_times(everything)
    for item, subject in found:
        item, advice = advised(agenda, item, subject, asked, now)
        shown.append(_shown(item, subject, advice))
        lines += lines_for(agenda, item, subject, advice)
    doubts = agenda.calendar.doubts(now) if found else []
    yield Inbox(
        items=shown, doubts=doubts, text="\n".join(lines + doubts) or "Your inbox is empty."
    )


def fresh_advice(agenda: Agenda, item: Item, subject: Subject, now: datetime) -> Advice:
    if isinstance(subject, Invitation):
        return on_invitation(agenda, subject, now)
    if isinstance(subject, Counter):
        return on_counter(agenda, subject, now)
    return on_question(agenda, item.mail, now)


def asked_times(found: list[tuple[Item, Subject]]) -> dict[str, list[Interval]]:
    return {
        item.id: [date.span for date in subject.dates]
        for item, subject in found
        if isinstance(subject, Invitation) and not subject.part.entry.transparent
    }


def advised(
    agenda: Agenda, item: Item, subject: Subject, asked: dict[str, list[Interval]], now: datetime
) -> tuple[Item, Advice]:
    """The advice is kept as it is shown, so that "propose" sends the time that the user saw."""
    if isinstance(subject, Invitation):
        subject = subject._replace(rivals=tuple(one for one in asked.items() if one[0] != item.id))
    advice = fresh_advice(agenda, item, subject, now)
    if advice.action != "decline" and agenda.calendar.doubts(now):
        why = f"{advice.why} A calendar is in doubt, so this may be wrong."
        advice = advice.model_copy(update={"why": why})
    if advice != item.advice and not item.answer:
        item = item.model_copy(update={"advice": advice})
        items(agenda).put(item.id, item)
    return item, advice


def lines_for(agenda: Agenda, item: Item, subject: Subject, advice: Advice) -> list[str]:
    verdict: str = advice.action
    if advice.draft:
        verdict = f'send this reply ("accept {item.id}")'
    elif advice.action == "propose":
        verdict = f"propose {agenda.words.moment(advice.times[0].start)}"
    elif advice.action == "accept" and advice.clashes:
        verdict = "accept, skipping the clashes"
    lines = [f"{item.id}. {describe(agenda, item, subject)}", f"   Advice: {verdict}. {advice.why}"]
    return lines + [f"   | {line}".rstrip() for line in advice.draft.splitlines()]


def _shown(item: Item, subject: Subject, advice: Advice) -> InboxItem:
    span = None if isinstance(subject, Question) else subject.span
    return InboxItem(
        id=item.id,
        method=item.method,
        advice=advice.action,
        why=advice.why,
        title=title_of(item, subject),
        author=item.guest or item.mail.author or "",
        uid=item.uid,
        start=span.start if span else None,
        end=span.end if span else None,
        recurring=isinstance(subject, Invitation) and subject.is_series,
        times=list(advice.times),
        clashes=list(advice.clashes),
        draft=advice.draft,
    )
