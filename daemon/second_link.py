"""A service's connection to a broker outside the home, as its `Connect` asks."""

import asyncio
from collections.abc import Callable

from .bus import Bus, Publish
from .messages.base import Message
from .messages.lifecycle import Connected, Received
from .outputs import Connect
from .surroundings import Surroundings
from .wire import Packet


class SecondLink:
    def __init__(self, surroundings: Surroundings, tell: Callable[[Message], None]) -> None:
        self._around, self._tell = surroundings, tell
        self._wanted = Connect(None)
        self._publish: Publish | None = None
        self.tasks: set[asyncio.Task[None]] = set()

    def change(self, wanted: Connect) -> None:
        if wanted == self._wanted:
            return
        self._wanted, self._publish = wanted, None
        for task in self.tasks:
            task.cancel()
        if wanted.endpoint and self._around.second_bus:
            bus = self._around.second_bus(wanted.endpoint, wanted.will)
            task = asyncio.create_task(self._keep(bus, wanted.filters))
            self.tasks.add(task)
            task.add_done_callback(self.tasks.discard)
            # A simulation is not quiet until the task has had its first turn, and connected.
            self._around.activity.begin()
            asyncio.get_running_loop().call_soon(self._around.activity.end)

    def transmit(self, packet: Packet) -> None:
        if self._publish:
            self._publish(packet)

    async def _keep(self, bus: Bus, filters: tuple[str, ...]) -> None:
        async with bus.connect(
            filters,
            lambda packet: self._tell(Received(on=packet.topic, payload=packet.payload)),
            lambda: self._tell(Connected()),
        ) as self._publish:
            await asyncio.Future()
