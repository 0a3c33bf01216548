"""The RBAB engine: backups over every state at once, with no transition matrix."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .effects import Effect, Reward, only, read
from .formulas import Formula, Literal, mentioned
from .iteration import EPSILON, Integers, Result
from .model import Model
from .pipeline import Pipeline
from .rbab import MAX_VARIABLES, Floats, Rules

Mask = NDArray[np.bool_]

# Arrays of the widest size that one backup holds at once.
WORKING_ARRAYS = 6
# A value has risen only if it has by more than this factor, which rounding stays under.
NOISE = 1 + 64 * EPSILON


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

    def q_values(self, next_values: Floats) -> Iterator[Floats]:
        """Each action's Q-values in turn, all in one buffer."""
        buffer = np.empty(len(next_values))
        shaped = buffer.reshape(self._shape)
        for pipeline, reward in zip(self._pipelines, self._rewards, strict=True):
            np.add(pipeline.expectation(next_values), reward, out=shaped)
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


def goal_probability(backups: DenseBackups, budget: Budget) -> Result:
    """The maximum probability of reaching the goal, in a model with no rewards.

    States of value 0 and 1 are found exactly. For the rest, iteration from below gives a lower
    bound. The value is the least fixed point, so any U that a sweep raises nowhere (beyond
    rounding) is an upper bound. A guess just above the lower bound is raised until it is one.
    """
    choices = np.full(len(backups.goal), -1, dtype=np.int32)
    hopeful = sure = _attract(backups, np.ones_like(backups.goal), choices)
    while not np.array_equal(smaller := _attract(backups, sure, choices), sure):
        sure = smaller
    unknown = hopeful & ~sure
    lower, upper = sure.astype(np.float64), hopeful.astype(np.float64)
    greedy, error = np.empty_like(choices), 0.5 * bool(unknown.any())
    guess: Floats | None = None
    for sweep in range(1, budget.sweeps + 1):
        if error <= budget.tolerance:
            break
        raised = np.where(unknown, backups.sweep(lower, 1.0, greedy), lower)
        # A choice changes only for a real gain, or it might circle among equally good states.
        gained = raised > lower * NOISE
        choices[gained] = greedy[gained]
        change = float((raised - lower).max())
        lower = np.where(gained, raised, lower)
        if guess is None and change <= budget.tolerance / 16:
            guess = np.minimum(lower + budget.tolerance * unknown, 1)
        if guess is not None and guess is not upper:
            raised = np.where(unknown, backups.sweep(guess, 1.0), guess)
            if (raised <= guess * NOISE).all():
                upper = guess
            else:
                guess = np.maximum(guess, raised)
        error = float((upper - lower).max()) / 2
        budget.progress(f"Sweep {sweep:,}, change {change:.1e}")
    return Result((lower + upper) / 2, choices[None], error)


def _attract(backups: DenseBackups, within: Mask, choices: Integers) -> Mask:
    """States that can reach the goal by actions that never leave `within`, and such an action."""
    safe = [q == 0 for q in backups.q_values((~within).astype(np.float64))]
    reached = backups.goal.copy()
    while True:
        before = reached.astype(np.float64)
        for action, q in enumerate(backups.q_values(before)):
            new = (q > 0) & safe[action] & within & ~reached
            choices[new] = action
            reached |= new
        if reached.sum() == before.sum():
            return reached
