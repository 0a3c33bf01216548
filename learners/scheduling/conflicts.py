"""Abduction: what forbids a request, and what to give up (Zanuttini 2011, 3.1.2 and 4.2.1).

As in the thesis, the abducibles are the current obligations, and an explanation is a set of
them that entails the impossibility. Deduction is monotone in that set, so deletion makes it
minimal. A way out must break every explanation; the cheapest is found by the implicit
hitting set method, which meets explanations only as candidate ways out fail.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..linear import QUICK_SEARCH, Program
from .obligations import Case, Obligation, Obstacle
from .tasks.fitting import Undecided
from .tasks.model import Budget


class Conflict(NamedTuple):
    members: list[Obligation]
    minimal: bool  # False if time ran out before every member was proved necessary


def minimal_conflict(case: Case, obstacle: Obstacle, budget: Budget) -> Conflict:
    """Members of `obstacle` that forbid the request, and would not with any one left out."""
    members, minimal = list(obstacle.members), True
    # Small ones go first, which tends to leave few.
    for suspect in sorted(members, key=lambda member: obstacle.relief.get(member, 0)):
        if suspect not in members:
            continue
        if not budget.left:
            return Conflict(members, False)
        try:
            if smaller := case.obstacle([each for each in members if each is not suspect], budget):
                members = list(smaller.members)
        except Undecided:
            minimal = False
    return Conflict(members, minimal)


def cheapest_ways_out(
    case: Case, cost: Callable[[Obligation], float], count: int, budget: Budget
) -> list[list[Obligation]]:
    """Sets of obligations to drop, cheapest first; fewer than `count` if time runs out.

    Costs must be positive. No set contains another, so each is minimal.
    """
    choice = _Choice(cost)
    for known in case.direct_obstacles(case.obligations):
        choice.must_break(known)
    ways: list[list[Obligation]] = []
    with suppress(Undecided):
        while len(ways) < count and (dropped := choice.cheapest(budget)) is not None:
            held = [each for each in case.obligations if each not in dropped]
            obstacle = case.obstacle(held, budget)
            if obstacle is None:
                ways.append(dropped)
                choice.spare_one_of(dropped)
            elif obstacle.relief:
                choice.must_break(obstacle)
            else:
                choice.drop_one_of(minimal_conflict(case, obstacle, budget).members)
    return ways


class _Choice:
    """The hitting set program."""

    def __init__(self, cost: Callable[[Obligation], float]) -> None:
        self._cost = cost
        self._program = Program()
        self._dropped: dict[Obligation, int] = {}

    def must_break(self, obstacle: Obstacle) -> None:
        terms = {
            self._variable(member): min(1, relief / obstacle.missing)
            for member, relief in obstacle.relief.items()
        }
        self._program.require(terms, at_least=1)

    def drop_one_of(self, members: Sequence[Obligation]) -> None:
        self._program.require({self._variable(member): 1 for member in members}, at_least=1)

    def spare_one_of(self, members: Sequence[Obligation]) -> None:
        terms = {self._variable(member): 1 for member in members}
        self._program.require(terms, at_most=len(members) - 1)

    def cheapest(self, budget: Budget) -> list[Obligation] | None:
        solution = self._program.minimise(seconds=budget.left, options=QUICK_SEARCH)
        if solution.status != "optimal":
            return None
        return [each for each, index in self._dropped.items() if solution.values[index] > 0.5]

    def _variable(self, obligation: Obligation) -> int:
        if obligation not in self._dropped:
            self._dropped[obligation] = self._program.binary(self._cost(obligation))
        return self._dropped[obligation]
