"""The daemon's clock: APScheduler rings its alarms, also after sleep and clock changes."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from .clock import WallClock

_CHECK_SECONDS = 5.0


class AlarmClock(WallClock):
    def __init__(self) -> None:
        super().__init__()
        # By default a job that fell due during sleep is dropped.
        defaults = {"misfire_grace_time": None, "coalesce": True, "max_instances": 100}
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)
        self._names: dict[Callable[[], None], str] = {}

    def set_alarm(self, ring: Callable[[], None], due: datetime) -> None:
        self._scheduler.add_job(
            _on_loop,
            "date",
            args=[ring],
            run_date=due - self.offset,
            id=self._names.setdefault(ring, str(len(self._names))),
            replace_existing=True,
        )

    async def run(self) -> None:
        self._scheduler.start()
        try:
            while True:
                before = self.now()
                await asyncio.sleep(_CHECK_SECONDS)
                # The scheduler's own timer notices neither sleep nor a change of the clock.
                self._scheduler.wakeup()
                if self.now() < before:
                    for ring in list(self._names):
                        ring()
        finally:
            self._scheduler.shutdown(wait=False)


async def _on_loop(ring: Callable[[], None]) -> None:
    """APScheduler would call a plain function in a thread."""
    ring()
