"""Rounding a relaxed sharing until no share is shorter than its task's shortest block."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf

from ...linear import Program, Solution
from .model import Budget, Span, Task

NOISE = 1e-4
_DIVES = 4
Step = tuple[int, bool]  # a share, and whether it is promised a block or closed


def relax(program: Program, budget: Budget) -> Solution:
    if not budget.left:
        return Solution("unknown")
    solution = program.minimise(options={"presolve": "off"})
    return solution if solution.status == "optimal" else Solution("unknown")


class Rounding:
    """A dive: settle a few shares, solve again, and take back a step that loses work."""

    def __init__(
        self, program: Program, shares: Mapping[int, tuple[Task, Span]], lost: Mapping[int, float]
    ) -> None:
        self._program, self._shares, self._lost = program, shares, lost
        self._of_task: dict[Task, list[int]] = defaultdict(list)
        self._in_stretch: dict[Span, list[int]] = defaultdict(list)
        for share, (task, stretch) in shares.items():
            self._of_task[task].append(share)
            self._in_stretch[stretch].append(share)
        # Tasks with long blocks choose first, since the others can fill in around them.
        self._rank = {task: task.shortest for task in self._of_task}

    def run(self, relaxed: Solution, budget: Budget) -> Solution:
        """The best of a few dives. A task that loses work chooses earlier in the next."""
        best = Solution("unknown")
        for _ in range(_DIVES):
            solution = self._dive(relaxed, budget)
            best = min(best, solution, key=lambda each: each.objective)
            if not solution.found or self._loss(solution) < self._loss(relaxed) + 0.5:
                break
            for task, shares in self._of_task.items():
                if sum(solution.values[each] - relaxed.values[each] for each in shares) < -0.5:
                    self._rank[task] = 3 * max(self._rank.values()) // 2 + 1
        return best

    def _dive(self, solution: Solution, budget: Budget) -> Solution:
        program = self._program
        bounds = program.lower, program.upper
        program.lower, program.upper = program.lower[:], program.upper[:]
        while solution.found and (steps := self._next_steps(solution.values)):
            solution = self._advance(steps, self._loss(solution), budget)
        program.lower, program.upper = bounds
        return solution

    def _next_steps(self, values: Sequence[float]) -> list[Step]:
        """Promise the largest open share of some tasks that have a short one."""
        lower, upper = self._program.lower, self._program.upper
        steps: dict[Span, Step] = {}
        sound: list[int] = []
        leading = 0
        for task, rank in sorted(self._rank.items(), key=lambda item: (-item[1], item[0].due)):
            if 4 * rank < 3 * leading:
                break
            used = [share for share in self._of_task[task] if values[share] > NOISE]
            unsettled = [share for share in used if not lower[share]]
            if all(values[share] >= task.shortest - NOISE for share in unsettled):
                sound += [] if steps else unsettled
                continue
            leading = leading or rank
            largest = max(unsettled, key=values.__getitem__)
            promised = [share for share in used if lower[share]]
            not_the_last = task.minutes // task.shortest > len(promised) + 1
            enough = sum(upper[share] for share in [*promised, largest]) >= task.minutes
            steps.setdefault(self._shares[largest][1], (largest, not_the_last or enough))
        for share in sound:
            if self._rank[self._shares[share][0]] > leading > 0:
                self._promise(share)
        return list(steps.values())

    def _advance(self, steps: list[Step], lost: float, budget: Budget) -> Solution:
        """Take all the steps, or fewer, or the opposite of the first."""
        program = self._program
        lower, upper = program.lower, program.upper
        attempts = [steps[: len(steps) >> n] for n in range(len(steps).bit_length())]
        tried = []
        for attempt in [*attempts, [(steps[0][0], not steps[0][1])]]:
            program.lower, program.upper = lower[:], upper[:]
            for share, promise in attempt:
                if promise:
                    self._promise(share)
                else:
                    program.upper[share] = 0
            solution = relax(program, budget)
            if self._loss(solution) < lost + 0.5:
                return solution
            tried.append((solution, program.lower, program.upper))
        solution, program.lower, program.upper = min(tried[-2:], key=lambda t: t[0].objective)
        return solution

    def _promise(self, share: int) -> None:
        """Give a share a block, and close those for which that leaves no room."""
        lower, upper = self._program.lower, self._program.upper
        task, stretch = self._shares[share]
        lower[share] = task.shortest
        for total, rivals in (
            (task.minutes, self._of_task[task]),
            (stretch[1] - stretch[0], self._in_stretch[stretch]),
        ):
            room = total - sum(lower[rival] for rival in rivals)
            for rival in rivals:
                if not lower[rival] and room < self._shares[rival][0].shortest:
                    upper[rival] = 0

    def _loss(self, solution: Solution) -> float:
        if not solution.found:
            return inf
        return sum(weight * solution.values[missing] for missing, weight in self._lost.items())
