"""The bus, and its in-memory transport."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Protocol

from .wire import Packet

Publish = Callable[[Packet], None]


class Bus(Protocol):
    def connect(
        self,
        filters: Sequence[str],
        receive: Callable[[Packet], None],
        connected: Callable[[], None] = ...,
    ) -> AbstractAsyncContextManager[Publish]:
        """Stay connected, and yield the means to publish.

        A filter is a topic, or a topic's first levels followed by `#`. `connected` is called
        each time the subscriptions are in place. Neither callback may block. Any packet can be
        lost, which is why services keep a journal.
        """


class MemoryBus:
    def __init__(self) -> None:
        self._receivers: dict[str, list[Callable[[Packet], None]]] = {}

    @asynccontextmanager
    async def connect(
        self,
        filters: Sequence[str],
        receive: Callable[[Packet], None],
        connected: Callable[[], None] = lambda: None,
    ) -> AsyncIterator[Publish]:
        for topic in filters:
            self._receivers.setdefault(topic, []).append(receive)
        try:
            connected()
            yield self.publish
        finally:
            for topic in filters:
                self._receivers[topic].remove(receive)

    def publish(self, packet: Packet) -> None:
        levels = packet.topic.split("/")
        wildcards = ("/".join([*levels[:depth], "#"]) for depth in range(len(levels) + 1))
        for topic in (packet.topic, *wildcards):
            for receive in self._receivers.get(topic, ()):
                receive(packet)
