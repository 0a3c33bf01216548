"""Paired assistants on one virtual clock."""

from datetime import UTC, date, datetime

from paribus.config.peers import PeerSettings
from paribus.config.settings import Settings
from paribus.daemon.connectors.peers.service import SERVICE as PEERS
from paribus.daemon.messages.agenda import Book
from paribus.daemon.messages.grants import AddGrant
from paribus.daemon.messages.negotiation import (
    AnswerMeeting,
    ArrangeMeeting,
    ListMeetings,
    NegotiationEnded,
)
from paribus.daemon.messages.notices import Noticed
from paribus.daemon.messages.peers import GetPairingCode, Pair
from paribus.simulator.office.connectors import calendar_service, mail_service, switched_off
from paribus.skills.assembly import skills

TUESDAY = {"from_day": date(2027, 3, 9), "to_day": date(2027, 3, 10)}


def tuesday(hour, minute=0):
    return datetime(2027, 3, 9, hour, minute, tzinfo=UTC)


class Assistant:
    """Works from 09:00 to 18:00 UTC. `calendar` is what its connector was told to write."""

    def __init__(self, world, name, grants=False, planner=False, **peers):
        self.address, self.calendar, self.mails = f"{name}@example.org", {}, []
        peers = PeerSettings(host="localhost", **peers)
        settings = Settings(me=self.address, timezone="UTC", peers=peers)
        wanted = {"agenda", "negotiation"} | ({"planner"} if planner else set())
        services = [skill for skill in skills() if skill.name in wanted]
        services += [PEERS, calendar_service(self._write), mail_service(self.mails.append)]
        services += [switched_off(name) for name in {"planner", "pagoda"} - wanted]
        self.computer = world.add(settings, services)
        self.ask = self.computer.ask
        self.notices = self.computer.follow(Noticed)
        self.ended = self.computer.follow(NegotiationEnded)
        if grants:
            self.ask(AddGrant(action="agree", whom="example.org"))

    def _write(self, uid, slot):
        self.calendar.pop(uid, None)
        if slot:
            assert not any(map(slot.overlaps, self.calendar.values())), "a double booking"
            self.calendar[uid] = slot

    def arrange(self, *guests, minutes=60, title="Budget", **when):
        people = [getattr(guest, "address", guest) for guest in guests]
        command = ArrangeMeeting(minutes=minutes, title=title, people=people, **(when or TUESDAY))
        return self.ask(command).uid

    def book(self, start, minutes=60, title="Dentist", **fields):
        fields.setdefault("chosen", False)
        return self.ask(Book(start=start, minutes=minutes, title=title, **fields)).uid

    def answer(self, accept=True, **fields):
        return self.ask(AnswerMeeting(accept=accept, **fields)).text

    def start_of(self, uid):
        return self.calendar[uid].start if uid in self.calendar else None

    @property
    def meetings(self):
        return self.ask(ListMeetings()).meetings

    @property
    def holds(self):
        return self.computer.state("agenda").holds.values()

    @property
    def told(self):
        return "\n".join(notice.text for notice in self.notices)


def pair(*assistants):
    codes = [assistant.ask(GetPairingCode()).code for assistant in assistants]
    for assistant, own in zip(assistants, codes, strict=True):
        for code in codes:
            if code != own:
                assistant.ask(Pair(code=code))
    return assistants
