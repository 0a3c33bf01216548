"""The clocks. Services never read one: the runner passes them the time."""

import heapq
import itertools
import os
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Protocol

from ..config.refusal import Refusal


class Clock(Protocol):
    def now(self) -> datetime: ...

    def set_alarm(self, ring: Callable[[], None], due: datetime) -> None:
        """Call `ring` on the event loop at `due`, in place of its earlier alarm."""


@cache
def _offset(start: str | None) -> timedelta:
    if not start:
        return timedelta()
    try:
        return datetime.fromisoformat(start).astimezone(UTC) - datetime.now(UTC)
    except ValueError, OverflowError:
        raise Refusal(f"PARIBUS_NOW must be like 2027-03-01T09:00:00Z, not {start!r}") from None


class WallClock:
    """The real time, or time that runs on from PARIBUS_NOW. One command needs no alarms."""

    def __init__(self) -> None:
        self.offset = _offset(os.environ.get("PARIBUS_NOW"))

    def now(self) -> datetime:
        return datetime.now(UTC) + self.offset

    def set_alarm(self, ring: Callable[[], None], due: datetime) -> None:
        pass


class VirtualClock:
    """Time that stands still until it is moved."""

    def __init__(self, start: datetime) -> None:
        self._now = start.astimezone(UTC)
        self._alarms: list[tuple[datetime, int, Callable[[], None]]] = []
        self._latest: dict[Callable[[], None], int] = {}
        self._numbers = itertools.count()

    def now(self) -> datetime:
        return self._now

    def set_alarm(self, ring: Callable[[], None], due: datetime) -> None:
        self._latest[ring] = number = next(self._numbers)
        heapq.heappush(self._alarms, (due, number, ring))

    def step(self, until: datetime) -> bool:
        """Move to the next alarm and ring it. With none before `until`, move there: False."""
        while self._alarms and self._alarms[0][0] <= until:
            due, number, ring = heapq.heappop(self._alarms)
            if self._latest.get(ring) == number:
                self._now = max(self._now, due)
                ring()
                return True
        self.jump(until)
        return False

    def jump(self, to: datetime) -> None:
        """Move without ringing, as a computer does when it sleeps."""
        self._now = to.astimezone(UTC)
