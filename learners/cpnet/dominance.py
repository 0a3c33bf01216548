"""Dominance and consistency (Zanuttini 2011, sections 2.3.2 and 2.3.3).

Both are hard in general, so each search has a budget, past which it raises and never guesses.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import count, product
from math import prod

from .net import CPNet, CPNetError, Outcome
from .ordering import Penalty

# In outcomes met, times the variables in each.
SEARCH_BUDGET = 3_000_000

_State = tuple[str, ...]


def dominates(net: CPNet, better: Outcome, worse: Outcome) -> bool:
    return improving_sequence(net, worse, better) is not None


def improving_sequence(
    net: CPNet, worse: Outcome, better: Outcome, budget: int = SEARCH_BUDGET
) -> list[Outcome] | None:
    """Outcomes from `worse` to `better`, each a preferred swap of the last; None if there are none.

    No outcome dominates itself here, even in an inconsistent net.
    """
    net.check(worse)
    net.check(better)
    differing = [name for name in net.variables if worse[name] != better[name]]
    # Only these variables and their ancestors need ever change, and unconnected groups of them
    # can be improved one after the other.
    needed = _reachable(differing, net.parents)
    neighbours = {name: set(net.parents(name)) for name in needed}
    for name in needed:
        for parent in net.parents(name):
            neighbours[parent].add(name)
    sequence = [worse]
    for name in differing:
        if sequence[-1][name] == better[name]:
            continue
        part = _restricted(net, _reachable([name], neighbours.__getitem__))
        steps = _Search(part, better).run(worse, budget)
        if steps is None:
            return None
        sequence += [{**sequence[-1], **step} for step in steps]
    return sequence if differing else None


def _reachable(names: Iterable[str], next_to: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(names)
    waiting = list(found)
    while waiting:
        fresh = set(next_to(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def _restricted(net: CPNet, names: set[str]) -> CPNet:
    variables = {name: values for name, values in net.variables.items() if name in names}
    return CPNet(variables, [rule for name in variables for rule in net.rules_on(name)])


class _Search:
    """Best-first search, nearest to the target first. In an acyclic net it prunes in three ways.

    - A variable whose ancestors all have their final values can only improve from now on, so it
      must be at or below its own final value.
    - A variable that is right, as are all its descendants, need not change again ("suffix
      fixing", Boutilier et al. 2004).
    - Each flip lowers the `Penalty`, so at least one unit must remain for each wrong variable.
    """

    def __init__(self, net: CPNet, target: Outcome) -> None:
        self.net, self.target = net, target
        self.penalty = Penalty(net) if net.is_acyclic else None
        self.names = net.parents_first() if self.penalty else list(net.variables)
        self.floor = self.penalty(target) if self.penalty else 0

    def run(self, start: Outcome, budget: int) -> list[Outcome] | None:
        first, goal = (tuple(end[name] for name in self.names) for end in (start, self.target))
        place = {name: index for index, name in enumerate(self.names)}
        came_from: dict[_State, _State | None] = {first: None}
        age = count()
        waiting = [(0, 0, first)]
        while waiting:
            distance, _, state = heapq.heappop(waiting)
            if state == goal:
                return self._path(came_from, goal)
            outcome = self._outcome(state)
            for name, value in self._flips(outcome):
                index = place[name]
                after = (*state[:index], value, *state[index + 1 :])
                if after not in came_from:
                    came_from[after] = state
                    change = (value != goal[index]) - (state[index] != goal[index])
                    heapq.heappush(waiting, (distance + change, next(age), after))
            if len(came_from) * len(self.names) > budget:
                raise CPNetError(f"gave up comparing them after {len(came_from):,} outcomes")
        return None

    def _flips(self, outcome: Outcome) -> Iterator[tuple[str, str]]:
        net, target = self.net, self.target
        wrong = {name for name in self.names if outcome[name] != target[name]}
        free = _reachable(wrong, net.parents)
        if self.penalty:
            if self.penalty(outcome) - self.floor < len(wrong):
                return
            settled: set[str] = set()
            for name in self.names:
                if settled.issuperset(net.parents(name)):
                    if name not in wrong:
                        settled.add(name)
                    elif not net.prefers(name, target[name], outcome[name], outcome):
                        return
            free -= settled
        yield from (flip for flip in net.improvements(outcome) if flip[0] in free)

    def _outcome(self, state: _State) -> Outcome:
        return dict(zip(self.names, state, strict=True))

    def _path(self, came_from: dict[_State, _State | None], state: _State) -> list[Outcome]:
        path = []
        while (before := came_from[state]) is not None:
            path.append(self._outcome(state))
            state = before
        return path[::-1]


def is_consistent(net: CPNet) -> bool:
    return not improving_cycle(net)


def improving_cycle(net: CPNet, budget: int = SEARCH_BUDGET) -> list[Outcome]:
    """Improving swaps that lead back to their start; nothing if the net is consistent.

    If there is such a cycle, there is one that changes only the variables of one strongly
    connected component, so an acyclic net needs no search.
    """
    if net.is_acyclic:
        return []
    ancestors = {name: _reachable(net.parents(name), net.parents) for name in net.variables}
    seen: set[str] = set()
    for name in net.variables:
        if name in ancestors[name] and name not in seen:
            component = {other for other in ancestors[name] if name in ancestors[other]}
            seen |= component
            if cycle := _cycle_within(net, component, budget):
                return cycle
    return []


def _cycle_within(net: CPNet, component: set[str], budget: int) -> list[Outcome]:
    names = sorted(component.union(*map(net.parents, component)))
    part = CPNet(
        {name: net.variables[name] for name in names},
        [r for r in net.rules if r.variable in component],
    )
    size = prod(map(len, part.variables.values()))
    if size * len(names) > budget:
        raise CPNetError(f"a cycle of {len(component)} variables is too large to check")
    better: dict[_State, Sequence[_State]] = {}
    for state in product(*part.variables.values()):
        outcome = dict(zip(names, state, strict=True))
        better[state] = [tuple({**outcome, n: v}.values()) for n, v in part.improvements(outcome)]
    try:
        TopologicalSorter(better).prepare()
    except CycleError as error:
        rest = {name: values[0] for name, values in net.variables.items()}
        return [rest | dict(zip(names, state, strict=True)) for state in reversed(error.args[1])]
    return []
