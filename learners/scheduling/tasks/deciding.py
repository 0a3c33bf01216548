"""Whether every task fits, by the cheapest proof that can be found."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .capacity import earliest_deadline_first
from .fitting import least_loss
from .model import Block, Budget, Span, Task, unplaced
from .moves import around, chain_of_moves, still_standing

_GROUPS = 3
_CHAIN_SECONDS = 0.02


class Undecided(Exception):
    """The solver's time ran out, so the answer is not known."""


class Unfit(NamedTuple):
    group: Sequence[Task]  # these cannot all fit, even with no other task
    short: list[Task]  # what a best effort leaves of them


def decide(
    tasks: Sequence[Task], free: Sequence[Span], budget: Budget, plan: Iterable[Block] = ()
) -> list[Block] | Unfit:
    """A complete placement, or tasks that have none. May raise `Undecided`.

    Mending an earlier `plan` is the quickest yes. The quickest no is a small group around
    the work that a greedy pass leaves.
    """
    blocks = earliest_deadline_first(tasks, free)
    if not (short := unplaced(tasks, blocks)[:_GROUPS]):
        return blocks
    kept = still_standing(tasks, free, plan)
    if (
        kept
        and (fit := least_loss(*around(tasks, free, kept), Budget(0), all_or_nothing=True)).fits
    ):
        return kept + fit.blocks

    groups = [tuple(task for task in tasks if task.key == each.key) for each in short]
    groups += [
        tuple(task for task in tasks if each.earliest <= task.earliest and task.due <= each.due)
        for each in short
    ]
    for group in dict.fromkeys(group for group in groups if len(group) < len(tasks)):
        fit = least_loss(group, free, budget, search=False, all_or_nothing=True)
        if fit.fits is False:
            return Unfit(group, unplaced(group, fit.blocks))

    if kept and (mended := chain_of_moves(tasks, free, kept, 0, 0, budget.at_most(_CHAIN_SECONDS))):
        return mended.kept + mended.fit.blocks
    fit = least_loss(tasks, free, budget, all_or_nothing=True)
    if fit.fits is None:
        raise Undecided
    return fit.blocks if fit.fits else Unfit(tasks, unplaced(tasks, fit.blocks))
