"""What the organiser's assistant sends: calls to assistants, and mail to everyone else."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal

from ...daemon.messages.mail import Entry, Guest, Itip, SendMail
from ...daemon.messages.negotiation import Attend, SentMail
from ...daemon.messages.peers import Call, SendLetter
from ...daemon.outputs import Outputs
from .state import Desk, Negotiation

_MAILS_KEPT = timedelta(days=60)


def call(desk: Desk, negotiation: Negotiation, people: Iterable[str]) -> Outputs:
    """Tell these assistants how things stand. The organiser's agenda is one of them."""
    brief = negotiation.brief
    negotiation.step += 1
    for person in people:
        vigil = negotiation.awaited.get(person)
        letter = Call(
            meeting=brief.meeting,
            step=negotiation.step,
            title=brief.title,
            minutes=brief.minutes,
            guests=negotiation.guests,
            agreed=negotiation.agreed,
            revision=negotiation.revision,
            proposal=negotiation.proposal,
            hold_until=negotiation.proposal and negotiation.deadline,
            reminders=vigil.reminders if vigil else 0,
            times=() if person == desk.me else negotiation.times,
        )
        negotiation.called[person] = negotiation.step
        if person == desk.me:
            obstacle, choices = negotiation.search.obstacle, negotiation.choices
            yield Attend(organiser=desk.me, call=letter, obstacle=obstacle, choices=choices)
        else:
            yield SendLetter(peer=person, letter=letter)


def mail(
    desk: Desk,
    negotiation: Negotiation,
    kind: Literal["Invitation", "Reminder", "Cancelled"],
    to: Sequence[str],
    now: datetime,
) -> Outputs:
    """An ordinary invitation (RFC 5546) for the time at which they were last invited."""
    if not (to and negotiation.invited):
        return
    brief, slot, off = negotiation.brief, negotiation.at(negotiation.invited), kind == "Cancelled"
    guests = [Guest(address=peer, status="ACCEPTED") for peer in brief.peers]
    entry = Entry(
        start=slot.start,
        end=slot.end,
        title=brief.title,
        guests=(*guests, *(Guest(address=address) for address in brief.mailed)),
        sequence=negotiation.revision + off,
    )
    method: Literal["CANCEL", "REQUEST"] = "CANCEL" if off else "REQUEST"
    lines = [f"{kind}: {brief.title}", f"{desk.words.span(slot)} ({desk.settings.timezone})"]
    if fallbacks := [
        negotiation.at(start) for start in negotiation.fallbacks if start > now and not off
    ]:
        lines += ["", "If that does not suit you, please propose one of these:"]
        lines += map(desk.words.span, fallbacks)
    message = SendMail(
        key=f"{negotiation.uid} {desk.new_id()}",
        to=tuple(to),
        subject=f"{kind}: {brief.title}",
        body="\n".join(lines),
        itip=Itip(method=method, uid=negotiation.uid, organizer=desk.me, entries=(entry,)),
    )
    for key, old in desk.mails.items():
        if old.at < now - _MAILS_KEPT:
            desk.mails.delete(key)
    desk.mails.put(message.key, SentMail(at=now, mail=message))
    yield message
