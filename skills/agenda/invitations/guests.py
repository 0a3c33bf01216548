"""Taking in a guest's REPLY or COUNTER to an event that the user organises."""

from datetime import datetime, timedelta

from ....daemon.messages.base import Instant, Record
from ....daemon.messages.mail import Entry, GuestAnswered, Itip, Mail
from ....daemon.store import Table
from ....learners.scheduling.intervals import Interval
from ..bookings import BookingRecord
from ..log import record
from ..numbering import next_number
from ..state import Agenda
from .changes import NOTHING_NEW, Taken, Taking
from .naming import name_of
from .records import Item, items
from .senders import answering_guest
from .subjects import own_event, revision_of
from .timetable import refuse_excess

_DEEDS = {
    "ACCEPTED": "accepted",
    "TENTATIVE": "may come to",
    "DECLINED": "declined",
    "DELEGATED": "sends someone else to",
    "NEEDS-ACTION": "has not decided on",
}
_KEPT = timedelta(days=366)


class Heard(Record):
    """A guest's newest answer."""

    sequence: int
    stamp: Instant
    said: str
    expires: Instant


def heard(agenda: Agenda) -> Table[Heard]:
    return agenda.store.table("guest_answers", Heard)


def take_answers(agenda: Agenda, mail: Mail, itip: Itip, now: datetime) -> Taking:
    refuse_excess([Interval(e.start, e.end) for e in itip.entries if e.start and e.end])
    results = []
    for entry in itip.entries:
        results.append((yield from _take(agenda, mail, itip, entry, now)))
    news = [taken for taken in results if taken.news] or results
    text = "\n".join(dict.fromkeys(taken.text for taken in news if taken.text))
    return Taken(text, tuple(item for taken in news for item in taken.items), news[0].news)


def _take(agenda: Agenda, mail: Mail, itip: Itip, entry: Entry, now: datetime) -> Taking:
    event, guest = own_event(agenda, itip.uid, entry.occurrence), answering_guest(mail, entry)
    if event is None:
        return Taken("That answers no event of yours that I know; nothing to do.", news=False)
    name = name_of(agenda, Entry(title=event.title, start=event.start, end=event.end))
    if guest is None or guest.address not in event.attendees:
        text = f"Not applied: {mail.author} answered for {name}, but is not that guest."
        record(agenda, "Paribus", text, now)
        return Taken(text)
    key = f"{itip.method} {guest.address} {entry.occurrence} {itip.uid}"
    last, said = heard(agenda).get(key), f"{guest.status} {entry.start} {entry.end}"
    stamp = entry.stamp or mail.written or now
    if entry.sequence < revision_of(agenda, event) or (
        last and (entry.sequence, stamp, said) <= (last.sequence, last.stamp, last.said)
    ):
        return NOTHING_NEW
    newest = Heard(sequence=entry.sequence, stamp=stamp, said=said, expires=now + _KEPT)
    heard(agenda).put(key, newest)
    yield GuestAnswered(
        uid=itip.uid,
        method="REPLY" if itip.method == "REPLY" else "COUNTER",
        guest=guest.address,
        status=guest.status,
        sequence=entry.sequence,
        occurrence=entry.occurrence,
        start=entry.start if itip.method == "COUNTER" else None,
        end=entry.end if itip.method == "COUNTER" else None,
        authenticated=mail.authentication == "passed" and mail.author == guest.address,
    )
    deed = _DEEDS[guest.status] if itip.method == "REPLY" else "proposed another time for"
    record(agenda, guest.address, f"{deed} {name}.", now)
    text = f"{guest.address} {deed} {name}."
    booking = agenda.store.table("bookings", BookingRecord).get(itip.uid)
    if booking and booking.shared:
        return Taken(text, news=False)  # The negotiation answers, and tells the user.
    if itip.method == "REPLY" or not entry.end:
        return Taken(text)
    for old in items(agenda).values():
        same = old.proposed and old.proposed.occurrence == entry.occurrence
        if same and (old.uid, old.guest) == (itip.uid, guest.address):
            items(agenda).put(old.id, old.model_copy(update={"dismissed": True}))
    item = Item(
        id=next_number(agenda.store, "inbox"),
        method="COUNTER",
        mail=mail.model_copy(update={"itip": None}),
        expires=entry.end,
        uid=itip.uid,
        guest=guest.address,
        proposed=entry,
    )
    items(agenda).put(item.id, item)
    return Taken(items=(item.id,))
