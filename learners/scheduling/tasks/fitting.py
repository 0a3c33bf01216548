"""Whether tasks fit, and how to lose the least when they do not."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import ceil, inf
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


def least_loss(
    tasks: Sequence[Task],
    free: Sequence[Span],
    budget: Budget,
    *,
    search: bool = True,
    all_or_nothing: bool = False,
) -> Fit:
    """A placement that loses the least, at any price.

    A greedy pass comes first, then the rounded relaxation, then (if `search`) branch and bound.
    With `all_or_nothing`, a proof that some work is lost ends the search.
    """
    blocks = earliest_deadline_first(tasks, free)
    if not loss(tasks, blocks):
        return Fit(blocks, 0, 0)
    bound = loss_bound(tasks, free)
    if bound and all_or_nothing:
        return Fit(blocks, loss(tasks, blocks), bound)
    if bound:
        fairer = earliest_deadline_first(rationed(tasks, free), free)
        blocks = min(fairer, blocks, key=lambda some: loss(tasks, some))
    greedy = Fit(blocks, loss(tasks, blocks), bound)
    if greedy.proved or not budget.left or pairs(tasks, free) > LARGEST_PROGRAM:
        return greedy

    stretches = stretches_for(tasks, free)
    uncut = len(stretches) == len(free)
    # Asking first for a complete placement is quicker, and often proves that there is none.
    for whole in (False,) if bound else (True, False):
        sharing = Sharing(tasks, whole)
        for stretch in stretches:
            sharing.offer(stretch)
        sharing.close(cost_of_loss=1)
        shares, _, least = sharing.solve(
            0.9, budget, budget if search and whole == all_or_nothing else Budget(0)
        )
        blocks = min(blocks, lay_out(shares), key=lambda some: loss(tasks, some))
        if uncut:
            bound = max(bound, ceil(min(least, 1 if whole else inf) - 0.01))
        if loss(tasks, blocks) <= bound or all_or_nothing or not search:
            break
    return Fit(blocks, loss(tasks, blocks), bound)
