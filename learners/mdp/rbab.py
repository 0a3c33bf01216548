"""Rule-based action backups on arrays (Zanuttini 2011, 5.4.2).

A function of the current and next state is an array with an axis for each variable and one for
its primed copy, of length 1 where the function does not depend on it. Leading axes are a batch.

Departures from the thesis:
- Arrays replace decision diagrams.
- The rule for `prob` includes the remainder, which the printed rule omits.
- x' is identified with x (Proposition 5.6) as soon as no effect to come writes x, unless the
  caller keeps it. That holds arrays near 2^n entries, where F-values need up to 4^n.
- Conflicting effects are allowed, and setting wins. The primed axis of such a variable has a
  third entry, "already set", which clearing leaves alone.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from .conflicts import conflicts
from .effects import Chance, Effect, Reward, When, written
from .errors import PlanningError
from .formulas import AllOf, Formula, Literal

type Floats = NDArray[np.float64]

# Each takes two of numpy's 64 axes, and a batch takes one.
MAX_VARIABLES = 31

WHOLE, HALVES = slice(None), (slice(0, 1), slice(1, 2))


class Rules:
    """The backup rules over an ordered list of variables.

    With `lucky`, a chance is worth its best outcome instead of the mean.
    """

    def __init__(self, variables: Sequence[str], lucky: bool = False) -> None:
        self.count, self._lucky = len(variables), lucky
        self.current = {name: place - 2 * self.count for place, name in enumerate(variables)}
        self.primed = {name: place - self.count for place, name in enumerate(variables)}

    def as_next(self, values: Floats) -> Floats:
        """V', from values listed by state code."""
        return values.reshape(values.shape[:-1] + (1,) * self.count + (2,) * self.count)

    def by_state(self, function: NDArray[np.generic]) -> Floats:
        """A function of the current state alone, listed by state code."""
        batch = function.shape[: function.ndim - 2 * self.count]
        full = np.broadcast_to(function, batch + (2,) * self.count + (1,) * self.count)
        return np.array(full, dtype=np.float64, order="C").reshape(*batch, -1)

    def truth(self, formula: Formula) -> NDArray[np.bool_]:
        shape = [1] * (2 * self.count)
        if isinstance(formula, Literal):
            shape[self.current[formula.variable]] = 2
            return np.array([not formula.value, formula.value]).reshape(shape)
        conjunction = isinstance(formula, AllOf)
        if not formula.parts:
            return np.full(shape, conjunction)
        return reduce(
            np.logical_and if conjunction else np.logical_or, map(self.truth, formula.parts)
        )

    def backup(
        self,
        effect: Effect,
        function: Floats,
        keep: Collection[str] = (),
        contested: Collection[str] | None = None,
    ) -> Floats:
        """RBAB(effect, function), with only the variables in `keep` still primed.

        Keeping all gives the F-value, keeping none the Q-value. The result may be a view.
        """
        if contested is None:
            contested = [conflict.variable for conflict in conflicts(effect)]
        for name in contested:
            function = function.take([0, 1, 1], self.primed[name], mode="clip")
        function = self._backup(effect, function, set(keep))
        for name in contested:
            if function.shape[self.primed[name]] == 3:
                function = function.take([0, 1], self.primed[name])
        return function

    def _backup(self, effect: Effect, function: Floats, live: set[str]) -> Floats:
        if len(live) < self.count:
            function = self.identify(function, live | written(effect))
        if isinstance(effect, Literal):
            axis = self.primed[effect.variable]
            if function.shape[axis] < 3:
                return self.restrict(function, (effect,))
            if effect.value:
                return function.take([2], axis)
            return function.take([0, 0, 2] if effect.variable in live else [0], axis)
        if isinstance(effect, Reward):
            return function + effect.amount
        if isinstance(effect, When):
            then = self._backup(effect.effect, function, live)
            return np.where(self.truth(effect.condition), then, self.identify(function, live))
        if isinstance(effect, Chance):
            drawn = ((p, self._backup(branch, function, live)) for p, branch in effect.outcomes)
            if self._lucky:
                return reduce(np.maximum, (value for _, value in drawn))
            return reduce(np.add, (p * value for p, value in drawn))
        # Literals go first: each halves the array for free.
        parts = sorted(effect.parts, key=lambda part: not isinstance(part, Literal))
        lives = [live]
        for part in parts[:0:-1]:
            lives.append(lives[-1] | written(part))
        for part in parts:
            function = self._backup(part, function, lives.pop())
        return function

    def restrict(self, function: Floats, literals: Iterable[Literal]) -> Floats:
        """A view with these primed variables fixed: the thesis's ∃x'(F ∧ x')."""
        return self.fix(function, {self.primed[name]: value for name, value in literals})

    def foresee(self, function: Floats, forecast: Mapping[str, float]) -> Floats:
        """The mean over these primed variables, each true with its probability (5.8)."""
        for name, p in forecast.items():
            if name not in self.primed or not 0 <= p <= 1:
                raise PlanningError(f"a forecast gives variables a probability, not {name!r}: {p}")
            true, false = (self.restrict(function, [Literal(name, v)]) for v in (True, False))
            function = p * true + (1 - p) * false
        return function

    def fix(self, function: Floats, values: dict[int, bool]) -> Floats:
        shape = function.shape
        index = [WHOLE] * len(shape)
        for axis, value in values.items():
            if shape[axis] > 1:
                index[axis] = HALVES[value]
        return function[tuple(index)] if index else function

    def identify(self, function: Floats, keep: Collection[str] = ()) -> Floats:
        """A view in which every variable not kept persists: x' = x."""
        shape = list(function.shape)
        axes = [axis for name, axis in self.primed.items() if shape[axis] > 1 and name not in keep]
        if not axes:
            return function
        strides = list(function.strides)
        for primed in axes:
            current = primed - self.count
            strides[current] = strides[primed] + (strides[current] if shape[current] > 1 else 0)
            shape[current], shape[primed] = 2, 1
        return as_strided(function, shape, strides, writeable=False)
