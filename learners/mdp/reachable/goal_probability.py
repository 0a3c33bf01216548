"""The maximum probability of reaching a goal, between proven bounds.

The graph alone decides which states are worth 0 or 1. For the others, iterating from above
would stall wherever a policy can circle for ever, so each such end component is merged into one
state first. Both bounds then converge on the value (interval iteration).
"""

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from ..iteration import Integers, Mask, Result
from ..rbab import Floats
from . import elimination, kernels
from .graph import Graph

STATE_BYTES = 80


def goal_probability(graph: Graph, budget: Budget) -> Result:
    budget.progress(f"Analysing {graph.size:,} states")
    solver = _Solver(graph)
    hopeful, sure = solver.decide()
    values, error = sure.astype(np.float64), 0.0
    if (unknown := hopeful & ~sure).any():
        values, error = solver.bound(unknown, values, hopeful.astype(np.float64), budget)
    # The last entry serves the states whose choice is -1.
    actions = np.append(graph.action, np.int32(-1))[solver.chosen]
    return Result(values, actions[None], error)


class _Solver:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.run = graph, graph.run
        self.chosen = np.full(graph.size, -1, dtype=np.int32)
        self._rows = (graph.first_choice, graph.first_branch, graph.target)
        self._owner = np.empty(len(graph.action), dtype=np.int32)
        self._blocked = np.zeros(len(graph.action), dtype=np.bool_)
        self._queue = np.empty(graph.size, dtype=np.int32)
        self._links = (np.zeros(graph.size + 1, dtype=np.int32), np.empty_like(graph.target))
        self.run(kernels.link, *self._rows, self._owner, *self._links)

    def _search(self, seeds: NDArray[np.integer]) -> tuple[object, ...]:
        """The first arguments of a backward search from these states."""
        self.run.spend(len(self.graph.target) // 2)
        self._queue[: len(seeds)] = seeds
        return (*self._links, self._owner, self._blocked, self._queue, len(seeds))

    def _attract(self, seeds: NDArray[np.integer]) -> Mask:
        reached = np.zeros(self.graph.size, dtype=np.bool_)
        reached[seeds] = True
        self.run(kernels.attract, *self._search(seeds), reached, self.chosen)
        return reached

    def _avoid(self, lost: Mask, kept: Mask, options: Integers) -> None:
        kept &= ~lost
        self.run(kernels.avoid, *self._search(np.flatnonzero(lost)), kept, options)

    def decide(self) -> tuple[Mask, Mask]:
        """The states from which the goal is possible, and those from which it is certain."""
        goals = np.flatnonzero(self.graph.goal)
        hopeful = reached = self._attract(goals)
        sure, options = np.ones_like(hopeful), np.diff(self.graph.first_choice)
        while (lost := sure & ~reached).any():
            self._avoid(lost, sure, options)
            reached = self._attract(goals)
        return hopeful, sure

    def _components(self, states: Integers, leader: Integers) -> Integers:
        mark = np.full(self.graph.size, kernels.CLOSED, dtype=np.int32)
        mark[states] = kernels.UNSEEN
        order, work = np.empty_like(states), np.empty(5 * len(states), dtype=np.int32)
        self.run.spend(2 * self._branches(states))
        self.run(kernels.components, *self._rows, self._blocked, states, mark, leader, order, work)
        return order

    def _branches(self, states: Integers) -> int:
        first_choice, first_branch, _ = self._rows
        return int(
            (first_branch[first_choice[states + 1]] - first_branch[first_choice[states]]).sum()
        )

    def _merge(self, unknown: Mask) -> tuple[Integers, Integers]:
        """The states in sweeping order, and the leader of each one's maximal end component.

        Afterwards only the choices that stay within an end component are unblocked.
        """
        np.logical_not(unknown[self._owner], out=self._blocked)
        leader = np.arange(self.graph.size, dtype=np.int32)
        options = np.diff(self.graph.first_choice)
        circling, states = unknown.copy(), np.flatnonzero(unknown).astype(np.int32)
        order = self._components(states, leader)
        while self.run(kernels.confine, *self._rows, self._blocked, states, leader, options):
            self._avoid(circling & (options == 0), circling, options)
            leader[states] = states
            states = states[circling[states]]
            self._components(states, leader)
        rank = np.empty_like(leader)
        rank[order] = np.arange(len(order))
        return order[rank[leader[order]].argsort(kind="stable")], leader

    def bound(
        self, unknown: Mask, lower: Floats, upper: Floats, budget: Budget
    ) -> tuple[Floats, float]:
        states, leader = self._merge(unknown)
        exits = np.full_like(leader, -1)
        done, sweeps, eliminated = 0, 1, False
        while len(states):
            work = 2 * self._branches(states)
            sweeps = max(1, min(sweeps, self.run.slice // work, budget.sweeps - done))
            self.run.spend(sweeps * work)
            arguments = (self.graph.probability, states, leader, lower, upper, exits, sweeps)
            done += self.run(kernels.tighten, *self._rows, *arguments)
            count = np.count_nonzero(leader[states] == states)
            # By now the sweeps have cost about as much as eliminating would.
            if not eliminated and count <= elimination.MAX_GROUPS and done > 64 + count**2 / 2000:
                elimination.close_bounds(self.graph, states, leader, lower, upper, exits)
                eliminated = True
            gaps = upper[leader[states]] - lower[leader[states]]
            budget.progress(f"Sweep {done:,}, within {gaps.max() / 2:.1e}")
            if gaps.max() <= 2 * budget.tolerance or done >= budget.sweeps:
                break
            states, sweeps = states[gaps > budget.tolerance / 16], 1 + done // 2
        # In an end component, every state heads for the one that has the best way out.
        ways_out = exits[exits >= 0]
        self._attract(self._owner[ways_out])
        self.chosen[self._owner[ways_out]] = ways_out
        return ((lower + upper) / 2)[leader], float(abs(upper - lower)[leader].max()) / 2
