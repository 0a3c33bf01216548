"""Connects one host to the bus, the clock and the workers."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial

from ..config.refusal import Refusal
from ..config.settings import Settings
from . import wire
from .bus import Publish
from .host import Host
from .jobs import runs_in_thread
from .journal import PendingJob
from .messages.base import Failure, Message, Progress
from .outputs import Cancel, Connect
from .second_link import SecondLink
from .service import Context, Service
from .surroundings import Surroundings
from .turn import Effect, Transmit
from .wire import Packet

MAX_WAITING = 2000
_Work = Callable[[datetime], None]


class Runner:
    def __init__(
        self,
        service: Service,
        routes: Mapping[str, Sequence[str]],
        context: Context,
        settings: Callable[[], Settings],
        surroundings: Surroundings,
    ) -> None:
        self._around = surroundings
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, service.name) if surroundings.threaded else None
        emit = self._emit_from_thread if self._thread else self._take_effect
        self.host = Host(service, routes, context, settings, emit)
        self.connected = asyncio.Event()
        self._queue: asyncio.Queue[_Work] = asyncio.Queue()
        self._waiting: set[Packet] = set()
        self._alarm: datetime | None = None
        self._tick_queued = False
        self._stopped = False
        self._publish: Publish = lambda packet: None
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._second_link = SecondLink(surroundings, self._tell)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._submit(partial(self.host.start, self._around.lasting))
        self._ring()
        filters = [f"{self.host.service.name}/#"]
        async with self._around.bus.connect(filters, self._receive, self._reconnect) as publish:
            self._publish = publish
            worker = asyncio.create_task(self._work())
            self._around.activity.watch(worker)
            try:
                yield
            finally:
                tasks = [worker, *self._jobs.values(), *self._second_link.tasks]
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                for _ in range(self._queue.qsize()):
                    self._around.activity.end()
                self._stopped = True
                if self._thread:
                    # A handler under way must end before another process may take the service.
                    await asyncio.to_thread(self._thread.shutdown)

    def _submit(self, work: _Work) -> None:
        if not self._stopped:
            self._around.activity.begin()
            self._queue.put_nowait(work)

    async def _work(self) -> None:
        clock = self._around.clock
        while True:
            work = await self._queue.get()
            try:
                if self._thread:
                    call = partial(self.host.attempt, work, clock.now())
                    due = await self._loop.run_in_executor(self._thread, call)
                else:
                    due = self.host.attempt(work, clock.now())
                if due and due <= clock.now():
                    self._ring()
                elif due and (self._alarm is None or due < self._alarm):
                    self._alarm = due
                    clock.set_alarm(self._ring, due)
            finally:
                self._around.activity.end()

    def _ring(self) -> None:
        self._alarm = None
        if not self._tick_queued:
            self._tick_queued = True
            self._submit(self._tick)

    def _tick(self, now: datetime) -> None:
        self._tick_queued = False
        self.host.tick(now)

    def _reconnect(self) -> None:
        if self.connected.is_set():
            self._submit(self.host.send_afresh)
        self.connected.set()

    def _receive(self, packet: Packet) -> None:
        if self._queue.qsize() >= MAX_WAITING:
            self._turn_away(packet, Failure(error="Too many requests at once. Send them slower."))
        elif packet in self._waiting and self._turn_away(packet, Progress()):
            pass  # a copy, from a sender who wonders whether the service is there
        else:
            self._waiting.add(packet)
            self._submit(partial(self._hand_over, packet))

    def _hand_over(self, packet: Packet, now: datetime) -> None:
        try:
            self.host.receive(packet, now)
        finally:
            self._waiting.discard(packet)

    def _turn_away(self, packet: Packet, answer: Message) -> bool:
        """Answer without the host. False for a request with no id, which cannot be a copy."""
        with suppress(Refusal):
            envelope, _ = wire.decode(packet.payload)
            is_copy = envelope.id is not None
            if not envelope.sender and (is_copy or isinstance(answer, Failure)):
                self._publish(self.host.reply(envelope, answer, self._around.clock.now()))
            return is_copy
        return False

    def _emit_from_thread(self, effect: Effect) -> None:
        with suppress(RuntimeError):  # the loop has closed; the journal keeps what matters
            self._loop.call_soon_threadsafe(self._take_effect, effect)

    def _take_effect(self, effect: Effect) -> None:
        match effect:
            case Packet():
                self._publish(effect)
            case Transmit(packet):
                self._second_link.transmit(packet)
            case PendingJob():
                self._stop_job(effect.key)
                self._start_job(effect)
            case Cancel(key):
                self._stop_job(key)
            case Connect():
                self._second_link.change(effect)

    def _start_job(self, job: PendingJob) -> None:
        def report(progress: Progress) -> None:
            self._submit(partial(self.host.report, job.key, progress))

        async def run() -> None:
            result = await self._around.run_job(job, report)

            def finish(now: datetime) -> None:
                if self._jobs.get(job.key) is task:  # not cancelled or replaced meanwhile
                    del self._jobs[job.key]
                    self.host.finish_job(job.key, result, now)

            self._submit(finish)

        activity = self._around.activity if runs_in_thread(job) else self._around.job_activity
        activity.begin()
        self._jobs[job.key] = task = asyncio.create_task(run())
        task.add_done_callback(lambda task: activity.end())
        self._around.activity.watch(task)

    def _stop_job(self, key: str) -> None:
        if task := self._jobs.pop(key, None):
            task.cancel()

    def _tell(self, message: Message) -> None:
        # Whoever floods the second broker must leave room for this home's own requests.
        if self._queue.qsize() < MAX_WAITING // 2:
            self._submit(partial(self.host.tell, message))
