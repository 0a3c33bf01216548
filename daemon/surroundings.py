"""What services run in: the transport, the clock, and a count of the work in hand."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from ..config.endpoint import Endpoint
from .bus import Bus
from .clock import Clock
from .jobs import RunJob
from .wire import Packet


class Activity:
    """Counts the work in hand, so that a command or a simulation can wait until all is quiet."""

    def __init__(self) -> None:
        self._count = 0
        self._error: BaseException | None = None
        self._quiet = asyncio.Event()

    @property
    def busy(self) -> bool:
        return self._count > 0

    def begin(self) -> None:
        self._count += 1

    def end(self) -> None:
        self._count -= 1
        if not self._count:
            self._quiet.set()

    def watch(self, task: asyncio.Task[None]) -> None:
        """Pass the task's crash on to whoever waits."""

        def ended(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and task.exception():
                self._error = task.exception()
                self._quiet.set()

        task.add_done_callback(ended)

    async def settled(self) -> None:
        while self._count and not self._error:
            self._quiet.clear()
            await self._quiet.wait()
        if self._error:
            raise self._error

    async def crashed(self) -> None:
        """Raises the first crash, and never returns."""
        while True:
            await self.settled()
            self._quiet.clear()
            await self._quiet.wait()


@dataclass(frozen=True)
class Surroundings:
    """All that differs between the daemon, a single command and a simulation."""

    bus: Bus
    clock: Clock
    run_job: RunJob
    second_bus: Callable[[Endpoint, Packet | None], Bus] | None = None
    lasting: bool = True
    # A thread for each service keeps slow handlers off the event loop.
    threaded: bool = False
    activity: Activity = field(default_factory=Activity)
    job_activity: Activity = field(default_factory=Activity)

    async def settled(self) -> None:
        """Wait until no message is being handled and no job runs."""
        await self.activity.settled()
        while self.job_activity.busy:
            await self.job_activity.settled()
            await self.activity.settled()
