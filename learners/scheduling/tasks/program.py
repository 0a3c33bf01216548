"""The mixed-integer program: how many minutes of each task go into each free stretch.

There is no grid. A share is nothing, or at least the task's shortest block; but for that
rule this is a transportation problem, whose vertices are whole minutes. So the linear
relaxation is solved first and its few short shares are rounded, which often meets the
relaxation's own bound. Branch and bound runs only when it does not.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ...linear import QUICK_SEARCH, Program, Solution
from .model import Budget, Span, Task
from .rounding import NOISE, Rounding, relax

Price = Callable[[int], float]  # of the minute given; constant on each half-hour of UTC
PRICE_STEP = 30


class Share(NamedTuple):
    task: Task
    stretch: Span
    minutes: int


class Shared(NamedTuple):
    shares: list[Share]
    cost: float
    bound: float  # no shares cost less


def window_in(task: Task, stretch: Span) -> Span:
    return max(task.earliest, stretch[0]), min(task.due, stretch[1])


def stretches_for(tasks: Sequence[Task], free: Iterable[Span]) -> list[Span]:
    """Free time, cut where a task both opens and falls due strictly inside one stretch.

    Without such a task, shares that pass the count can always be laid out unbroken. A cut
    may hide a placement, so a failure is no proof once one has been made.
    """
    openings = sorted({(task.earliest, task.due) for task in tasks})
    stretches: list[Span] = []
    for start, end in free:
        cuts = set()
        for earliest, due in openings[bisect_right(openings, (start, inf)) :]:
            if earliest >= end:
                break
            if earliest < due < end:
                cuts.add(earliest)
        stretches += pairwise([start, *sorted(cuts), end])
    return stretches


def price_runs(span: Span, price: Price) -> Iterable[tuple[int, float]]:
    """(minutes, price) along a span."""
    start, end = span
    edges = [start, *range(start - start % PRICE_STEP + PRICE_STEP, end, PRICE_STEP), end]
    return ((last - first, price(first)) for first, last in pairwise(edges))


class Sharing:
    """The program under construction. `supply[key]` sums to that task's minutes."""

    def __init__(self, tasks: Sequence[Task], whole: bool = False) -> None:
        """`whole` says that only complete placements matter, which tightens the relaxation."""
        self.program = Program()
        self._whole = whole
        self.tasks = [
            task._replace(shortest=task.minutes)
            if whole and task.shortest < task.minutes < 2 * task.shortest
            else task
            for task in tasks
        ]
        self.supply: dict[str, dict[int, float]] = {task.key: {} for task in tasks}
        self._shares: dict[int, tuple[Task, Span]] = {}
        self._switches: dict[int, int] = {}
        self._lost: dict[int, float] = {}

    def offer(
        self,
        stretch: Span,
        cost: Callable[[Task, Span], float] | None = None,
        price: Price | None = None,
        only_if: int | None = None,
    ) -> None:
        """Let tasks use a stretch, always or when the variable `only_if` is 1."""
        by_window: dict[Span, list[int]] = defaultdict(list)
        for task in self.tasks:
            start, end = window_in(task, stretch)
            most = min(end - start, task.minutes)
            if self._whole and most < task.minutes:
                most = min(most, task.minutes - task.shortest)
            if most >= task.shortest:
                share = self.program.variable(cost(task, stretch) if cost else 0, upper=most)
                self._shares[share] = task, stretch
                self.supply[task.key][share] = 1
                by_window[start, end].append(share)
        parts: dict[Span, list[int]] = {}
        if price:
            for part in pairwise(sorted({edge for window in by_window for edge in window})):
                at_price: dict[float, int] = defaultdict(int)
                for minutes, each in price_runs(part, price):
                    at_price[each] += minutes
                parts[part] = [self.program.variable(p, upper=m) for p, m in at_price.items()]
        for start in sorted({window[0] for window in by_window}):
            for end in sorted({window[1] for window in by_window if window[0] >= start}):
                terms = _inside(by_window, start, end, 1)
                if price:
                    self.program.require(terms | _inside(parts, start, end, -1), at_most=0)
                elif only_if is None:
                    self.program.require(terms, at_most=end - start)
                else:
                    self.program.require(terms | {only_if: start - end}, at_most=0)

    def close(self, cost_of_loss: float) -> dict[int, float]:
        """Finish the program. Returns the loss, as a weighted sum of variables."""
        for task in self.tasks:
            missing = self.program.variable(cost_of_loss * task.weight)
            self.program.equate(self.supply[task.key] | {missing: 1}, task.minutes)
            self._lost[missing] = task.weight
        return self._lost

    def enforce_shortest_blocks(self) -> None:
        for share, (task, _) in self._shares.items():
            if task.shortest > 1:
                used = self._switches[share] = self.program.binary()
                self.program.require({share: 1, used: -task.shortest}, at_least=0)
                self.program.require({share: 1, used: -self.program.upper[share]}, at_most=0)

    def solve(self, tolerance: float, rounding: Budget, search: Budget) -> Shared:
        """Stops once within `tolerance` of the least cost."""
        relaxed = relax(self.program, rounding)
        if not relaxed.found:
            return Shared([], inf, 0)
        best = Rounding(self.program, self._shares, self._lost).run(relaxed, rounding)
        bound = relaxed.objective
        if best.objective > bound + tolerance + NOISE and search.left:
            searched = self._searched(best, tolerance, search)
            bound = max(bound, searched.bound)
            best = min(best, searched, key=lambda solution: solution.objective)
        shares = [
            Share(task, stretch, round(best.values[share]))
            for share, (task, stretch) in self._shares.items()
            if best.found and best.values[share] > 0.5
        ]
        return Shared(shares, best.objective, bound)

    def _searched(self, known: Solution, tolerance: float, budget: Budget) -> Solution:
        program = self.program
        self.enforce_shortest_blocks()
        start = None
        if known.found:
            start = [*known.values, *(known.values[share] > 0.5 for share in self._switches)]
        options = {**QUICK_SEARCH, "mip_abs_gap": float(tolerance)}
        found = program.minimise(seconds=budget.left, start=start, options=options)
        if not found.found:
            return found
        # With the switches fixed, a vertex is in whole minutes; the search's point may not be.
        for switch in self._switches.values():
            program.lower[switch] = program.upper[switch] = round(found.values[switch])
            program.integer[switch] = False
        vertex = program.minimise()
        return Solution(vertex.status, vertex.values, vertex.objective, found.bound)


def _inside(groups: dict[Span, list[int]], start: int, end: int, sign: int) -> dict[int, float]:
    inside = (group for span, group in groups.items() if start <= span[0] and span[1] <= end)
    return {variable: sign for group in inside for variable in group}
