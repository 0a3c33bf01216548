"""One message through its handlers, and what they yield into the journal."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from . import outputs
from .journal import Asker, Journal, PendingJob
from .messages.base import Event, Message, Progress, Reply, Request
from .service import Service, random_id
from .wire import Packet, Stored, delivery_topic, encode


@dataclass(frozen=True)
class Transmit:
    """A packet for the second broker."""

    packet: Packet


# What the host and the runner do once the transaction is committed.
Effect = Packet | Transmit | PendingJob | outputs.Poll | outputs.Cancel | outputs.Connect


class Turn:
    def __init__(
        self,
        service: Service,
        routes: Mapping[str, Sequence[str]],
        journal: Journal,
        publish_now: Callable[[Packet], None],
        now: datetime,
        cause: str | None,
    ) -> None:
        self._service, self._routes, self._journal = service, routes, journal
        self._publish_now = publish_now
        self._now, self._cause = now, cause
        self._own_events: deque[Event] = deque()
        self.askers: list[Asker] = []
        self.reply: Stored = Stored.of(Reply())
        self.effects: list[Effect] = []
        self.recipients: dict[str, None] = {}

    def handle(self, state: Any, message: Message | Stored, request: Stored | None = None) -> None:
        self._dispatch(state, message, request)
        while self._own_events:
            reply = self.reply
            self._dispatch(state, self._own_events.popleft())
            self.reply = reply

    def answer(self, askers: Sequence[Asker], reply: Stored) -> None:
        for asker in askers:
            packet = self.reply_packet(asker, reply)
            self._journal.note_reply(asker.id, packet.payload)
            self.effects.append(packet)

    def reply_packet(self, asker: Asker, reply: Stored) -> Packet:
        payload = encode(reply, random_id(), asker.id, self._service.name, self._now)
        return Packet(asker.reply_topic, payload)

    def _dispatch(
        self, state: Any, message: Message | Stored, request: Stored | None = None
    ) -> None:
        name = message.type if isinstance(message, Stored) else type(message).__name__
        handlers = self._service.handlers(name, request.type if request else None)
        if handlers:
            arguments = [state, self._revive(message), self._now]
            arguments += [self._revive(request)] if request else []
        for handler in handlers:
            for output in handler(*arguments) or ():
                self._apply(state, output)

    def _revive(self, message: Message | Stored) -> Message:
        if isinstance(message, Message):
            return message
        return self._service.types[message.type].model_validate(message.fields)

    def _apply(self, state: Any, output: outputs.Output) -> None:
        journal = self._journal
        match output:
            case Reply():
                self.reply = Stored.of(output)
            case Progress():
                for asker in self.askers:
                    self._publish_now(self.reply_packet(asker, Stored.of(output)))
            case Event():
                self._announce(output)
            case Request() if output.topic not in self._service.requests:
                self._send(output)
            case Message() | Stored():
                self._dispatch(state, output)
            case outputs.Wake(key, due, message):
                journal.set_wakeup(key, due, Stored.of(message))
            case outputs.Start(key, job):
                pending = PendingJob(key, type(job).__module__, Stored.of(job))
                journal.add_job(pending)
                self.effects.append(pending)
            case outputs.Cancel(key):
                journal.drop_wakeup(key)
                journal.drop_job(key)
                self.effects.append(output)
            case outputs.Defer(key):
                self._defer(key)
            case outputs.Answer(key, reply):
                self.answer(journal.take_waiting(key), Stored.of(reply))
            case outputs.Delegate(request):
                self._send(request, resumes=self._defer(random_id()))
            case outputs.Await(request, then, patience):
                key = self._defer(random_id())
                journal.set_wakeup(key, self._now + patience, Stored.of(then))
                self._send(request, resumes=key)
            case Packet():
                self.effects.append(Transmit(output))
            case outputs.Poll() | outputs.Connect():
                self.effects.append(output)

    def _defer(self, key: str) -> str:
        while self.askers:
            self._journal.defer(key, self.askers.pop())
        return key

    def _announce(self, event: Event) -> None:
        id, payload = self._encode(event)
        for consumer in self._routes.get(type(event).__name__, ()):
            if consumer == self._service.name:
                self._own_events.append(event)
            else:
                self._enqueue(consumer, id, Packet(delivery_topic(consumer), payload))
        if event.topic:
            self.effects.append(Packet(event.topic, payload))

    def _send(self, request: Request[Any], resumes: str | None = None) -> None:
        id, payload = self._encode(request)
        self._enqueue(request.topic.split("/")[0], id, Packet(request.topic, payload), resumes)

    def _enqueue(self, recipient: str, id: str, packet: Packet, resumes: str | None = None) -> None:
        self._journal.enqueue(recipient, id, packet, resumes)
        self.recipients[recipient] = None

    def _encode(self, message: Message) -> tuple[str, bytes]:
        id = random_id()
        return id, encode(Stored.of(message), id, self._cause, self._service.name, self._now)
