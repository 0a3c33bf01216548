"""Tasks, blocks and free time, in whole minutes since the Unix epoch."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from math import ceil, floor
from time import thread_time
from typing import NamedTuple

from ..intervals import Interval

DAY = 24 * 60
Span = tuple[int, int]  # half-open. Free time is a sorted list of spans that do not touch.


class Task(NamedTuple):
    key: str
    minutes: int
    earliest: int
    due: int
    shortest: int = 1  # no block is shorter, unless the whole task is
    weight: int = 1  # the loss for each minute that finds no place


class Block(NamedTuple):
    start: int
    end: int
    task: str

    @property
    def span(self) -> Span:
        return self.start, self.end


class Budget:
    """Processor time shared by the steps of one answer, so that a busy machine changes little."""

    def __init__(self, seconds: float) -> None:
        self._end = thread_time() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - thread_time())

    def at_most(self, seconds: float) -> Budget:
        return Budget(min(seconds, self.left))


def minute_before(instant: datetime) -> int:
    return floor(instant.timestamp() / 60)


def minute_after(instant: datetime) -> int:
    return ceil(instant.timestamp() / 60)


def instant_of(minute: int) -> datetime:
    return datetime.fromtimestamp(minute * 60, UTC)


def covering(interval: Interval) -> Span:
    return minute_before(interval.start), minute_after(interval.end)


def interval_of(span: Span) -> Interval:
    return Interval(instant_of(span[0]), instant_of(span[1]))


def overlap(one: Span, other: Span) -> int:
    return max(0, min(one[1], other[1]) - max(one[0], other[0]))


def without(free: Iterable[Span], taken: Iterable[Span]) -> list[Span]:
    """What is left of free time. The taken spans may overlap, and come in any order."""
    pending = sorted((span for span in taken if span[0] < span[1]), reverse=True)
    left = []
    for start, end in free:
        while pending and pending[-1][0] < end:
            first, last = pending[-1]
            if first > start:
                left.append((start, first))
            start = max(start, last)
            if last > end:
                break
            pending.pop()
        if start < end:
            left.append((start, end))
    return left


def lies_in(span: Span, free: Sequence[Span]) -> bool:
    index = bisect_right(free, span[0], key=lambda stretch: stretch[0]) - 1
    return index >= 0 and span[1] <= free[index][1]


def placeable(tasks: Iterable[Task]) -> list[Task]:
    """The tasks that need time, none with a shortest block longer than itself."""
    return [
        task if task.shortest <= task.minutes else task._replace(shortest=task.minutes)
        for task in tasks
        if task.minutes > 0
    ]


def placed_minutes(blocks: Iterable[Block]) -> Counter[str]:
    placed: Counter[str] = Counter()
    for start, end, key in blocks:
        placed[key] += end - start
    return placed


def unplaced(tasks: Iterable[Task], blocks: Iterable[Block]) -> list[Task]:
    """What `blocks` leave of each task."""
    placed = placed_minutes(blocks)
    return [
        task._replace(minutes=task.minutes - placed[task.key])
        for task in tasks
        if task.minutes > placed[task.key]
    ]


def as_placed(tasks: Iterable[Task], blocks: Iterable[Block]) -> list[Task]:
    """Each task cut down to the minutes that `blocks` give it."""
    placed = placed_minutes(blocks)
    return [task._replace(minutes=placed[task.key]) for task in tasks if placed[task.key]]


def loss(tasks: Iterable[Task], blocks: Iterable[Block]) -> int:
    return sum(task.weight * task.minutes for task in unplaced(tasks, blocks))
