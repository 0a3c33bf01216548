"""Running the services for the length of one request, when no daemon does."""

import asyncio
from collections.abc import Callable, Sequence

from ..config.home import Home
from ..config.settings import load_settings
from .bus import MemoryBus
from .clock import WallClock
from .jobs import run_apart
from .logs import logging_to
from .node import running_services
from .service import Service
from .surroundings import Surroundings
from .wire import Packet


def serve_one(
    services: Sequence[Service],
    home: Home,
    topic: str,
    payload: bytes,
    take: Callable[[str, bytes], bool],
) -> None:
    """`take` gets each reply and event, and returns True once it has its answer."""
    settings = load_settings(home)

    async def serve() -> None:
        answered = False

        def receive(packet: Packet) -> None:
            nonlocal answered
            answered |= take(packet.topic, packet.payload)

        around = Surroundings(MemoryBus(), WallClock(), run_apart, lasting=False)
        async with (
            around.bus.connect(["reply/#", "event/#"], receive) as publish,
            running_services(services, home, lambda: settings, around),
        ):
            # What fell due since the last run comes first, such as reading the calendars.
            await around.activity.settled()
            publish(Packet(topic, payload))
            await around.activity.settled()
            # Jobs that nobody waits for stay in the journal, for the daemon.
            while not answered and around.job_activity.busy:
                await around.job_activity.settled()
                await around.activity.settled()

    with logging_to(home):
        asyncio.run(serve())
