"""The RALPH worlds as a Gymnasium environment, so that other learners can be tried in them."""

from random import Random
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .world import Layout, World

Readings = NDArray[np.int64]


class RalphEnvironment(gymnasium.Env[Readings, np.int64]):
    """An observation holds the index of each sensor's reading. The reward is Δu.

    No episode ends by itself: wrap it in `TimeLimit` for that.
    """

    def __init__(self, layout: Layout, render_mode: str | None = None) -> None:
        self.metadata = {"render_modes": ["ansi"], "render_fps": 8}
        self.layout, self.render_mode = layout, render_mode
        self._sensors = layout.sensors
        self.action_space = spaces.Discrete(len(layout.actions))
        self.observation_space = spaces.MultiDiscrete([len(s.values) for s in self._sensors])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Readings, dict[str, Any]]:
        super().reset(seed=seed)
        self.world = World(self.layout, Random(int(self.np_random.integers(2**63))))
        return self._readings(), {}

    def step(self, action: np.int64) -> tuple[Readings, float, bool, bool, dict[str, Any]]:
        utility = self.world.step(self.layout.actions[action])
        return self._readings(), float(utility), False, False, {}

    def render(self) -> Any:
        return self.world.picture() if self.render_mode == "ansi" else None

    def _readings(self) -> Readings:
        senses = self.world.senses()
        return np.array([sensor.code(senses[sensor.name]) for sensor in self._sensors], np.int64)
