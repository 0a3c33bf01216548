"""The plainest learner, to compare with: how often each value was taken when it was on offer."""

from collections.abc import Sequence

import numpy as np

from .choices import Choice
from .tables import Utility, Variable


class Counts:
    def __init__(self, attributes: Sequence[Variable], smoothing: float = 1.0) -> None:
        self._attributes = attributes
        # For each value, the times that it was taken, and the times that chance would take it.
        self._tallies = [np.full((2, len(variable.values)), smoothing) for variable in attributes]

    def learn(self, choice: Choice) -> None:
        if choice.chosen is None or choice.worst:
            return
        for (taken, expected), values in zip(self._tallies, choice.options.T, strict=True):
            taken[values[choice.chosen]] += 1
            expected += np.bincount(values, minlength=len(expected)) / len(values)

    @property
    def utility(self) -> Utility:
        tallies = zip(self._attributes, self._tallies, strict=True)
        return Utility(self._attributes, {(v.name,): np.log(t[0] / t[1]) for v, t in tallies})
