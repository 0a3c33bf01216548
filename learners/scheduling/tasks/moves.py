"""The fewest standing blocks to give up so that the rest of the work finds a place."""

from collections.abc import Sequence
from itertools import combinations

from .capacity import earliest_deadline_first
from .fitting import LARGEST_PROGRAM, Fit, least_loss, pairs
from .model import Block, Budget, Span, Task, loss, overlap, unplaced, without
from .program import Sharing, stretches_for

_SINGLE_TRIES = 100


def around(
    tasks: Sequence[Task], free: Sequence[Span], kept: Sequence[Block]
) -> tuple[list[Task], list[Span]]:
    """The work and the time that `kept` leaves."""
    return unplaced(tasks, kept), without(free, (block.span for block in kept))


def fewest_moves(
    tasks: Sequence[Task],
    free: Sequence[Span],
    standing: Sequence[Block],
    allowed_loss: int,
    settled_until: int,
    budget: Budget,
) -> tuple[list[Block], Fit, bool] | None:
    """The blocks to keep, a fit of the rest, and whether no more could be kept.

    The caller knows that keeping them all loses too much. Among equally few moves, blocks
    that start before `settled_until` are spared if they can be.
    """
    order = _most_promising_first(tasks, standing, settled_until)
    for block in order[:_SINGLE_TRIES]:
        kept = [other for other in standing if other != block]
        rest, room = around(tasks, free, kept)
        blocks = earliest_deadline_first(rest, room)
        if (lost := loss(rest, blocks)) <= allowed_loss and block.start >= settled_until:
            return kept, Fit(blocks, lost, lost), True

    search = budget.at_most(budget.left / 2)
    for exact in (False, True):
        answer = _keep_most(tasks, free, standing, allowed_loss, settled_until, exact, search)
        if answer is None:
            break
        kept, optimal = answer
        fit = least_loss(*around(tasks, free, kept), search.at_most(search.left / 2 + exact))
        if fit.loss <= allowed_loss:
            return kept, fit, optimal

    count = 1
    while count < len(order):
        fit = least_loss(*around(tasks, free, order[count:]), budget.at_most(budget.left / 4))
        if fit.loss <= allowed_loss:
            return order[count:], fit, False
        count *= 2
    return None


def _most_promising_first(
    tasks: Sequence[Task], standing: Sequence[Block], settled_until: int
) -> list[Block]:
    """Blocks in the way of unplaced work, whose own deadline is far, come first."""
    due = {task.key: task.due for task in tasks}
    wanted = {(task.earliest, task.due) for task in unplaced(tasks, standing)}

    def promise(block: Block) -> tuple[bool, bool, int, int]:
        in_the_way = any(overlap(block.span, window) for window in wanted)
        return in_the_way, block.start >= settled_until, due[block.task], block.start

    return sorted(standing, key=promise, reverse=True)


def _keep_most(
    tasks: Sequence[Task],
    free: Sequence[Span],
    standing: Sequence[Block],
    allowed_loss: int,
    settled_until: int,
    exact: bool,
    budget: Budget,
) -> tuple[list[Block], bool] | None:
    """Solve for the blocks to keep. Unless `exact`, short shares pass, which is much faster.

    The kept blocks of a stretch cut it into gaps. Each possible gap has a variable, and the
    open ones form a path from the stretch's start, through the kept blocks, to its end.
    """
    if not budget.left or 3 * pairs(tasks, free) > LARGEST_PROGRAM:
        return None
    sharing = Sharing(tasks)
    program, keep, uncut = sharing.program, {}, True
    for block in standing:
        bonus = (block.start < settled_until) / (len(standing) + 1)
        keep[block] = program.binary(-1 - bonus)
        sharing.supply[block.task][keep[block]] = block.end - block.start
    for start, end in free:
        inside = sorted(block for block in standing if start <= block.start < end)
        posts = [Block(start, start, ""), *inside, Block(end, end, "")]
        leaving: dict[Block, dict[int, float]] = {post: {} for post in posts}
        reaching: dict[Block, dict[int, float]] = {post: {} for post in posts}
        for left, right in combinations(posts, 2):
            is_open = program.variable(upper=1)
            leaving[left][is_open] = reaching[right][is_open] = 1
            gaps = stretches_for(tasks, [(left.end, right.start)])
            uncut &= len(gaps) == 1
            for gap in gaps:
                sharing.offer(gap, only_if=is_open)
        program.equate(leaving[posts[0]], 1)
        for block in inside:
            program.equate(leaving[block] | {keep[block]: -1}, 0)
            program.equate(reaching[block] | {keep[block]: -1}, 0)
    program.require(sharing.close(cost_of_loss=0), at_most=allowed_loss)
    if exact:
        sharing.enforce_shortest_blocks()
    solution = program.minimise(seconds=budget.left)
    if not solution.found:
        return None
    kept = [block for block in standing if solution.values[keep[block]] > 0.5]
    return kept, uncut and solution.status == "optimal"
