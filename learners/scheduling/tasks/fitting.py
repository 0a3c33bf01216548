"""Whether tasks fit, and how to lose the least when they do not."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from .capacity import earliest_deadline_first, loss_bound, rationed
from .layout import lay_out
from .model import Block, Budget, Span, Task, loss
from .program import Sharing, stretches_for

# Past this many (task, stretch) pairs, HiGHS would spend its time limit and find nothing.
LARGEST_PROGRAM = 20_000


class Fit(NamedTuple):
    blocks: list[Block]
    loss: int
    bound: int  # no placement loses less

    @property
    def proved(self) -> bool:
        return self.loss <= self.bound

    @property
    def fits(self) -> bool | None:
        """None if that is not known."""
        return True if not self.loss else False if self.bound else None


def pairs(tasks: Sequence[Task], free: Sequence[Span]) -> int:
    """The size of the program for these tasks."""
    starts, ends = [start for start, _ in free], [end for _, end in free]
    return sum(
        max(0, bisect_left(starts, task.due) - bisect_right(ends, task.earliest)) for task in tasks
    )


def least_loss(tasks: Sequence[Task], free: Sequence[Span], budget: Budget) -> Fit:
    """A placement that loses the least, at any price. The solver is the last resort."""
    blocks = earliest_deadline_first(tasks, free)
    if not loss(tasks, blocks):
        return Fit(blocks, 0, 0)
    bound = loss_bound(tasks, free)
    if bound:
        fairer = earliest_deadline_first(rationed(tasks, free), free)
        blocks = min(fairer, blocks, key=lambda some: loss(tasks, some))
    greedy = Fit(blocks, loss(tasks, blocks), bound)
    if greedy.proved or not budget.left or pairs(tasks, free) > LARGEST_PROGRAM:
        return greedy

    stretches = stretches_for(tasks, free)
    sharing = Sharing(tasks)
    for stretch in stretches:
        sharing.offer(stretch)
    sharing.close(cost_of_loss=1)
    shares, optimal = sharing.solve(0.9, budget, budget)  # losses are whole numbers
    blocks = min(blocks, lay_out(shares or ()), key=lambda some: loss(tasks, some))
    lost = loss(tasks, blocks)
    return Fit(blocks, lost, lost if optimal and len(stretches) == len(free) else bound)
