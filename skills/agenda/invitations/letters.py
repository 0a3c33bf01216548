"""The mail that an answer sends.

It is built from what the other side wrote and from times alone. No advice, reason or title of
another event ever comes in here.
"""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from ....daemon.messages.invitations import Choice
from ....daemon.messages.mail import Entry, Guest, Itip, Method, SendMail, Status
from ....learners.scheduling.intervals import Interval
from ....learners.scheduling.wording import Wording
from ..state import Agenda
from .questions import zone_name
from .records import Item, Part, Thread, threads
from .subjects import own_event

# A proposal declines the first time, because that time is not kept free.
_ANSWERS: dict[Choice, tuple[Status, str]] = {
    "accept": ("ACCEPTED", "Accepted"),
    "tentative": ("TENTATIVE", "Tentatively accepted"),
    "decline": ("DECLINED", "Declined"),
    "propose": ("DECLINED", "New time proposed"),
}
_SUBJECT = 200


def letters(agenda: Agenda, item: Item, now: datetime) -> Iterator[SendMail]:
    """For the thread as it now stands: nothing, if the organiser has since moved or cancelled."""
    thread = threads(agenda).get(item.uid or "")
    if item.method == "QUESTION":
        if item.answer != "decline" and item.advice and item.mail.author:
            subject = item.mail.subject[:_SUBJECT]
            yield SendMail(
                key=agenda.new_id(),
                to=(item.mail.author,),
                subject=subject if subject.lower().startswith("re:") else f"Re: {subject}",
                body=item.advice.draft,
                in_reply_to=item.mail.message_id,
            )
    elif item.method == "COUNTER":
        yield from _to_guests(agenda, item, thread, now)
    elif thread and (main := thread.asked_by(item.id)):
        # Each date that differs gets its own mail, since Outlook reads one event from a reply.
        for part in thread.parts:
            if part is main or (part.item == item.id and part.answer != main.answer):
                yield from _to_organizer(agenda, item, thread, part, now)


def _to_organizer(
    agenda: Agenda, item: Item, thread: Thread, part: Part, now: datetime
) -> Iterator[SendMail]:
    if part.answer is None or part.entry.cancelled:
        return
    invited = (g.address for g in part.entry.guests if g.address in agenda.settings.addresses)
    me = next(invited, agenda.settings.me)
    status, verb = _ANSWERS[part.answer]
    update = {"guests": (Guest(address=me, status=status),), "stamp": now, "timing": ()}
    entry, body = part.entry.model_copy(update=update), f"{verb}."
    method: Method = "REPLY"
    if part.answer == "propose" and part.proposal:
        method = "COUNTER"
        entry = entry.model_copy(update={"start": part.proposal.start, "end": part.proposal.end})
        body = (
            f"Could we meet on {_in_their_zone(agenda, thread.zone, part.proposal.span)} instead?"
        )
    yield SendMail(
        key=agenda.new_id(),
        to=(thread.organizer,),
        subject=f"{verb}: {entry.title[:_SUBJECT]}",
        body=body,
        itip=Itip(method=method, uid=thread.uid, organizer=thread.organizer, entries=(entry,)),
        in_reply_to=item.mail.message_id,
        author=me,
    )


def _to_guests(
    agenda: Agenda, item: Item, thread: Thread | None, now: datetime
) -> Iterator[SendMail]:
    proposed = item.proposed
    event = proposed and own_event(agenda, item.uid or "", proposed.occurrence)
    if not (proposed and event and item.guest):
        return
    me = event.organizer or agenda.settings.me
    when = _in_their_zone(agenda, None, Interval(event.start, event.end))
    method: Method
    if thread and item.answer == "accept" and (moved := thread.asked_by(item.id)):
        method, verb, body = "REQUEST", "Updated invitation", f"This meeting moves to {when}."
        entry = moved.entry.model_copy(update={"stamp": now})
    else:
        method, verb, body = "DECLINECOUNTER", "Time unchanged", f"This meeting stays on {when}."
        entry = Entry(
            title=event.title,
            guests=(Guest(address=item.guest),),
            sequence=proposed.sequence,
            stamp=now,
            occurrence=proposed.occurrence,
            all_day=event.all_day,
        )
    yield SendMail(
        key=agenda.new_id(),
        to=tuple(guest.address for guest in entry.guests),
        subject=f"{verb}: {event.title[:_SUBJECT]}",
        body=body,
        itip=Itip(method=method, uid=event.uid, organizer=me, entries=(entry,)),
        author=me,
    )


def _in_their_zone(agenda: Agenda, name: str | None, span: Interval) -> str:
    zone = ZoneInfo(name) if name else agenda.zone
    return f"{Wording(zone, agenda.settings.twelve_hour).span(span)} ({zone_name(zone)})"
