"""How a colleague with no assistant deals with invitations."""

from datetime import datetime, timedelta

from ...daemon.messages.mail import Entry, Guest, Mail, Method, SendMail
from ...learners.scheduling.intervals import Interval
from ...learners.scheduling.wording import Wording
from .measures import Request
from .staff import Colleague

_COUNTERS = 0.7  # the share of clashing invitations that get another time, not a plain no
_SOONEST = timedelta(minutes=3)


class Mailbox:
    def __init__(self, person: Colleague) -> None:
        self._person = person
        self._unanswered: dict[str, int] = {}  # by UID, the oldest revision that still matters

    def receive(self, message: SendMail, now: datetime) -> datetime | None:
        """When she gets round to it, unless she overlooks it."""
        person, itip = self._person, message.itip
        assert itip
        self._unanswered[itip.uid] = max(
            itip.entries[0].sequence, self._unanswered.get(itip.uid, 0)
        )
        random = person.dice("mail", now)
        if random.random() < person.overlooks:
            return None
        return person.when_there(now + _SOONEST, int(random.expovariate(1 / person.slowness)))

    def answer(self, message: SendMail, request: Request, now: datetime) -> Mail | None:
        """She accepts if she is free. If not she declines, and mostly names her favourite time.

        That is one of the other times in the mail, if she is free at any.
        """
        person, itip = self._person, message.itip
        assert itip
        (entry,) = itip.entries
        if entry.sequence < self._unanswered[itip.uid]:
            return None
        self._unanswered[itip.uid] += 1
        person.write(itip.uid, None)
        if itip.method == "CANCEL" or not (entry.start and entry.end) or entry.start < now:
            return None
        slot, window = Interval(entry.start, entry.end), request.window
        free = person.free(slot.minutes, Interval(max(window.start, now), window.end))
        guest = Guest(address=person.address, status="ACCEPTED" if slot in free else "DECLINED")
        method: Method = "REPLY"
        if slot in free:
            person.write(itip.uid, slot)
        elif free and person.dice("counter", now).random() < _COUNTERS:
            words = Wording(request.people[0].zone)
            free = [other for other in free if words.span(other) in message.body] or free
            method, slot = "COUNTER", free[person.utilities(request.meeting, free, now).argmax()]
        entry = Entry(start=slot.start, end=slot.end, guests=(guest,), sequence=entry.sequence)
        answer = itip.model_copy(update={"method": method, "entries": (entry,)})
        return Mail(author=person.address, authentication="passed", itip=answer)
