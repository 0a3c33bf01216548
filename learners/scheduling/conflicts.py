"""Abduction: what forbids a request, and what to give up (Zanuttini 2011, 3.1.2 and 4.2.1).

As in the thesis, the abducibles are the current obligations, and an explanation is a set of
them that entails the impossibility. Deduction is monotone in that set, so deletion makes it
minimal. A way out must break every explanation; the cheapest is found by the implicit
hitting set method, which meets explanations only as candidate ways out fail.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..linear import QUICK_SEARCH, Program
from .obligations import Case, Obligation, Obstacle
from .tasks.deciding import Undecided
from .tasks.model import Budget

_CHOICE_SECONDS = 1  # a backstop: these programs take milliseconds


class Conflict(NamedTuple):
    members: list[Obligation]
    minimal: bool  # False if time ran out before every member was proved necessary


class WaysOut(NamedTuple):
    sets: list[list[Obligation]]  # dropping any one of these is proved to be enough
    cheapest: bool  # False if time ran out, so that a cheaper or smaller set may do


def explain_obstacle(
    case: Case, obstacle: Obstacle, cost: Callable[[Obligation], float], seconds: float = 0.4
) -> tuple[Conflict, WaysOut]:
    """A minimal conflict and up to three ways out, in time for a conversation."""
    budget = Budget(seconds)
    conflict = minimal_conflict(case, obstacle, budget.at_most(seconds / 2))
    return conflict, cheapest_ways_out(case, cost, 3, budget)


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
            if smaller := case.obstacle(
                [each for each in members if each is not suspect], budget.at_most(budget.left / 3)
            ):
                members = list(smaller.members)
        except Undecided:
            minimal = False
    return Conflict(members, minimal)


def cheapest_ways_out(
    case: Case, cost: Callable[[Obligation], float], count: int, budget: Budget
) -> WaysOut:
    """Up to `count` sets of obligations to drop, cheapest first. Costs must be positive."""
    choice = _Choice(cost)
    for known in case.direct_obstacles(case.obligations):
        choice.must_break(known)
    ways: list[list[Obligation]] = []
    cheapest = True
    while len(ways) < count and (dropped := choice.cheapest()) is not None:
        if not budget.left:
            return WaysOut(ways or _any_way_out(case, cost), cheapest and bool(ways))
        held = [each for each in case.obligations if each not in dropped]
        try:
            obstacle = case.obstacle(held, budget.at_most(budget.left / 3))
        except Undecided:
            choice.rule_out(dropped)
            cheapest = False
            continue
        if obstacle is None:
            ways.append(dropped)
            choice.spare_one_of(dropped)
        elif obstacle.relief:
            choice.must_break(obstacle)
        else:
            shrinking = budget.at_most(budget.left / 2)
            choice.drop_one_of(minimal_conflict(case, obstacle, shrinking).members)
    return WaysOut(ways or ([] if cheapest else _any_way_out(case, cost)), cheapest)


def _any_way_out(case: Case, cost: Callable[[Obligation], float]) -> list[list[Obligation]]:
    """Needs no search: the tasks whose blocks are hit, and a part of each direct obstacle."""
    dropped: list[Obligation] = list(case.tasks_in_the_way())
    while obstacle := next(
        case.direct_obstacles([o for o in case.obligations if o not in dropped]), None
    ):
        dropped.append(min(obstacle.members, key=cost))
    return [dropped]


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

    def rule_out(self, members: Sequence[Obligation]) -> None:
        """This very set, but not those that contain it."""
        terms = {index: 1 if each in members else -1 for each, index in self._dropped.items()}
        self._program.require(terms, at_most=len(members) - 1)

    def cheapest(self) -> list[Obligation] | None:
        solution = self._program.minimise(seconds=_CHOICE_SECONDS, options=QUICK_SEARCH)
        if not solution.found:
            return None
        return [each for each, index in self._dropped.items() if solution.values[index] > 0.5]

    def _variable(self, obligation: Obligation) -> int:
        if obligation not in self._dropped:
            self._dropped[obligation] = self._program.binary(self._cost(obligation))
        return self._dropped[obligation]
