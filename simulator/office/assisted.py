"""The same office, with the real services doing the scheduling."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from ...config.learning import LearningSettings
from ...config.peers import PeerSettings
from ...config.refusal import Refusal
from ...config.settings import Settings
from ...daemon import wire
from ...daemon.connectors.calendars.series import single_event
from ...daemon.connectors.peers.service import SERVICE as PEERS
from ...daemon.messages import mail, negotiation, tasks
from ...daemon.messages.agenda import Book
from ...daemon.messages.grants import AddGrant
from ...daemon.messages.negotiation import AnswerMeeting
from ...daemon.messages.peers import GetPairingCode, Pair
from ...daemon.messages.preferences import (
    AnswerPreferenceQuestion,
    PreferenceQuestion,
    PreferenceQuestionPosed,
)
from ...daemon.messages.reachability import QuestionAsked, ReportActivity
from ...daemon.service import Service, handlers_in
from ...learners.scheduling.attributes import Meeting
from ...learners.scheduling.intervals import Interval, lasting, weekly_spans
from ...skills import planner
from ...skills.assembly import skills
from ..world import Computer, World
from . import connectors
from .mailbox import Mailbox
from .measures import Request
from .routine import Office, Setup
from .staff import DOMAIN, HALF_HOUR, HOURS, START, WEEK, Colleague

_PROMPTLY = timedelta(minutes=3)
_RIVALS = 20  # the other times that she is seen to pass over
_TASK_CHANCE = 0.5  # a person, a week


def _skills(without: tuple[str, ...]) -> list[Service]:
    chosen = []
    for skill in skills():
        if skill.name in without:
            skill = connectors.switched_off(skill.name)
        elif skill.name == "planner" and "action-learning" in without:
            everything = handlers_in(planner.__name__)
            kept = [handler for handler in everything if ".learning" not in handler.__module__]
            skill = Service(skill.name, skill.state, kept)
        chosen.append(skill)
    return chosen


class AssistedOffice(Office):
    def __init__(self, setup: Setup, world: World) -> None:
        super().__init__(setup)
        self.world = world
        self.counts: Counter[str] = Counter()
        self._learns = "preferences" not in setup.without
        self._by_address = {person.address: person for person in self.staff}
        self._by_uid: dict[str, Request] = {}
        self._paired: set[frozenset[str]] = set()
        self._mailboxes = {p.address: Mailbox(p) for p in self.staff if not p.has_paribus}
        self._posed: dict[str, PreferenceQuestion] = {}
        self.computers = {p.address: self._install(p) for p in self.staff if p.has_paribus}

    def pass_time(self, until: datetime) -> datetime:
        """Stop at each alarm, because what the services do then may need a person."""
        self.world.clock.step(until)
        self.world.settle()
        self.now = self.world.now
        return self.now

    def _install(self, person: Colleague) -> Computer:
        peers = PeerSettings(host="localhost")
        learning = LearningSettings() if self._learns else LearningSettings(questions_per_day=0)
        settings = Settings(
            me=person.address, timezone=person.zone.key, peers=peers, learning=learning
        )
        services = [*_skills(self.setup.without), PEERS]
        services += [connectors.calendar_service(person.write), connectors.mail_service(self._post)]
        computer = self.world.add(settings, services)
        events = [
            single_event(uid, *slot, title)
            for uid, title in self.past[person.address]
            if (slot := person.calendar[uid]).start >= START or self._learns
        ]
        computer.ask(connectors.first_read(events, START))
        computer.ask(connectors.LEARN_FROM_READ)
        if person.grants:
            computer.ask(AddGrant(action="agree", whom=DOMAIN))
        computer.listen(str(QuestionAsked.topic), partial(self._asked, person))
        computer.listen(
            str(negotiation.NegotiationEnded.topic),
            lambda packet: self._ended(wire.decode(packet.payload)[1]),
        )
        computer.listen(str(PreferenceQuestionPosed.topic), partial(self._note_posed, person))
        self._plan_days(person)
        return computer

    def _plan_days(self, person: Colleague) -> None:
        random, whole = person.dice("days"), Interval(START, START + (self.setup.weeks + 1) * WEEK)
        for start, end in weekly_spans(HOURS, whole, person.zone):
            for half in range((end - start) // HALF_HOUR):
                if random.random() < person.chats:
                    self.at(start + half * HALF_HOUR + _PROMPTLY, partial(self._open_chat, person))
        for week in range(self.setup.weeks - 1):
            if random.random() < _TASK_CHANCE:
                moment = person.working_moment((START + week * WEEK).date(), random)
                due = moment + timedelta(days=random.randint(5, 12))
                self.at(moment, partial(self._add_task, person, random.randint(4, 14), due))

    def book_own(self, person: Colleague, meeting: Meeting, slots: list[Interval]) -> None:
        if not person.has_paribus:
            super().book_own(person, meeting, slots)
            return
        random = person.dice("rivals", self.now)
        while slots:
            slot = person.choose(meeting, slots, self.now)
            slots.remove(slot)
            over = tuple(rival.start for rival in random.sample(slots, min(_RIVALS, len(slots))))
            with suppress(Refusal):  # the time is held, or a task needs it
                self.computers[person.address].ask(
                    Book(
                        start=slot.start,
                        minutes=int(meeting.minutes),
                        title=meeting.title,
                        over=over,
                        chosen=self._learns,
                    )
                )
                return

    def arrange(self, request: Request) -> None:
        organiser, *guests = request.people
        for guest in guests:
            self._pair(organiser, guest)
        monday = request.window.start.date()
        command = negotiation.ArrangeMeeting(
            minutes=int(request.meeting.minutes),
            title=request.meeting.title,
            people=tuple(request.meeting.people),
            from_day=monday,
            to_day=monday + timedelta(days=5),
        )
        request.uid = self.computers[organiser.address].ask(command).uid or ""
        self._by_uid[request.uid] = request
        self.at(self.now + _PROMPTLY, partial(self._answer, organiser))  # she is still in the chat

    def _pair(self, one: Colleague, other: Colleague) -> None:
        pair = frozenset((one.address, other.address))
        if other.has_paribus and pair not in self._paired:
            self._paired.add(pair)
            computers = [self.computers[person.address] for person in (one, other)]
            for giver, taker in (computers, computers[::-1]):
                taker.ask(Pair(code=giver.ask(GetPairingCode()).code))

    def _ended(self, fields: dict[str, Any]) -> None:
        event, now = negotiation.NegotiationEnded(**fields), self.world.now

        def note() -> None:
            request = self._by_uid[event.uid]
            request.ended, request.rounds, request.reminders = now, event.rounds, event.reminders

        self.at(now, note)

    def _asked(self, person: Colleague, packet: wire.Packet) -> None:
        """A question that does not find her waits until she next opens the chat."""
        now = self.world.now
        key = wire.decode(packet.payload)[1]["key"]
        if is_about_meeting := key.startswith("meeting"):
            self.at(now, partial(self._count_question, person, key))
        self.counts["questions" if is_about_meeting else "preference questions"] += 1
        if person.is_there(now) and person.dice("notices", now).random() < person.attentive:
            self.at(now + _PROMPTLY, partial(self._answer, person))
        else:
            self.counts["questions missed"] += is_about_meeting

    def _note_posed(self, person: Colleague, packet: wire.Packet) -> None:
        event = PreferenceQuestionPosed(**wire.decode(packet.payload)[1])
        self._posed[person.address] = event.question

    def _state_preference(self, person: Colleague, question: PreferenceQuestion) -> None:
        slots = [Interval(option.start, option.end) for option in question.options]
        meeting = Meeting(slots[0].minutes, question.title)
        busy = person.busy(Interval(min(slots).start, max(slots).end))
        choice = person.person.answer(meeting, slots, busy, self.now)
        if choice is not None:
            answer = "abcd"[choice] if isinstance(choice, int) else "dont-care"
            command = AnswerPreferenceQuestion.model_validate(
                {"answer": answer, "key": question.key}
            )
            with suppress(Refusal):  # it has lapsed
                self.computers[person.address].ask(command)

    def _count_question(self, person: Colleague, key: str) -> None:
        for meeting in self.computers[person.address].ask(negotiation.ListMeetings()).meetings:
            self._by_uid[meeting.uid].questions += key == f"meeting {meeting.number}"

    def _open_chat(self, person: Colleague) -> None:
        if person.is_there(self.now):
            self.computers[person.address].ask(ReportActivity())
            self._answer(person)

    def _answer(self, person: Colleague) -> None:
        """She confirms whatever waits, but takes no time outside the dates that she asked for."""
        computer = self.computers[person.address]
        if question := self._posed.pop(person.address, None):
            self._state_preference(person, question)
        for meeting in computer.ask(negotiation.ListMeetings()).meetings:
            if not meeting.needs_answer or (meeting.options and not meeting.proposal):
                continue
            kind = self._by_uid[meeting.uid].meeting
            slots = [lasting(start, kind.minutes) for start in meeting.options]
            option = slots.index(person.choose(kind, slots, self.now)) + 1 if slots else None
            for accept in (True, False):
                with suppress(Refusal):  # that time has since been taken
                    computer.ask(AnswerMeeting(which=meeting.number, accept=accept, option=option))
                    break

    def _post(self, message: mail.SendMail) -> None:
        for address in message.to:
            person, now = self._by_address[address], self.world.now
            if due := self._mailboxes[address].receive(message, now):
                self.at(due, partial(self._reply, person, message))

    def _reply(self, person: Colleague, message: mail.SendMail) -> None:
        assert message.itip
        request = self._by_uid[message.itip.uid]
        if answer := self._mailboxes[person.address].answer(message, request, self.now):
            self.computers[request.people[0].address].ask(mail.ReceiveMail(mails=(answer,)))

    def _add_task(self, person: Colleague, hours: int, due: datetime) -> None:
        command = tasks.AddTask(title="Report", hours=hours, due=due.isoformat())
        task = self.computers[person.address].ask(command).task
        assert task
        self.counts["tasks"] += 1
        self.at(due, partial(self._hand_in, person, task.number))

    def _hand_in(self, person: Colleague, number: int) -> None:
        computer = self.computers[person.address]
        (task,) = (one for one in computer.ask(tasks.ListTasks()).tasks if one.number == number)
        self.counts["missed deadlines"] += task.hours_left > 0
        computer.ask(tasks.FinishTask(which=str(number)))
