"""Placing tasks in free time (Zanuttini 2011, section 4.1).

Three aims, each before the next: lose the least work, weighted by priority; move the fewest
blocks; pay the least for the new ones. The thesis names the job and gives no algorithm.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from .capacity import loss_bound
from .fitting import Fit, least_loss, pairs
from .layout import lay_out
from .model import (
    DAY,
    Block,
    Budget,
    Span,
    Task,
    as_placed,
    loss,
    placeable,
    unplaced,
    without,
)
from .moves import around, chain_of_moves, fewest_moves, still_standing
from .program import Price, Sharing, stretches_for, window_in

_PAIRS_AT_ONCE = 4_000
_PAIRS_SEARCHED = 400  # past this, branch and bound gains nothing in under a second
_BATCH = 8
_COST_OF_LOSS = 10_000  # a minute: far above any price


@dataclass(frozen=True)
class Placement:
    blocks: list[Block]
    missing: dict[str, int]  # the minutes of each task that found no place
    least_loss: bool  # each of the three aims: proved best, or only the best found in time
    fewest_moves: bool
    cheapest: bool


def surcharge(task: Task, stretch: Span, now: int) -> float:
    """What a minute of `task` costs in `stretch`, on top of the price of the time of day."""
    start, end = window_in(task, stretch)
    delay = (start - now) / DAY * (0.03 + 0.5 / (1 + max(0, task.due - now) / DAY))
    last_day = 0.5 * (task.due - start < DAY)
    getting_started = 15 / min(end - start, task.minutes)
    return delay + last_day + getting_started


def place(
    tasks: Iterable[Task],
    free: Sequence[Span],
    *,
    price: Price = lambda minute: 0,
    previous: Iterable[Block] = (),
    settled_until: int = 0,
    seconds: float = 5,
    polish_seconds: float = 0.5,
    tolerance: float = 0.02,
) -> Placement:
    """Place tasks, keeping what can be kept of the `previous` blocks.

    `seconds` limits the search for the first two aims and `polish_seconds` that for the third,
    which stops within `tolerance` of the least mean cost of a minute. Prices should lie
    between 0 and about 2. A stretch's minutes are charged cheapest first, which is what
    unbroken blocks pay unless the price has several valleys in that stretch.
    """
    work, budget = placeable(tasks), Budget(seconds)
    kept = still_standing(work, free, previous)
    fit = least_loss(*around(work, free, kept), budget.at_most(seconds / 2 if kept else seconds))
    least = fewest = fit.proved
    if kept and fit.loss and not (least := fit.loss <= (bound := loss_bound(work, free))):
        chain = chain_of_moves(work, free, kept, bound, settled_until, budget.at_most(seconds / 10))
        if chain:
            best = Fit(chain.kept + chain.fit.blocks, chain.fit.loss, bound)
        else:
            best = least_loss(work, free, budget.at_most(budget.left / 2))
        least = best.proved
        if best.loss < fit.loss:
            (kept, fit), exact = fewest_moves(work, free, kept, best, chain, settled_until, budget)
            fewest &= exact

    rest, room = around(work, free, kept)
    rest = as_placed(rest, fit.blocks)
    new, cheapest = _cheapest(rest, room, fit.blocks, price, polish_seconds, tolerance)
    blocks = sorted(kept + new)
    missing = {task.key: task.minutes for task in unplaced(work, blocks)}
    return Placement(blocks, missing, least, fewest, cheapest)


def _cheapest(
    tasks: list[Task],
    free: list[Span],
    blocks: list[Block],
    price: Price,
    seconds: float,
    tolerance: float,
) -> tuple[list[Block], bool]:
    """Cheaper blocks for the same work, and whether they are proved the cheapest.

    What is too large or too tight to place at once is placed in batches, each around the
    blocks of the others, latest deadlines first. So time grows in step with the workload.
    """

    def attempt(batch: list[Task], room: list[Span], budget: Budget) -> tuple[list[Block], bool]:
        stretches = stretches_for(batch, room)
        sharing = Sharing(batch, whole=True)
        for stretch in stretches:
            sharing.offer(stretch, partial(surcharge, now=free[0][0]), price)
        sharing.close(_COST_OF_LOSS)
        search = budget if len(tasks) == len(batch) and size <= _PAIRS_SEARCHED else Budget(0)
        slack = tolerance * sum(task.minutes for task in batch)
        shares, cost, bound = sharing.solve(slack, budget, search)
        if loss(batch, new := lay_out(shares, price)):
            return [], False
        return new, cost <= bound + slack + 0.01 and len(stretches) == len(room)

    if not tasks:
        return [], True
    price(
        free[0][0]
    )  # a price that sets itself up at the first call should not do so on the budget
    if (size := pairs(tasks, free)) <= _PAIRS_AT_ONCE:
        new, optimal = attempt(tasks, free, Budget(seconds))
        if new:
            return new, optimal
    by_due = sorted(tasks, key=lambda task: task.due, reverse=True)
    for first in range(0, len(by_due), _BATCH):
        batch = by_due[first : first + _BATCH]
        keys = {task.key for task in batch}
        others = [block for block in blocks if block.task not in keys]
        room = without(free, (block.span for block in others))
        if new := attempt(batch, room, Budget(seconds / 4))[0]:
            blocks = others + new
    return blocks, False
