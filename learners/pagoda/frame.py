"""The columns of one tick of experience: senses, memories, the action, and what came next.

Memories relax the time contiguity assumption (appendix C). The agent keeps the last reading of
each sensor, its last few actions, and which way each ordered sensor last moved. One more
column is kept for a hidden state that lasts, should the agent discover one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .evaluation import ACTION
from .features import Feature, Ints, Language, PagodaError, Value

FELL, ROSE = OFF, ON = 0, 1
MOST_FEATURES, MOST_READINGS, MOST_ACTIONS = 32, 1024, 16


class Latch(NamedTuple):
    """Defines the hidden state: an action taken at a reading turns it on, an outcome off."""

    action: int
    sensor: int
    reading: int
    outcome: int


class Frame:
    """A sensor that has the goal's name reads the last outcome."""

    def __init__(
        self, sensors: Sequence[Feature], goal: Feature, actions: Sequence[Value], memory: int
    ) -> None:
        if len(sensors) > MOST_FEATURES or len(actions) > MOST_ACTIONS:
            raise PagodaError(f"the limits are {MOST_FEATURES} features and {MOST_ACTIONS} actions")
        if sum(len(sensor.values) for sensor in sensors) > MOST_READINGS:
            raise PagodaError(f"the features may have at most {MOST_READINGS} values in all")
        self.goal = goal
        features = list(sensors)
        self.sensors = range(len(sensors))
        self.action = len(features)
        action = Feature(ACTION, actions or ("none",))
        features.append(action)
        self.copies: dict[int, int] = {}  # a memory's column, and the one it is copied from
        self.trends: dict[int, int] = {}
        self.hidden: int | None = None
        self.latch: Latch | None = None
        if memory:
            self._remember(features, goal, memory)
            self.hidden = len(features)
            features.append(Feature("hidden state", ("off", "on")))
        self.memories = range(self.action + 1, len(features))
        self.present = range(len(features))
        self.outcome = len(features)
        features.append(replace(goal, name=f"next {goal.name}"))
        self.next: dict[int, int] = {}
        for column, sensor in enumerate(sensors):
            if sensor.name != goal.name:
                self.next[column] = len(features)
                features.append(replace(sensor, name=f"next {sensor.name}"))
            elif sensor == goal:
                self.next[column] = self.outcome
            else:
                raise PagodaError(f"the feature and the goal called {goal.name!r} must be alike")
        self.language = Language(features)
        self.blank = np.array(self.language.unknown)

    def _remember(self, features: list[Feature], goal: Feature, memory: int) -> None:
        for column, feature in enumerate(features[: self.action + 1]):
            if feature.name == goal.name:
                continue
            self.copies[len(features)] = column
            features.append(replace(feature, name=f"previous {feature.name}"))
            if feature.ordered:
                self.trends[len(features)] = column
                features.append(Feature(f"last change of {feature.name}", ("down", "up")))
        for ago in range(2, memory + 1):
            self.copies[len(features)] = len(features) - 1
            features.append(replace(features[self.action], name=f"action {ago} ticks ago"))

    def source(self, column: int) -> int | None:
        """What must be known now for a memory to be known at the next tick."""
        if column == self.hidden and self.latch:
            return self.latch.sensor
        return self.copies.get(column, self.trends.get(column))

    def advanced(self, ticks: Ints) -> Ints:
        """The situations that follow these ticks, with nothing yet done in them."""
        after = np.tile(self.blank, (len(ticks), 1))
        after[:, list(self.next)] = ticks[:, list(self.next.values())]
        after[:, list(self.copies)] = ticks[:, list(self.copies.values())]
        if self.trends:
            trends, sensors = list(self.trends), list(self.trends.values())
            old, new = ticks[:, sensors], after[:, sensors]
            moved = (old != new) & (np.maximum(old, new) < self.blank[sensors])
            after[:, trends] = np.where(moved, np.where(new > old, ROSE, FELL), ticks[:, trends])
        if latch := self.latch:
            sets = (ticks[:, self.action] == latch.action) & (
                ticks[:, latch.sensor] == latch.reading
            )
            clears = ticks[:, self.outcome] == latch.outcome
            after[:, self.hidden] = np.where(clears, OFF, np.where(sets, ON, ticks[:, self.hidden]))
        return after
