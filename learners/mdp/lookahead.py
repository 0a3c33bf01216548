"""Acting on F-values: revisions and forecasts without solving again (Zanuttini 2011, 5.5-5.9)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from .errors import Irrevisable, PlanningError
from .formulas import holds
from .fvalues import FValue
from .model import Action, MaxReward, Model, StateCodes
from .policy import Policy
from .rbab import Floats, Rules


class Lookahead:
    """One step under the current actions, then the given values (listed by state code).

    An action's F-value is computed when first needed, and revised from then on.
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

    def f_value(self, name: str) -> FValue:
        if name not in self._f_values:
            action = next((action for action in self.model.actions if action.name == name), None)
            if action is None:
                raise PlanningError(f"{name!r} is not an action of the model")
            self._f_values[name] = FValue(self.model.variables, action, self._next)
        return self._f_values[name]

    def revise(self, action: Action) -> bool:
        """Replace or add an action. True if its F-value was revised rather than recomputed."""
        revised = any(old.name == action.name for old in self.model.actions)
        if revised:
            try:
                self.f_value(action.name).revise(action)
            except Irrevisable:
                revised = False
        if not revised:
            self._f_values[action.name] = FValue(self.model.variables, action, self._next)
        self.model = self.model.with_actions([action])
        return revised

    def q_values(self, forecast: Mapping[str, float] | None = None) -> Floats:
        """Q[action, state code], minus infinity where the action is impossible or the run over."""
        table = np.full((len(self.model.actions), len(self._next)), -np.inf)
        for row, action in zip(table, self.model.actions, strict=True):
            able = self._rules.by_state(self._rules.truth(action.precondition)) > 0
            np.copyto(row, self.f_value(action.name).q_values(forecast), where=able & ~self._goal)
        return table

    def options(
        self, state: Iterable[str], forecast: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """The Q-value of each possible action, best first.

        A forecast gives the probability that some variables are true in the next state.
        """
        codes = StateCodes(self.model.variables)
        code = codes.encode(state)
        found = {
            action.name: float(self.f_value(action.name).q_values(forecast)[code])
            for action in self.model.actions
            if not self._goal[code] and holds(action.precondition, codes.decode(code))
        }
        return dict(sorted(found.items(), key=lambda item: -item[1]))
