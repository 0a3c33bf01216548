"""A task as it is stored."""

from datetime import datetime, timedelta
from math import ceil

from ....daemon.messages.base import Instant, Record
from ....daemon.messages.tasks import Priority
from ....learners.scheduling.intervals import Interval
from ....learners.scheduling.tasks.model import Span, covering, minute_after

# A command given on the minute is handled a moment later, and should not lose that minute.
_GRACE = timedelta(seconds=10)


def this_minute(now: datetime) -> int:
    """The first minute that a new block may use."""
    return minute_after(now - _GRACE)


def minutes_in(hours: float) -> int:
    return max(1, ceil(round(hours * 60, 1)))


class BlockRecord(Record):
    uid: str
    start: Instant
    end: Instant

    @property
    def interval(self) -> Interval:
        return Interval(self.start, self.end)

    @property
    def span(self) -> Span:
        return covering(self.interval)


class TaskRecord(Record):
    title: str
    minutes: int = 0  # in all; 0 if there is no estimate
    due: Instant | None = None
    earliest: Instant | None = None
    priority: Priority = "normal"
    shortest: int | None = None
    # Work that the user vouched for. It replaces the blocks up to `reported_until`.
    reported: int = 0
    reported_until: int = 0
    blocks: tuple[BlockRecord, ...] = ()  # in order, past ones too
    warned: int = 0  # the unplaced minutes that the user knows of

    def assumed(self, minute: int) -> list[Span]:
        """The time gone by that counts as worked only because a block was there."""
        spans = (block.span for block in self.blocks)
        clipped = ((max(start, self.reported_until), min(end, minute)) for start, end in spans)
        return [(start, end) for start, end in clipped if start < end]

    def left(self, minute: int) -> int:
        assumed = sum(end - start for start, end in self.assumed(minute))
        return max(0, self.minutes - self.reported - assumed)

    def coming(self, minute: int) -> list[Span]:
        spans = (block.span for block in self.blocks)
        return [(max(start, minute), end) for start, end in spans if end > minute]

    def unplaced(self, minute: int) -> int:
        return max(0, self.left(minute) - sum(end - start for start, end in self.coming(minute)))

    def changed(self, **fields: object) -> TaskRecord:
        return self.model_copy(update=fields)
