"""The graph of reachable states, in compressed rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from ..iteration import Integers, Mask
from ..model import Model
from ..policy import Words, pack
from ..rbab import Floats
from . import machine
from .program import Program
from .runner import Runner

# Successors that are listed before any is looked up.
BATCH = 8192
# Once so many states are found, each that waits is guessed to lead to so many more.
MANY_STATES, OFFSPRING = 4000, 6
MAX_ROOM = 2**31 - 1


class Graph:
    """State s has the choices from first_choice[s], and choice c the branches from first_branch[c].

    The seeds are the first states. Goals are not expanded. `state_bytes` is what the solver will
    need for each state, which counts against the memory limit as the graph grows.
    """

    def __init__(
        self, model: Model, seeds: Sequence[int], rewards: bool, budget: Budget, state_bytes: int
    ) -> None:
        program = Program(model, rewards)
        width = program.width
        self.run = Runner()
        self._budget, self._rewards, self._width = budget, rewards, width
        # A state's words, table slots and rows; then a choice's and a branch's, the solver's too.
        self._costs = (8 * width + 17 + state_bytes, 48 if rewards else 14, 28 if rewards else 16)
        self._words = (0,) * width if width <= 2 else np.zeros(width)
        self._counts = np.array([0, len(seeds), 0, 0])
        self._batch = np.empty(BATCH * width, dtype=np.int64)
        self.states = pack(seeds, width).reshape(-1)
        self.goal = np.empty(0, dtype=np.bool_)
        self.first_choice = np.zeros(1, dtype=np.int32)
        self.action = self.first_branch = self.target = self._table = np.empty(0, dtype=np.int32)
        self.reward = self.probability = np.empty(0)
        self._explore(program)
        del self._table, self._batch
        _, self.size, choices, branches = self._counts.tolist()
        self.first_branch[choices] = branches
        self.states, self.goal = self.states[: self.size * width], self.goal[: self.size]
        self.first_choice = self.first_choice[: self.size + 1]
        self.first_branch = self.first_branch[: choices + 1]
        self.action, self.reward = self.action[:choices], self.reward[:choices]
        self.target, self.probability = self.target[:branches], self.probability[:branches]

    def _explore(self, program: Program) -> None:
        counts, frames, run = self._counts, program.depth + 2, self.run
        changes = np.empty(2 * self._width * frames, dtype=np.int64)
        stack = changes, np.empty(frames, dtype=np.int64), np.empty(frames)
        done, found, _, branches = counts.tolist()
        while done < found:
            self._make_room()
            steps = run(
                machine.expand,
                *(program.code, program.numbers, program.entry, self._words),
                *(self.states, self.goal, self.first_choice, self.action, self.reward),
                *(self.first_branch, self.probability, self._batch, *stack, counts, run.slice),
            )
            counts[1] = self._number(self._batch, found, self.target[branches : counts[3]])
            if counts[0] == done:  # One state has more successors than the batch holds.
                self._batch = np.empty(4 * len(self._batch), dtype=np.int64)
            done, found, _, branches = counts.tolist()
            run.spend(steps)
            if found > MANY_STATES:
                run.foresee(OFFSPRING * (found - done) / max(1, done))
            self._budget.progress(f"Found {found:,} states, {found - done:,} to explore")
        self._check_memory(0)

    def _number(self, batch: Words, found: int, rows: Integers) -> int:
        return self.run(machine.number, batch, self._words, self.states, found, self._table, rows)

    def _check_memory(self, ahead: int) -> None:
        done, found, choices, branches = self._counts.tolist()
        # The states that wait are taken to have as many choices as those explored.
        scale = found / done if done > BATCH else 1
        sizes = (found, choices * scale, max(branches * scale, ahead))
        needed = sum(cost * size for cost, size in zip(self._costs, sizes, strict=True))
        needed += 2 * ahead * self._costs[0]
        if max(sizes) > MAX_ROOM / 4:
            needed = max(needed, self._budget.memory + 1)
        amount = "at least " if done < found else ""
        reason = f"there are {amount}{found:,} states and about {sizes[2]:,.0f} transitions"
        self._budget.reserve(needed, reason)

    def _make_room(self) -> None:
        """For another batch, and well beyond: pages that are never written cost nothing."""
        done, found, choices, branches = self._counts.tolist()
        width, batch = self._width, len(self._batch) // self._width
        self._check_memory(batch - BATCH)
        if found + batch + 1 >= len(self.goal):
            room = 1 << (_ahead(found) * 3 // 4 + batch).bit_length()
            self._table = np.zeros(2 * room, dtype=np.int32)
            self.states = _grown(self.states, found * width, room * width)
            self.goal = _grown(self.goal, done, room)
            self.first_choice = _grown(self.first_choice, done + 1, room)
            for first in range(0, found, BATCH):
                rows = np.empty(min(BATCH, found - first), dtype=np.int32)
                self._number(self.states[first * width :], first, rows)
        if branches + batch + 1 >= len(self.target):
            room = _ahead(branches) + 2 * batch
            self.target = _grown(self.target, branches, room)
            self.probability = _grown(self.probability, branches, room)
            self.action = _grown(self.action, choices, room)
            self.first_branch = _grown(self.first_branch, choices, room)
            self.reward = _grown(self.reward, choices, room) if self._rewards else self.reward


def _ahead(count: int) -> int:
    return count * (4 if count < 2**21 else 2)


def _grown[Scalar: np.generic](array: NDArray[Scalar], used: int, room: int) -> NDArray[Scalar]:
    larger = np.empty(room, dtype=array.dtype)
    larger[:used] = array[:used]
    return larger


class GraphBackups:
    """Bellman backups on a graph, for the reward criteria."""

    def __init__(self, graph: Graph, goal_reward: float) -> None:
        self._graph = graph
        options = np.diff(graph.first_choice)
        self.terminal: Mask = options == 0
        self._live = np.flatnonzero(options)
        self._options = options[self._live]
        self._first_choice = graph.first_choice[self._live].astype(np.intp)
        self._first_branch = graph.first_branch[:-1].astype(np.intp)
        self._target = graph.target.astype(np.intp)
        self._goal_rewards = goal_reward * graph.goal

    def sweep(self, values: Floats, discount: float, choices: Integers | None = None) -> Floats:
        graph, best = self._graph, np.zeros(len(values))
        weighted = (discount * values + self._goal_rewards)[self._target]
        weighted *= graph.probability
        q = np.add.reduceat(weighted, self._first_branch)
        if len(graph.reward):
            q += graph.reward
        best[self._live] = tops = np.maximum.reduceat(q, self._first_choice)
        if choices is not None:
            tied = np.where(q == tops.repeat(self._options), graph.action, MAX_ROOM)
            choices[:] = -1
            choices[self._live] = np.minimum.reduceat(tied, self._first_choice)
        return best
