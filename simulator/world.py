"""Real services on in-memory buses and a virtual clock."""

import asyncio
import itertools
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self, cast

from pydantic_core import to_json

from ..config.home import Home
from ..config.refusal import Refusal
from ..config.settings import Settings
from ..daemon import wire
from ..daemon.bus import MemoryBus
from ..daemon.clock import VirtualClock
from ..daemon.inspection import Parked, parked_in
from ..daemon.jobs import run_here
from ..daemon.messages.base import Event, Failure, Progress, Reply, Request
from ..daemon.node import running_services
from ..daemon.runner import Runner
from ..daemon.service import Service
from ..daemon.store import Store
from ..daemon.surroundings import Activity, Surroundings
from ..daemon.wire import Packet


class World:
    """Any number of computers. `shared_bus` stands for every broker outside them."""

    def __init__(self, start: datetime, shared_bus: MemoryBus | None = None) -> None:
        self.clock = VirtualClock(start)
        self.shared_bus = shared_bus or MemoryBus()
        self._loop = asyncio.new_event_loop()
        self._activity, self._job_activity = Activity(), Activity()
        self._folder = tempfile.TemporaryDirectory(prefix="paribus-")
        self.computers: list[Computer] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for computer in self.computers:
            computer.close()
        self._loop.close()
        self._folder.cleanup()

    @property
    def now(self) -> datetime:
        return self.clock.now()

    def add(
        self, settings: Settings, services: Sequence[Service], home: Home | None = None
    ) -> Computer:
        """Start a computer. Its stores are in memory; `home` is for its connectors' files."""
        number = len(self.computers)
        home = home or Home(Path(self._folder.name, str(number)))
        home.path.mkdir(parents=True, exist_ok=True)
        computer = Computer(self, settings, services, home, number)
        self.computers.append(computer)
        computer.start()
        return computer

    def surroundings(self, bus: MemoryBus) -> Surroundings:
        return Surroundings(
            bus,
            self.clock,
            run_here,
            lambda endpoint, will: self.shared_bus,
            activity=self._activity,
            job_activity=self._job_activity,
        )

    def run[ResultT](self, work: Awaitable[ResultT]) -> ResultT:
        return self._loop.run_until_complete(work)

    def settle(self) -> None:
        """Let the services do all that they can without time passing."""
        self.run(self.surroundings(self.shared_bus).settled())

    def advance(self, to: datetime | timedelta) -> None:
        """Let time pass, with every wake-up at its moment."""
        until = self.now + to if isinstance(to, timedelta) else to
        around = self.surroundings(self.shared_bus)

        async def pass_time() -> None:
            await around.settled()
            while self.clock.step(until):
                await around.settled()

        self.run(pass_time())


class Computer:
    """One person's services. Assigning to `settings` is like editing the file."""

    def __init__(
        self, world: World, settings: Settings, services: Sequence[Service], home: Home, number: int
    ) -> None:
        self.world, self.settings, self.services, self.home = world, settings, services, home
        self.bus = MemoryBus()
        self._stores = {service.name: Store() for service in services}
        self._ids = (f"{number:04x}{count:012x}" for count in itertools.count())
        self._runners: dict[str, Runner] = {}
        self._running = AsyncExitStack()
        self._listening = AsyncExitStack()
        self._replies: dict[str | None, tuple[str | None, wire.Fields]] = {}
        self.listen("reply/#", self._take_reply)

    def start(self, only: Sequence[str] | None = None) -> None:
        services = running_services(
            self.services,
            self.home,
            lambda: self.settings,
            self.world.surroundings(self.bus),
            only=only,
            open_store=self._stores.__getitem__,
            new_id=lambda: next(self._ids),
        )
        self._runners = self.world.run(self._running.enter_async_context(services))
        self.world.settle()

    def stop(self) -> None:
        """Only what is in the stores is left."""
        self.world.run(self._running.aclose())
        for store in self._stores.values():
            store.forget_cache()

    def restart(self, only: Sequence[str] | None = None) -> None:
        self.stop()
        self.start(only)

    def close(self) -> None:
        self.stop()
        self.world.run(self._listening.aclose())
        for store in self._stores.values():
            store.close()

    def ask[ReplyT: Reply](self, request: Request[ReplyT], id: str | None = None) -> ReplyT:
        """Send a request as any client would. A failure is raised as a `Refusal`."""
        id = id or next(self._ids)
        payload = to_json({"id": id, **request.model_dump(mode="json")})
        self.bus.publish(Packet(request.topic, payload))
        self.world.settle()
        if id not in self._replies:
            raise Refusal(f"No answer to {request.topic} yet.")
        kind, fields = self._replies.pop(id)
        if kind == Failure.__name__:
            raise Refusal(fields["error"])
        return cast(ReplyT, request.reply_type().model_validate(fields))

    def follow[EventT: Event](self, kind: type[EventT]) -> list[EventT]:
        """A list that gains each event of this kind from now on."""
        assert kind.topic, "only services see an event without a topic"
        events: list[EventT] = []
        self.listen(
            kind.topic, lambda packet: events.append(kind(**wire.decode(packet.payload)[1]))
        )
        return events

    def state(self, service: str) -> Any:
        """A service's state, for measuring and testing."""
        return self._runners[service].host.state

    def store(self, service: str) -> Store:
        return self._stores[service]

    def parked(self) -> list[Parked]:
        return [item for store in self._stores.values() for item in parked_in(store.db)]

    def listen(self, topic: str, receive: Callable[[Packet], None]) -> None:
        self.world.run(self._listening.enter_async_context(self.bus.connect([topic], receive)))

    def _take_reply(self, packet: Packet) -> None:
        envelope, fields = wire.decode(packet.payload)
        if envelope.type != Progress.__name__:
            self._replies[envelope.cause] = (envelope.type, fields)
