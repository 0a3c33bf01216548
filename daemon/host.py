"""One service with its store and journal: packets and times go in, effects come out.

Each input is one transaction, which holds its id, the new state and what is to be sent.
"""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import ValidationError

from ..config.refusal import Refusal, describe_invalid
from ..config.settings import Settings
from . import wire
from .courier import Courier
from .journal import Asker, Journal
from .messages.base import Event, Failure, Message, Progress, Query
from .messages.lifecycle import JobFailed, Started
from .outputs import Cancel, Poll
from .service import Context, Service, random_id
from .store import describe_fault
from .turn import Effect, Turn
from .wire import Envelope, Fields, Packet, Stored

log = logging.getLogger(__name__)

_PAUSE_AFTER_DISK_FAULT = timedelta(seconds=10)
_PRUNE_EVERY = timedelta(days=1)


class DiskFault(Refusal):
    """Nothing can be committed for now. Whatever was being handled is tried again later."""


@dataclass(frozen=True)
class _Input:
    message: Message | Stored | None
    cause: str | None = None
    # Notes in the journal that the input is consumed, and returns those who wait on it.
    consume: Callable[[Turn], list[Asker]] = lambda turn: []
    request: Stored | None = None
    failure: str | None = None


class Host:
    def __init__(
        self,
        service: Service,
        routes: Mapping[str, Sequence[str]],
        context: Context,
        settings: Callable[[], Settings],
        emit: Callable[[Effect], None],
    ) -> None:
        self.service = service
        self._routes, self._context, self._settings, self._emit = routes, context, settings, emit
        self._store = context.store
        self._journal = Journal(self._store.db)
        with self._store.transaction():
            self._journal.create()
        self._courier = Courier(self._journal, emit)
        self._state: Any = None
        self._polls: dict[str, tuple[datetime, Poll]] = {}
        self._lasting = False
        self._started = False
        self._paused_until: datetime | None = None
        self._pruned: datetime | None = None

    @property
    def state(self) -> Any:
        if self._state is None:
            self._state = self.service.state(self._context)
        return self._state

    def start(self, lasting: bool, now: datetime) -> None:
        self._lasting = lasting
        self.send_afresh(now)
        if lasting:
            self._resume_jobs()

    def _resume_jobs(self) -> None:
        for job in self._journal.jobs():
            self._emit(job)

    def send_afresh(self, now: datetime) -> None:
        self._courier.send_afresh(now)

    def receive(self, packet: Packet, now: datetime) -> None:
        envelope = Envelope()
        try:
            envelope, fields = wire.decode(packet.payload)
            if envelope.version != wire.VERSION:
                raise Refusal(
                    f"Schema version {envelope.version} is not known; use {wire.VERSION}."
                )
            self._follow_settings(now)
            if packet.topic == wire.delivery_topic(self.service.name):
                self._take_delivery(envelope, fields, now)
            else:
                self._take_request(packet.topic, envelope, fields, now)
        except (DiskFault, sqlite3.Error) as error:
            fault = self._pause(error, now)
            if not envelope.sender:  # a service will send it again
                self._emit(self.reply(envelope, Failure(error=fault), now))
        except Refusal as refusal:
            self._emit(self.reply(envelope, Failure(error=str(refusal)), now))

    def reply(self, to: Envelope, message: Message, now: datetime) -> Packet:
        """A reply that the journal does not keep. Safe to call from any thread."""
        payload = wire.encode(Stored.of(message), random_id(), to.id, self.service.name, now)
        return Packet(to.reply_topic, payload)

    def tell(self, message: Message, now: datetime) -> None:
        """Handle something that the runner has seen."""
        self._follow_settings(now)
        self._commit(_Input(message), now)

    def report(self, key: str, progress: Progress, now: datetime) -> None:
        turn = self._turn(now, None)
        for asker in self._journal.waiting(key):
            self._emit(turn.reply_packet(asker, Stored.of(progress)))

    def finish_job(self, key: str, result: Stored | Message, now: datetime) -> None:
        def consume(turn: Turn) -> list[Asker]:
            self._journal.drop_job(key)
            return self._journal.take_waiting(key)

        failure = result.error if isinstance(result, JobFailed) else None
        self._commit(_Input(result, consume=consume, failure=failure), now)

    def tick(self, now: datetime) -> None:
        """Do what is due, but only one wake-up, so that requests get their turn in between."""
        if self._paused_until and timedelta() < self._paused_until - now <= _PAUSE_AFTER_DISK_FAULT:
            return
        self._paused_until = None
        self._follow_settings(now)
        self._courier.resend(now)
        for key, (last, poll) in list(self._polls.items()):
            if not last <= now < last + poll.every and key in self._polls:
                self._polls[key] = (now, poll)
                self._commit(_Input(poll.message), now)
        if (due := self._journal.next_due()) and due <= now:
            self._wake(*self._journal.first_wakeup(), now)

    def next_due(self) -> datetime | None:
        if self._paused_until:
            return self._paused_until
        times = [last + poll.every for last, poll in self._polls.values()]
        times += self._courier.due_times()
        return min(filter(None, (*times, self._journal.next_due())), default=None)

    def attempt(self, work: Callable[[datetime], None], now: datetime) -> datetime | None:
        """Call one of the methods above, and return when `tick` is next needed."""
        try:
            work(now)
            return self.next_due()
        except (DiskFault, sqlite3.Error) as error:
            self._pause(error, now)
            return self._paused_until

    def _pause(self, error: Exception, now: datetime) -> str:
        fault = str(error)
        if isinstance(error, sqlite3.Error):
            fault = describe_fault(error, self._store.path) or f"{self._store.path}: {error}"
        log.error("%s", fault)
        self._paused_until = now + _PAUSE_AFTER_DISK_FAULT
        return fault

    def _follow_settings(self, now: datetime) -> None:
        settings = self._settings()
        if not self._started or settings is not self._context.settings:
            self._context = replace(self._context, settings=settings)
            self._state, self._started = None, False
            self._polls.clear()
            self._commit(_Input(Started(lasting=self._lasting)), now)
            self._started = True

    def _wake(self, key: str, message: Stored, now: datetime) -> None:
        def consume(turn: Turn) -> list[Asker]:
            self._journal.drop_wakeup(key)
            return self._journal.take_waiting(key)

        self._commit(_Input(message, consume=consume), now)

    def _take_request(self, topic: str, envelope: Envelope, fields: Fields, now: datetime) -> None:
        kind = self.service.requests.get(topic)
        if kind is None:
            raise Refusal(f"Nothing answers on the topic {topic[:80]!r}.")
        try:
            request = kind.model_validate(fields)
        except ValidationError as error:
            raise Refusal(describe_invalid(error)) from None
        if isinstance(request, Query):
            asker = Asker(envelope.id or random_id(), envelope.reply_topic)
            self._commit(_Input(request, asker.id, lambda turn: [asker]), now)
        elif envelope.sender:
            self._take_once(request, envelope, None, now)
        else:
            content = json.dumps([topic, fields], sort_keys=True).encode()
            self._take_once(request, envelope, hashlib.sha256(content).hexdigest()[:16], now)

    def _take_delivery(self, envelope: Envelope, fields: Fields, now: datetime) -> None:
        if not (envelope.sender and envelope.type):
            raise Refusal("This topic is for services only.")
        message = Stored(type=envelope.type, fields=fields)
        if issubclass(self.service.types.get(message.type, Message), Event):
            self._take_once(message, envelope, None, now)
        elif message.type != Progress.__name__:
            self._take_reply(message, envelope.sender, envelope.cause, now)

    def _take_once(
        self, message: Message | Stored, envelope: Envelope, digest: str | None, now: datetime
    ) -> None:
        asker = Asker(envelope.id or random_id(), envelope.reply_topic)

        def consume(turn: Turn) -> list[Asker]:
            self._journal.note_handled(asker.id, envelope.sender, digest, now)
            if not (self._pruned and abs(now - self._pruned) < _PRUNE_EVERY):
                self._journal.prune(now)
                self._pruned = now
            return [asker]

        earlier = self._journal.handled(asker.id)
        if earlier is None:
            self._commit(_Input(message, asker.id, consume), now)
        elif earlier.digest != digest:
            raise Refusal("This id was already used for a different command.")
        elif earlier.reply:
            self._emit(Packet(asker.reply_topic, earlier.reply))
        else:
            self._emit(self.reply(envelope, Progress(), now))
            if not (self._lasting or envelope.sender):  # the daemon died while the asker waited
                self._resume_jobs()

    def _take_reply(self, reply: Stored, sender: str, cause: str | None, now: datetime) -> None:
        outgoing = self._courier.answered_by(sender, cause)
        if outgoing is None:
            return

        def consume(turn: Turn) -> list[Asker]:
            self._journal.dequeue(outgoing)
            if outgoing.resumes and not self._journal.hasten(outgoing.resumes):
                turn.answer(self._journal.take_waiting(outgoing.resumes), reply)
            return []

        request = None
        if reply.type in self.service.types:
            sent, fields = wire.decode(outgoing.packet.payload)
            request = Stored(type=sent.type or "", fields=fields)
        if reply.type == Failure.__name__:
            log.info("%s refused %s: %s", sender, outgoing.packet.topic, reply.fields.get("error"))
        self._commit(_Input(reply if request else None, cause, consume, request), now)
        self._courier.send_next(sender, now)

    def _commit(self, input: _Input, now: datetime) -> None:
        """Handle the input. If a handler fails, roll back and consume it without them."""
        changes = self._store.db.total_changes
        try:
            if self._state is None:
                # Apart from the handler, so that a refusal does not roll back new SQL tables.
                with self._store.transaction():
                    _ = self.state
            with self._store.transaction():
                turn = self._begin(input, now)
                changes = self._store.db.total_changes
                if input.message:
                    turn.handle(self.state, input.message, input.request)
                turn.answer(turn.askers, turn.reply)
        except Exception as error:
            if not isinstance(error, Refusal) or changes != self._store.db.total_changes:
                self._state = None
                self._store.forget_cache()
            turn = self._fail(input, error, now)
        for effect in turn.effects:
            self._take_effect(effect, now)
        self._courier.send(turn.recipients, now)

    def _fail(self, input: _Input, error: Exception, now: datetime) -> Turn:
        if isinstance(error, sqlite3.Error) and (fault := describe_fault(error, self._store.path)):
            raise DiskFault(fault) from error
        with self._store.transaction():
            turn = self._begin(input, now)
            cause = str(error)
            if not (isinstance(error, Refusal) and turn.askers) and input.message:
                message = input.message
                if isinstance(message, Message):
                    message = Stored(type=type(message).__name__, fields=_readable(message))
                log.error("%s failed on %s", self.service.name, message.type, exc_info=error)
                cause = f"{type(error).__name__}: {(cause.splitlines() or [''])[0][:200]}"
                self._journal.park(message, cause, now)
                cause = f"The {self.service.name} service failed and changed nothing ({cause})."
            turn.answer(turn.askers, Stored.of(Failure(error=cause)))
        return turn

    def _begin(self, input: _Input, now: datetime) -> Turn:
        turn = self._turn(now, input.cause)
        turn.askers = input.consume(turn)
        if input.failure:
            turn.reply = Stored.of(Failure(error=input.failure))
        return turn

    def _turn(self, now: datetime, cause: str | None) -> Turn:
        return Turn(self.service, self._routes, self._journal, self._emit, now, cause)

    def _take_effect(self, effect: Effect, now: datetime) -> None:
        if isinstance(effect, Poll):
            if self._lasting:
                self._polls[effect.key] = (now, effect)
            return
        if isinstance(effect, Cancel):
            self._polls.pop(effect.key, None)
        self._emit(effect)


def _readable(message: Message) -> Fields:
    """Raw bytes from another broker may not be text."""
    return {name: ascii(value)[:2000] for name, value in message}
