"""Exploring where the agent is unsure, instead of at random (section 9.4, "Value of curiosity").

The incentives are in units of the utilities seen so far, so they assume no scale.
"""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np

from .counts import fingerprints
from .features import Floats, Ints
from .focus import MOST_BANDS
from .frame import Frame
from .settings import Settings

RECENT = 100  # how many fruitless attempts are held against their actions
FUTILE = 3  # how many of those an attempt counts for if it changed nothing at all
FEW_SCENES = 100  # past this many combinations of readings, trying everything in each loses appeal
MOST_SCENES = 1000


class Curiosity:
    """How often each action was tried with each reading, and in each scene (all the readings)."""

    def __init__(self, frame: Frame, settings: Settings) -> None:
        self.frame, self.settings = frame, settings
        self.actions = frame.language.unknown[frame.action]
        self.tries = np.zeros((frame.language.width, self.actions), dtype=np.int64)
        self.scenes: dict[int, list[int]] = {}
        self.fruitless: list[tuple[int, int]] = []
        self.last = 0.0
        self.utilities: list[float] = []  # lowest, highest, recent average, average size

    @property
    def spread(self) -> float:
        low, high, *_ = self.utilities or [0.0] * 4
        return max(high, 0.0) - min(low, 0.0) or 1.0

    @property
    def stake(self) -> float:
        """The size of an ordinary tick's utility."""
        return (self.utilities[3] if self.utilities else 0.0) or self.spread

    def _scene(self, tick: Ints) -> int:
        return int(fingerprints(tick[None, : self.frame.action])[0])

    def note(self, tick: Ints, situation: int, utility: float, nothing_changed: bool) -> None:
        action = int(tick[self.frame.action])
        self.tries[tick + self.frame.language.offsets, action] += 1
        if len(self.scenes) < MOST_SCENES:
            self.scenes.setdefault(self._scene(tick), [0] * self.actions)[action] += 1
        self.last = utility
        low, high, usual, size = self.utilities or [utility, utility, utility, abs(utility)]
        self.utilities = [min(low, utility), max(high, utility), usual + (utility - usual) / 100]
        self.utilities.append(size + (abs(utility) - size) / 100)
        if utility > usual + self.spread / 1000:
            self.fruitless.clear()
        else:
            attempts = [(situation, action)] * (FUTILE if nothing_changed else 1)
            self.fruitless = (self.fruitless + attempts)[-RECENT:]

    def _times_taken(self) -> Ints:
        return self.tries[self.frame.language.starts[self.frame.action] :].diagonal()

    def _tries_near(self, column: int) -> Ints:
        """By reading. A fine sensor's neighbouring levels count too, and "unknown" is not new."""
        feature, start = self.frame.language.features[column], self.frame.language.starts[column]
        tries = self.tries[start : start + feature.unknown]
        if (
            feature.ordered
            and (reach := (np.count_nonzero(tries.any(axis=1)) - 1) // MOST_BANDS) > 0
        ):
            below = np.concatenate([tries[:1] * 0, tries]).cumsum(axis=0)
            codes = np.arange(len(tries))
            tries = (
                below[np.minimum(codes + reach + 1, len(tries))]
                - below[np.maximum(codes - reach, 0)]
            )
        return np.concatenate([tries, self._times_taken()[None]])

    def novelty(self, situations: Ints) -> Floats:
        """By situation and action: a bonus for being seldom tried with one of the readings."""
        fewest = np.tile(self._times_taken(), (len(situations), 1))
        for column in self.frame.sensors:
            np.minimum(fewest, self._tries_near(column)[situations[:, column]], out=fewest)
        bonus: Floats = self.spread * self.settings.curiosity / (1 + fewest) ** 2
        return bonus

    def appeal(self, tick: Ints) -> Floats:
        """Novelty, and more for the actions that are new to this very scene."""
        tries = np.array(self.scenes.get(self._scene(tick), [0] * self.actions))
        feasible = min(1, FEW_SCENES / (1 + len(self.scenes))) ** 2
        appeal: Floats = self.novelty(tick[None])[0]
        appeal += self.stake * self.settings.curiosity * feasible / (1 + tries) ** 2
        return appeal

    def doubts(self, situation: int, expected: float, horizon: float, random: Random) -> Floats:
        """Corrections for a plan that takes situations that look alike to be the same.

        Such a plan goes round in circles, hoping. So what was just tried here in vain loses
        worth, and habit settles near ties the same way each time: an agent that turns left and
        right by turns never looks behind. Both count as far as the plan promises better times.
        """
        if not self.fruitless:
            return np.zeros(self.actions)
        promise = max(0.0, expected - self.last * horizon)
        tried = [action for where, action in self.fruitless if where == situation]
        repeats = np.maximum(0, np.bincount(tried, minlength=self.actions) - 1)
        # Equal penalties would send it round the actions in turn, which is one more circle.
        repeats = repeats * [2 * random.random() for _ in repeats]
        habit = self._times_taken() / self._times_taken().sum()
        doubts: Floats = self.settings.habit * habit - self.settings.restlessness * repeats
        return promise * doubts

    def state(self) -> dict[str, Any]:
        return {
            "tries": self.tries.tolist(),
            "scenes": [[scene, list(tries)] for scene, tries in self.scenes.items()],
            "fruitless": list(map(list, self.fruitless)),
            "utilities": self.utilities,
            "last": self.last,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.tries = np.array(state["tries"], dtype=np.int64)
        self.scenes = {scene: list(tries) for scene, tries in state["scenes"]}
        self.fruitless = [(where, action) for where, action in state["fruitless"]]
        self.utilities, self.last = list(state["utilities"]), state["last"]
