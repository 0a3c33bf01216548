"""The fewest standing blocks to give up so that the rest of the work finds a place."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from .capacity import earliest_deadline_first
from .fitting import Fit, least_loss, pairs
from .model import Block, Budget, Span, Task, lies_in, loss, overlap, unplaced, without
from .program import Sharing, stretches_for

_BEAM, _BRANCHES, _DEPTH = 6, 60, 8
_PAIRS_SEARCHED = 400  # past this, the exact program does not finish within a second or two


class Mended(NamedTuple):
    kept: list[Block]
    fit: Fit  # of the rest


def still_standing(
    tasks: Iterable[Task], free: Sequence[Span], blocks: Iterable[Block]
) -> list[Block]:
    """The blocks that nothing has hit. A task that has shrunk gives up its last minutes."""
    by_key = {task.key: task for task in tasks}
    left = {key: task.minutes for key, task in by_key.items()}
    standing: list[Block] = []
    for start, end, key in sorted(blocks):
        if (task := by_key.get(key)) is None or (standing and start < standing[-1].end):
            continue
        block = Block(start, min(end, start + left[key]), key)
        under_way = start == task.earliest and block.end == end  # its first part is in the past
        if (
            (block.end - start >= task.shortest or under_way)
            and task.earliest <= start < block.end <= task.due
            and lies_in(block.span, free)
        ):
            standing.append(block)
            left[key] -= block.end - start
    return standing


def around(
    tasks: Sequence[Task], free: Sequence[Span], kept: Sequence[Block]
) -> tuple[list[Task], list[Span]]:
    """The work and the time that `kept` leaves."""
    return unplaced(tasks, kept), without(free, (block.span for block in kept))


def fewest_moves(
    tasks: Sequence[Task],
    free: Sequence[Span],
    standing: Sequence[Block],
    target: Fit,
    known: Mended | None,
    settled_until: int,
    budget: Budget,
) -> tuple[Mended, bool]:
    """A way to lose no more than `target` does, and whether no more blocks could be kept.

    The caller has found that keeping them all is no such way. Among equally few moves, blocks
    that start before `settled_until` are spared.
    """

    def spared(blocks: Sequence[Block]) -> tuple[int, int]:
        return len(blocks), sum(block.start < settled_until for block in blocks)

    if known and spared(known.kept) == (len(standing) - 1, spared(standing)[1]):
        return known, True
    search = budget.at_most(budget.left / (4 if known else 2))
    for exact in (False, True):
        answer = _keep_most(tasks, free, standing, target.loss, settled_until, exact, search)
        if answer is None:
            break
        kept, optimal = answer
        if known and spared(known.kept) >= spared(kept):
            return known, optimal
        fit = least_loss(*around(tasks, free, kept), budget.at_most(budget.left / 4))
        if fit.loss <= target.loss:
            return Mended(kept, fit), optimal
    if not known and target.loss:
        known = chain_of_moves(tasks, free, standing, target.loss, settled_until, search)
    return _take_back(tasks, free, standing, known or Mended([], target), budget), False


def chain_of_moves(
    tasks: Sequence[Task],
    free: Sequence[Span],
    standing: Sequence[Block],
    allowed_loss: int,
    settled_until: int,
    budget: Budget,
) -> Mended | None:
    """Beam search: release a block in the way of unplaced work, then one in the way of that."""
    due = {task.key: task.due for task in tasks}
    order = sorted(standing, key=lambda block: (block.start < settled_until, -due[block.task]))
    beam = [(frozenset[Block](), unplaced(tasks, standing))]
    for _ in range(_DEPTH):
        reached: dict[frozenset[Block], list[Task]] = {}
        for released, short in beam:
            wanted = {(task.earliest, task.due) for task in short}
            in_the_way = (b for b in order if any(overlap(b.span, window) for window in wanted))
            for block in islice((b for b in in_the_way if b not in released), _BRANCHES):
                if not budget.left:
                    return None
                if (more := released | {block}) in reached:
                    continue
                kept = [other for other in standing if other not in more]
                rest, room = around(tasks, free, kept)
                blocks = earliest_deadline_first(rest, room)
                if (lost := loss(rest, blocks)) <= allowed_loss:
                    return Mended(kept, Fit(blocks, lost, 0))
                reached[more] = unplaced(rest, blocks)
        beam = sorted(reached.items(), key=lambda state: _difficulty(state[1]))[:_BEAM]
    return None


def _difficulty(short: Sequence[Task]) -> float:
    """Work is hard to place if it is long, needs long blocks and has a narrow window."""
    return sum((t.minutes + t.shortest) / max(1, t.due - t.earliest) ** 0.5 for t in short)


def _take_back(
    tasks: Sequence[Task],
    free: Sequence[Span],
    standing: Sequence[Block],
    known: Mended,
    budget: Budget,
) -> Mended:
    """Keep also whichever runs of the released blocks do no harm, the earliest first."""
    kept, fit = known
    runs = deque([sorted(set(standing) - set(kept))])
    while runs and budget.left:
        run = runs.popleft()
        rest, room = around(tasks, free, kept + run)
        trial = least_loss(
            rest, room, budget.at_most(0.03), search=False, all_or_nothing=not fit.loss
        )
        if trial.loss <= fit.loss:
            kept, fit = kept + run, trial
        elif len(run) > 1:
            runs += run[: len(run) // 2], run[len(run) // 2 :]
    return Mended(kept, fit)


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
    if not budget.left or pairs(tasks, free) > _PAIRS_SEARCHED:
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
