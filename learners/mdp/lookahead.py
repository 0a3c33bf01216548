"""Acting on F-values: revisions and forecasts without solving again (Zanuttini 2011, 5.5-5.9)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

from .effects import Effect, in_state, read
from .errors import Irrevisable, PlanningError, TooLarge
from .formulas import holds
from .fvalues import FValue
from .model import Action, MaxReward, Model, StateCodes
from .policy import Policy
from .rbab import Floats, Rules

MAX_HELD_ENTRIES = 2**22


class Lookahead:
    """One step under the current actions, then the given values (listed by state code).

    An action's F-value is computed when first needed, and revised from then on. F-values take
    up to 4^n entries, so once there is no room for one, its action is backed up each time.
    """

    def __init__(self, model: Model, values: Floats, discount: float) -> None:
        self.model = model
        self._rules = Rules(model.variables)
        self._goal = self._rules.by_state(self._rules.truth(model.goal)) > 0
        self._next = np.where(self._goal, model.goal_reward, discount * values)
        self._f_values: dict[str, FValue] = {}

    @classmethod
    def of(cls, model: Model, policy: Policy) -> Lookahead:
        criterion = policy.criterion
        if not isinstance(criterion, MaxReward) or criterion.horizon is not None:
            raise PlanningError("looking ahead needs a policy for discounted reward, no horizon")
        if policy.states is not None:
            raise PlanningError("looking ahead needs a whole policy, one that covers every state")
        return cls(model, policy.values, criterion.discount)

    def revise(self, action: Action) -> bool:
        """Replace or add an action. True if its F-value was revised rather than dropped."""
        old = next((known for known in self.model.actions if known.name == action.name), None)
        Model(self.model.variables, [action]).check()
        f_value = self._f_value(old) if old and self._has_room(action) else None
        self._f_values.pop(action.name, None)
        if f_value:
            with suppress(Irrevisable, TooLarge):
                f_value.revise(action)
                self._f_values[action.name] = f_value
        self.model = self.model.with_actions([action])
        return action.name in self._f_values

    def q_values(self, forecast: Mapping[str, float] | None = None) -> Floats:
        """Q[action, state code], minus infinity where the action is impossible or the run over."""
        table = np.full((len(self.model.actions), len(self._next)), -np.inf)
        for row, action in zip(table, self.model.actions, strict=True):
            able = self._rules.by_state(self._rules.truth(action.precondition)) > 0
            f_value = self._f_value(action)
            q = f_value.q_values(forecast) if f_value else self._backup(action.effect, forecast)
            np.copyto(row, q, where=able & ~self._goal)
        return table

    def options(
        self, state: Iterable[str], forecast: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """The Q-value of each possible action, best first.

        A forecast gives the probability that some variables are true in the next state.
        """
        codes = StateCodes(self.model.variables)
        code = codes.encode(state)
        true, found = codes.decode(code), {}
        for action in () if self._goal[code] else self.model.actions:
            if holds(action.precondition, true):
                if f_value := self._f_values.get(action.name):
                    q = f_value.q_values(forecast)
                else:  # For one state, a whole F-value is not worth computing.
                    q = self._backup(in_state(action.effect, true), forecast)
                found[action.name] = float(q[code])
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    def _f_value(self, action: Action) -> FValue | None:
        if action.name not in self._f_values and self._has_room(action):
            self._f_values[action.name] = FValue(self.model.variables, action, self._next)
        return self._f_values.get(action.name)

    def _has_room(self, action: Action) -> bool:
        held = sum(f.entries for name, f in self._f_values.items() if name != action.name)
        return held + (len(self._next) << len(read(action.effect))) <= MAX_HELD_ENTRIES

    def _backup(self, effect: Effect, forecast: Mapping[str, float] | None) -> Floats:
        rules = self._rules
        foreseen = rules.foresee(rules.as_next(self._next), forecast or {})
        return rules.by_state(rules.backup(effect, foreseen))
