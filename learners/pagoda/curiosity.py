"""Exploring where the agent is unsure, instead of at random (section 9.4, "Value of curiosity").

The incentives are in units of the spread of the utilities seen so far, so they assume no scale.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .counts import fingerprints
from .features import Floats, Ints
from .frame import Frame
from .settings import Settings

RECENT = 40  # the ticks for which a fruitless attempt is held against an action
FEW_SCENES = 30  # past this many combinations of readings, trying everything in each loses appeal
MOST_SCENES = 1000
SCENE_SHARE = 0.4


class Curiosity:
    """How often each action was tried with each reading, and in each scene (all the readings)."""

    def __init__(self, frame: Frame, settings: Settings) -> None:
        self.frame, self.settings = frame, settings
        self.actions = frame.language.unknown[frame.action]
        self.tries = np.zeros((frame.language.width, self.actions), dtype=np.int64)
        self.scenes: dict[int, list[int]] = {}
        self.fruitless: list[tuple[int, int]] = []
        self.utilities: list[float] = []  # the lowest, the highest and the recent average

    @property
    def spread(self) -> float:
        low, high, _ = self.utilities or [0.0] * 3
        return max(high, 0.0) - min(low, 0.0) or 1.0

    def _scene(self, tick: Ints) -> int:
        return int(fingerprints(tick[None, : self.frame.action])[0])

    def note(self, tick: Ints, situation: int, utility: float) -> None:
        action = int(tick[self.frame.action])
        self.tries[tick + self.frame.language.offsets, action] += 1
        if len(self.scenes) < MOST_SCENES:
            self.scenes.setdefault(self._scene(tick), [0] * self.actions)[action] += 1
        low, high, usual = self.utilities or [utility] * 3
        self.utilities = [min(low, utility), max(high, utility), usual + (utility - usual) / 100]
        if utility > usual + self.spread / 1000:
            self.fruitless.clear()
        else:
            self.fruitless = [*self.fruitless[1 - RECENT :], (situation, action)]

    def bonus(self, situations: Ints) -> Floats:
        """By situation and action: for being seldom tried with some reading, or for being habit.

        Habit settles near ties the same way each time. Without it an agent that cannot tell left
        from right turns to and fro, and never looks behind.
        """
        frame, settings = self.frame, self.settings
        in_all = self.tries[frame.language.starts[frame.action] :].diagonal()
        readings = situations[:, : frame.action]
        tries = self.tries[readings + frame.language.offsets[: frame.action]]
        known = (readings != frame.blank[: frame.action])[:, :, None]
        fewest = np.where(known, tries, in_all).min(axis=1) if frame.sensors else in_all[None]
        habit = settings.habit * in_all / (1 + in_all.sum())
        bonus: Floats = self.spread * (settings.curiosity / (1 + fewest) ** 2 + habit)
        return bonus

    def appeal(self, tick: Ints, situation: int) -> Floats:
        """The bonus, more for what is new to this scene, less for what was just tried in vain.

        Situations that look alike may differ, so a plan can go round in circles without the last.
        """
        tries = np.array(self.scenes.get(self._scene(tick), [0] * self.actions))
        feasible = min(1, FEW_SCENES / (1 + len(self.scenes))) ** 2
        novelty = SCENE_SHARE * self.settings.curiosity * feasible / (1 + tries) ** 2
        tried = [action for where, action in self.fruitless if where == situation]
        repeats = np.maximum(0, np.bincount(tried, minlength=self.actions) - 1)
        appeal: Floats = self.bonus(tick[None])[0]
        return appeal + self.spread * (novelty - self.settings.restlessness * repeats)

    def state(self) -> dict[str, Any]:
        return {
            "tries": self.tries.tolist(),
            "scenes": [[scene, list(tries)] for scene, tries in self.scenes.items()],
            "fruitless": list(map(list, self.fruitless)),
            "utilities": self.utilities,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.tries = np.array(state["tries"], dtype=np.int64)
        self.scenes = {scene: list(tries) for scene, tries in state["scenes"]}
        self.fruitless = [(where, action) for where, action in state["fruitless"]]
        self.utilities = list(state["utilities"])
