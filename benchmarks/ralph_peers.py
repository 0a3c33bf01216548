"""Tabular reinforcement learners to compare with PAGODA. They have the agent's interface."""

from array import array
from collections import Counter, defaultdict

import numpy as np

DISCOUNT = 0.9


class Tabular:
    """A state is every reading but the last Δu; with `memory`, that too, and the last action."""

    def __init__(self, layout, memory):
        self.actions, self.memory, self.last = layout.actions, memory, None

    def state(self, senses):
        readings = tuple(value for name, value in senses.items() if name != "Δu")
        return (*readings, senses["Δu"], self.last) if self.memory else readings

    def observe(self, senses, utility, action, after):
        state = self.state(senses)
        self.last = action
        self.learn(state, self.actions.index(action), utility, self.state(after))

    def best(self, values, random):
        top = max(values)
        return random.choice([a for a, v in zip(self.actions, values, strict=True) if v == top])


class QLearning(Tabular):
    def __init__(self, layout, memory, rate, randomness, start):
        super().__init__(layout, memory)
        self.rate, self.randomness = rate, randomness
        self.values = defaultdict(lambda: [start] * len(self.actions))

    def act(self, senses, random):
        if random.random() < self.randomness:
            return random.choice(self.actions)
        return self.best(self.values[self.state(senses)], random)

    def learn(self, state, action, utility, after):
        target = utility + DISCOUNT * max(self.values[after])
        self.values[state][action] += self.rate * (target - self.values[state][action])


class RMax(Tabular):
    """A choice tried fewer than `known` times is worth `hope`. The model keeps learning after."""

    def __init__(self, layout, memory, known, hope, randomness):
        super().__init__(layout, memory)
        self.known, self.hope, self.randomness = known, hope, randomness
        self.index, self.tries = {}, Counter()
        self.steps = array("q")  # choice, next state and utility, for each tick
        self.values = np.zeros((0, len(self.actions)))

    def act(self, senses, random):
        place = self.index.get(self.state(senses), len(self.values))
        if place >= len(self.values) or random.random() < self.randomness:
            return random.choice(self.actions)
        return self.best(self.values[place].tolist(), random)

    def learn(self, state, action, utility, after):
        here, there = (self.index.setdefault(s, len(self.index)) for s in (state, after))
        choice = here * len(self.actions) + action
        self.steps.extend((choice, there, utility))
        self.tries[choice] += 1
        if self.tries[choice] == self.known or len(self.steps) // 3 % 25 == 0:
            self.solve()

    def solve(self):
        size = len(self.index) * len(self.actions)
        choices, afters, utilities = np.array(self.steps).reshape(-1, 3).T.copy()
        tries, earned = np.bincount(choices, minlength=size), np.bincount(choices, utilities, size)
        shares = DISCOUNT / tries[choices]
        at_once = np.where(tries < self.known, self.hope, earned / np.maximum(tries, 1))
        shares[tries[choices] < self.known] = 0
        worth = np.full(len(self.index), float(self.hope))
        worth[: len(self.values)] = self.values.max(axis=1)
        for _ in range(15):  # from the last solution, so few sweeps are needed
            values = at_once + np.bincount(choices, shares * worth[afters], size)
            self.values = values.reshape(len(self.index), -1)
            worth = np.ascontiguousarray(self.values.T).max(axis=0)
