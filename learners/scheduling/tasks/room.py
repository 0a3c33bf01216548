"""Which of many candidate meetings would make a deadline impossible."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from .capacity import FreeMinutes, Window, earliest_deadline_first, tight_windows, usable
from .deciding import Undecided, Unfit, decide
from .model import Block, Budget, Span, Task, as_placed, loss, overlap, placeable, without


class Squeeze(NamedTuple):
    """Tasks that together would lack some minutes."""

    tasks: tuple[str, ...]
    missing: int


class Room:
    """A placed workload, ready to be asked about meetings.

    Work that has no place now is left out: the question is whether a meeting loses more.
    Each answer has a proof. "No" is a window too full, or the solver's; "yes" is a placement.
    """

    def __init__(
        self, tasks: Sequence[Task], free: Sequence[Span], blocks: Sequence[Block]
    ) -> None:
        self._tasks = {task.key: task for task in placeable(as_placed(tasks, blocks))}
        self._free = usable(list(self._tasks.values()), free)
        self._blocks = blocks
        self._plans = [_Plan(self._tasks, self._free, blocks)]

    def squeezes(self, slots: Sequence[Span], budget: Budget) -> list[Squeeze | None]:
        """For each slot alone; None if it does no harm, or none was proved in time."""
        longest = max((end - start for start, end in slots), default=0)
        windows = tight_windows(self._tasks.values(), self._free, longest)
        minutes, members = FreeMinutes(self._free), dict[Window, tuple[str, ...]]()

        def squeeze(slot: Span) -> Squeeze | None:
            worst, missing = None, 0
            for window in windows:
                taken = minutes.between(max(slot[0], window.start), min(slot[1], window.end))
                if taken - max(0, window.slack) > missing:
                    worst, missing = window, taken - max(0, window.slack)
            if worst is None:
                harmless = any(plan.absorbs(slot) for plan in self._plans)
                return None if harmless else self._replan(slot, budget)
            if worst not in members:
                members[worst] = tuple(k for k, task in self._tasks.items() if worst.holds(task))
            return Squeeze(members[worst], missing)

        return [squeeze(slot) for slot in slots]

    def _replan(self, slot: Span, budget: Budget) -> Squeeze | None:
        tasks, free = list(self._tasks.values()), without(self._free, [slot])
        try:
            outcome = decide(tasks, free, budget.at_most(budget.left / 2), self._blocks)
        except Undecided:
            return None
        if isinstance(outcome, Unfit):
            short = outcome.short
            return Squeeze(tuple(task.key for task in short), sum(task.minutes for task in short))
        self._plans.insert(0, _Plan(self._tasks, self._free, outcome))
        del self._plans[4:-1]
        return None


class _Plan:
    """One placement, as evidence that a meeting does no harm."""

    def __init__(
        self, tasks: dict[str, Task], free: Sequence[Span], blocks: Sequence[Block]
    ) -> None:
        self._tasks, self._free, self._blocks = tasks, free, sorted(blocks)
        self._ends = [block.end for block in self._blocks]
        self._elsewhere: dict[tuple[int, int], list[Block]] = {}
        self._longest: dict[str, list[Span]] = {}

    @cached_property
    def _idle(self) -> list[Span]:
        return without(self._free, (block.span for block in self._blocks))

    def absorbs(self, slot: Span) -> bool:
        """Whether the blocks that `slot` hits can go elsewhere while the others stay."""
        first = last = bisect_right(self._ends, slot[0])
        while last < len(self._blocks) and self._blocks[last].start < slot[1]:
            last += 1
        hit = self._blocks[first:last]
        known = self._elsewhere.get((first, last))
        if not hit or (known and not any(overlap(slot, block.span) for block in known)):
            return True
        moved = as_placed([self._tasks[key] for key in {block.task for block in hit}], hit)
        moved.sort()  # a set's order changes from run to run
        spare = {span for task in moved for span in self._longest_idle(task)}
        room = without(sorted([*spare, *(block.span for block in hit)]), [slot])
        if loss(moved, blocks := earliest_deadline_first(moved, room)):
            return False
        self._elsewhere[first, last] = blocks
        return True

    def _longest_idle(self, task: Task) -> list[Span]:
        if task.key not in self._longest:
            near = [span for span in self._idle if span[0] < task.due and task.earliest < span[1]]
            self._longest[task.key] = sorted(near, key=lambda span: span[0] - span[1])[:5]
        return self._longest[task.key]
