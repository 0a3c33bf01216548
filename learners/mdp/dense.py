"""The RBAB engine: backups over every state at once, with no transition matrix."""

from collections.abc import Iterator

import numpy as np

from .budget import Budget
from .effects import Effect, Reward, only, read
from .formulas import Formula, Literal, mentioned
from .iteration import Integers, Mask
from .model import Model
from .pipeline import Pipeline
from .rbab import MAX_VARIABLES, Floats, Rules

# Arrays of the widest size that one backup holds at once.
WORKING_ARRAYS = 6


class DenseBackups:
    """`vectors` is how many arrays of values the caller will hold, for the memory estimate."""

    def __init__(self, model: Model, budget: Budget, vectors: float) -> None:
        count = len(model.variables)
        reason = f"{count} variables make 2^{count} states"
        needed = 8 * (vectors + WORKING_ARRAYS) * 2.0 ** min(count, 99)
        budget.reserve(needed if count <= MAX_VARIABLES else max(needed, budget.memory + 1), reason)
        self._pipelines = [
            Pipeline(model.variables, only(Literal, a.effect)) for a in model.actions
        ]
        terms = [(only(Reward, action.effect), action.precondition) for action in model.actions]
        needed += 8 * sum(2 ** len(read(reward) | mentioned(test)) for reward, test in set(terms))
        needed += 8 * sum(pipeline.tables for pipeline in self._pipelines)
        needed += 8 * WORKING_ARRAYS * max((p.widest for p in self._pipelines), default=0)
        budget.reserve(needed, reason)
        self._rules, self._shape = Rules(model.variables), (2,) * count
        rewards = {term: self._immediate(*term) for term in set(terms)}
        self._rewards = [rewards[term] for term in terms]
        self.goal = self._rules.by_state(self._rules.truth(model.goal)) > 0
        self._goal_rewards = model.goal_reward * self.goal
        able = np.zeros(self._shape, dtype=np.bool_)
        for reward in rewards.values():
            able |= reward > -np.inf
        self.terminal: Mask = self.goal | ~able.reshape(-1)

    def _immediate(self, reward: Effect, precondition: Formula) -> Floats:
        """The expected reward, and minus infinity where the action is not possible."""
        rules = self._rules
        expected = rules.backup(reward, np.zeros((1,) * (2 * rules.count)))
        table = np.where(rules.truth(precondition), expected, -np.inf)
        return table.reshape(table.shape[: rules.count])

    def q_values(self, next_values: Floats, lucky: bool = False) -> Iterator[Floats]:
        """Each action's Q-values in turn, all in one buffer."""
        buffer = np.empty(len(next_values))
        shaped = buffer.reshape(self._shape)
        for pipeline, reward in zip(self._pipelines, self._rewards, strict=True):
            np.add(pipeline.expectation(next_values, lucky), reward, out=shaped)
            yield buffer

    def sweep(self, values: Floats, discount: float, choices: Integers | None = None) -> Floats:
        best = np.full(len(values), -np.inf)
        for action, q in enumerate(self.q_values(discount * values + self._goal_rewards)):
            if choices is not None:
                np.putmask(choices, q > best, action)
            np.maximum(best, q, out=best)
        best[self.terminal] = 0
        if choices is not None:
            choices[self.terminal] = -1
        return best
