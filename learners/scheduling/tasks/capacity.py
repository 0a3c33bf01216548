"""What counting and a greedy pass can prove about a workload, without a solver.

If tasks may be cut anywhere, they fit exactly when no window from an earliest start to a
deadline holds more work than free time, and earliest-deadline-first then places them. With
shortest blocks, a full window still proves that they do not fit, and a placement that they do.
"""

from bisect import bisect_right, insort
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from .model import Block, Span, Task, loss


class FreeMinutes:
    """Counts the free minutes in any span."""

    def __init__(self, free: Sequence[Span]) -> None:
        self._starts = [start for start, _ in free]
        self._ends = [end for _, end in free]
        self._totals = [0, *accumulate(end - start for start, end in free)]

    def before(self, minute: int) -> int:
        count = bisect_right(self._starts, minute)
        return self._totals[count] - max(0, self._ends[count - 1] - minute) if count else 0

    def between(self, start: int, end: int) -> int:
        return max(0, self.before(end) - self.before(start))


class Window(NamedTuple):
    slack: int  # its free minutes, less the work that must be done inside it
    start: int
    end: int

    def holds(self, task: Task) -> bool:
        return self.start <= task.earliest and task.due <= self.end


def tight_windows(tasks: Iterable[Task], free: Sequence[Span], slack_under: int) -> list[Window]:
    """The windows with less slack than that, tightest and then shortest first."""
    minutes = FreeMinutes(free)
    by_due = [(task, minutes.before(task.due)) for task in sorted(tasks, key=lambda t: t.due)]
    windows = {}
    for start in {task.earliest for task, _ in by_due}:
        gone, work = minutes.before(start), 0
        for task, until_due in by_due:
            if task.earliest >= start:
                work += task.minutes
                slack = max(0, until_due - gone) - work
                if slack < slack_under:
                    windows[start, task.due] = Window(slack, start, task.due)
    return sorted(windows.values(), key=lambda w: (w.slack, w.end - w.start, w.start))


def earliest_deadline_first(tasks: Iterable[Task], free: Iterable[Span]) -> list[Block]:
    """Give each free minute to the most urgent task that can have a whole block there."""
    waiting = sorted(tasks, key=lambda task: task.earliest, reverse=True)
    left = {task.key: task.minutes for task in waiting}
    ready: list[Task] = []
    blocks: list[Block] = []
    for at, end in free:
        while at < end and (ready or waiting):
            while waiting and waiting[-1].earliest <= at:
                insort(ready, waiting.pop(), key=lambda task: (task.due, -task.shortest))
            while ready and ready[0].due <= at:
                ready.pop(0)
            arrival = waiting[-1].earliest if waiting else end
            for task in ready:
                running = blocks[-1] if blocks and blocks[-1][1:] == (at, task.key) else None
                least = 1 if running else task.shortest
                room = min(end, task.due, max(arrival, at + least)) - at
                length = _bite(left[task.key], room, task.shortest)
                if length >= least:
                    blocks.append(
                        Block(blocks.pop().start if running else at, at + length, task.key)
                    )
                    left[task.key] -= length
                    if not left[task.key]:
                        ready.remove(task)
                    at += length
                    break
            else:
                at = arrival
    return blocks


def _bite(left: int, room: int, shortest: int) -> int:
    """The most that fits in `room` without leaving a rest too short for a block."""
    return left if left <= room else min(room, left - shortest)


def usable(tasks: Sequence[Task], free: Iterable[Span]) -> list[Span]:
    shortest = min((task.shortest for task in tasks), default=1)
    return [(start, end) for start, end in free if end - start >= shortest]


def shortfall(tasks: Iterable[Task], free: Iterable[Span]) -> int:
    """The fewest minutes left unplaced if tasks may be cut anywhere."""
    loose = [Task(*task[:4]) for task in tasks]
    return loss(loose, earliest_deadline_first(loose, free))


def loss_bound(tasks: Sequence[Task], free: Sequence[Span]) -> int:
    """No placement loses less. Exact if tasks may be cut anywhere."""
    free, bound, lighter = usable(tasks, free), 0, 0
    for weight in sorted({task.weight for task in tasks}):
        missing = shortfall((task for task in tasks if task.weight >= weight), free)
        if not missing:
            break
        bound, lighter = bound + (weight - lighter) * missing, weight
    return bound


def rationed(tasks: Sequence[Task], free: Sequence[Span]) -> list[Task]:
    """Tasks cut down to the time there is. Heavy ones are served first, then short ones."""
    free = usable(tasks, free)
    served: list[Task] = []
    queue = [sorted(tasks, key=lambda task: (-task.weight, task.minutes))]
    while queue:
        batch = queue.pop()
        missing = shortfall(served + batch, free)
        if not missing:
            served += batch
        elif len(batch) > 1:
            queue += batch[len(batch) // 2 :], batch[: len(batch) // 2]
        elif batch[0].minutes - missing >= batch[0].shortest:
            served.append(batch[0]._replace(minutes=batch[0].minutes - missing))
    return served
