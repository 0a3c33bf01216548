"""The forward-chaining, average-max planner (section 3.5), with discounting (9.4).

Departure: a situation that several paths reach is expanded once, so that the cost grows with the
depth instead of exponentially. The values are those of the thesis's tree.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .counts import Evidence, fingerprints
from .features import Floats, Ints
from .focus import MOST_SITUATIONS, Focus, sensor_of
from .theory import Theory

NEGLIGIBLE = 0.004  # the probability below which a branch is not followed
MOST_BRANCHES = 300_000
TRUST = 10  # how many observations of one choice the theories' word on it is worth


class Branches(NamedTuple):
    """Where each choice may lead. Choice number s * actions + a is action a in situation s."""

    utilities: Floats  # expected at once, by situation and action
    choices: Ints
    chances: Floats
    situations: Ints


class Model(NamedTuple):
    """The agent's theories, by the column that each predicts. Other features become unknown."""

    focus: Focus
    theories: Mapping[int, Theory]

    def branches(self, situations: Ints) -> Branches:
        frame = self.focus.frame
        actions = frame.language.unknown[frame.action]
        ticks = np.repeat(situations, actions, axis=0)
        choices = np.arange(len(ticks))
        ticks[:, frame.action] = choices % actions
        utilities = self.theories[frame.outcome].predict_rows(ticks) @ frame.goal.numbers
        chances = np.ones(len(ticks))
        for target in self.focus.predicted:
            predicted = self.theories[target].predict_rows(ticks) * chances[:, None]
            branch, codes = np.nonzero(predicted > max(NEGLIGIBLE, utilities.size / MOST_BRANCHES))
            ticks, choices, chances = ticks[branch], choices[branch], predicted[branch, codes]
            if target != frame.outcome:
                unchanged = codes == frame.blank[target]
                codes = np.where(unchanged, ticks[:, sensor_of(frame, target)], codes)
            ticks[:, target] = codes
        after = self.focus.situations(frame.advanced(ticks))
        return Branches(utilities.reshape(-1, actions), choices, chances, after)

    def reachable(self, situation: Ints, depth: int) -> Ints:
        """The situations in which a plan of this depth may have to act."""
        found = frontier = situation[None]
        for _ in range(depth - 1):
            after = self.branches(frontier).situations
            keys, first = np.unique(fingerprints(after), return_index=True)
            frontier = after[first[~np.isin(keys, fingerprints(found))]]
            found = np.concatenate([found, frontier])
            if not len(frontier) or len(found) > MOST_SITUATIONS:
                break
        return found[:MOST_SITUATIONS]


class Plan:
    """The expected utility of each action in each of some situations, `depth` steps ahead.

    Any other situation is taken to be worth their average. `bonus` is added to the utility of
    each later choice. `experience` holds ticks that began in these situations.
    """

    def __init__(
        self,
        model: Model,
        situations: Ints,
        depth: int,
        discount: float = 1.0,
        bonus: Floats | float = 0.0,
        experience: Evidence | None = None,
    ) -> None:
        self.model, self.discount = model, discount
        keys = fingerprints(situations)
        self._order = np.argsort(keys)
        self._keys = keys[self._order]
        branches = self._within(model.branches(situations))
        if experience is not None:
            branches = self._corrected(branches, experience)
        self._values = np.zeros(len(situations))
        for _ in range(depth - 1):
            self._values = (self._backed_up(branches) + bonus).max(axis=1)
        self._known: dict[int, Floats] = dict(
            zip(keys.tolist(), self._backed_up(branches), strict=True)
        )

    def _within(self, branches: Branches) -> Branches:
        """The branches that stay among the plan's situations, with these replaced by indices."""
        keys = fingerprints(branches.situations)
        places = np.searchsorted(self._keys, keys) % len(self._keys)
        kept = self._keys[places] == keys
        choices, chances = branches.choices[kept], branches.chances[kept]
        return Branches(branches.utilities, choices, chances, self._order[places[kept]])

    def _corrected(self, branches: Branches, experience: Evidence) -> Branches:
        """Weigh the theories against what did follow each choice, so their errors cannot last."""
        focus, frame = self.model.focus, self.model.focus.frame
        ticks, outcomes, weights = experience
        places = np.searchsorted(self._keys, fingerprints(focus.situations(ticks)))
        choices = self._order[places] * branches.utilities.shape[1] + ticks[:, frame.action]
        tries = np.bincount(choices, weights, branches.utilities.size) + TRUST
        after = focus.situations(frame.advanced(ticks))
        seen = self._within(Branches(branches.utilities, choices, weights / tries[choices], after))
        foreseen = branches.chances * TRUST / tries[branches.choices]
        earned = np.bincount(choices, weights * np.array(frame.goal.numbers)[outcomes], len(tries))
        utilities = (earned + TRUST * branches.utilities.ravel()) / tries
        return Branches(
            utilities.reshape(branches.utilities.shape),
            np.concatenate([branches.choices, seen.choices]),
            np.concatenate([foreseen, seen.chances]),
            np.concatenate([branches.situations, seen.situations]),
        )

    def _backed_up(self, branches: Branches) -> Floats:
        usual = self._values.mean()  # the worth of the branches that leave
        beyond = (self._values - usual)[branches.situations] * branches.chances
        future = np.bincount(branches.choices, beyond, branches.utilities.size) + usual
        worth: Floats = branches.utilities + self.discount * future.reshape(
            branches.utilities.shape
        )
        return worth

    def utilities(self, situation: Ints) -> Floats:
        """By action. A situation that the plan did not foresee is chained one step into it."""
        key = int(fingerprints(situation[None])[0])
        if key not in self._known:
            branches = self._within(self.model.branches(situation[None]))
            self._known[key] = self._backed_up(branches)[0]
        return self._known[key]
