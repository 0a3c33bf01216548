"""Reinforcement learning with learned operators (Zanuttini 2011, 6.9 and 5.9)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..mdp import (
    Budget,
    Criterion,
    Formula,
    Lookahead,
    MaxReward,
    Model,
    Policy,
    Reward,
    StateCodes,
    solve,
    together,
    when,
)
from ..mdp.effects import Chance, Effect, children
from ..mdp.rbab import Rules
from .intervals import LearningError
from .operators import LearnedAction, State

# A revised policy is kept while its error bound is under this share of the values' scale.
SLACK = 0.01
MAX_REVISED_VARIABLES = 12  # F-values grow as 4^n


class Step(NamedTuple):
    state: State
    action: str
    next_state: State


class Agent:
    """Keeps a model, and a policy for it, in line with the transitions seen.

    `guess` gives the variables, rewards and preconditions, and whatever is believed of the
    effects. With `visits`, the policy is optimistic: an action earns a bonus that outweighs
    any real reward wherever it is still unknown (`LearnedAction.unknown`).
    """

    def __init__(
        self, guess: Model, criterion: Criterion, *, strength: float = 4, visits: int = 0
    ) -> None:
        guess.check()
        if visits < 0 or (visits and not isinstance(criterion, MaxReward)):
            raise LearningError("exploring needs the reward criterion, and visits above 0")
        self.model = guess
        self.criterion = criterion
        self.visits = visits
        self.actions = {a.name: LearnedAction(guess.variables, a, strength) for a in guess.actions}
        self.solves = self.revisions = 0
        self._scale = value_scale(guess, criterion)
        self._unknown = {name: action.unknown(visits) for name, action in self.actions.items()}
        self._policy: Policy | None = None
        self._stale = True
        self._lookahead: Lookahead | None = None
        self._solved_values = np.empty(0)

    def learn(self, steps: Iterable[Step]) -> list[str]:
        """Take in transitions, and return the names of the actions that changed."""
        by_action = sorted_steps(self.model, steps)
        changed = [name for name, pairs in by_action.items() if self.actions[name].learn(pairs)]
        self.model = self.model.with_actions(self.actions[name].action for name in changed)
        self._stale |= bool(changed)
        for name in by_action:
            unknown = self.actions[name].unknown(self.visits)
            if unknown != self._unknown[name]:
                # A bonus comes or goes, which is too large a change for one step to follow.
                self._unknown[name], self._stale, self._lookahead = unknown, True, None
        return changed

    @property
    def policy(self) -> Policy:
        """The policy to follow: revised in one step if that is close enough, else solved."""
        if self._policy is None or self._stale:
            self._policy = self._revised() or self._solved()
            self._stale = False
        return self._policy

    def _solved(self) -> Policy:
        model = with_bonuses(self.model, self._unknown, self._scale)
        budget = Budget(tolerance=SLACK * self._scale / 100)
        policy = solve(model, self.criterion, budget, start=self._policy)
        self.solves += 1
        if (
            isinstance(self.criterion, MaxReward)
            and self.criterion.horizon is None
            and policy.states is None
            and len(model.variables) <= MAX_REVISED_VARIABLES
        ):
            self._lookahead = Lookahead.of(self.model, policy)
            self._solved_values = policy.values
        return policy

    def _revised(self) -> Policy | None:
        """One backup of the last solved values through revised F-values, as in RTDP-Rmax (5.9).

        Departure: it is kept only while MacQueen's bound shows that it is close to optimal.
        """
        lookahead, policy, criterion = self._lookahead, self._policy, self.criterion
        if lookahead is None or policy is None or not isinstance(criterion, MaxReward):
            return None
        for old, new in zip(lookahead.model.actions, self.model.actions, strict=True):
            if old != new:
                lookahead.revise(new)
        rules = Rules(self.model.variables)
        unknown = np.array([rules.by_state(rules.truth(test)) for test in self._unknown.values()])
        q_values = lookahead.q_values() + 2 * self._scale * unknown
        live = np.isfinite(q_values).any(axis=0)
        values = np.where(live, q_values.max(axis=0), 0)
        change = values - self._solved_values
        reach = criterion.discount / (1 - criterion.discount)
        error = float(reach * (change.max() - change.min()) / 2)
        if error > SLACK * self._scale:
            return None
        self.revisions += 1
        values += reach * (change.max() + change.min()) / 2 * live
        encode = StateCodes(self.model.variables).encode
        return replace(
            policy,
            value=sum(p * float(values[encode(s)]) for s, p in self.model.initial_states.items()),
            error=error,
            values=values,
            choices=np.where(live, q_values.argmax(axis=0), -1).astype(np.int32)[None],
        )


def sorted_steps(model: Model, steps: Iterable[Step]) -> dict[str, list[tuple[State, State]]]:
    """The transitions of each action, all checked before any is learned from."""
    codes, names = StateCodes(model.variables), {action.name for action in model.actions}
    by_action: dict[str, list[tuple[State, State]]] = {}
    for state, action, next_state in steps:
        if action not in names:
            raise LearningError(f"{action!r} is not an action of the model")
        pair = codes.decode(codes.encode(state)), codes.decode(codes.encode(next_state))
        by_action.setdefault(action, []).append(pair)
    return by_action


def with_bonuses(model: Model, unknown: dict[str, Formula], scale: float) -> Model:
    """The optimistic model.

    Departure from R-max: an unknown action pays more than any run can, instead of leading to
    an invented best state, so that the model keeps its variables.
    """
    bonus = Reward(2 * scale)
    return model.with_actions(
        replace(action, effect=together([action.effect, when(unknown[action.name], bonus)]))
        for action in model.actions
        if action.name in unknown
    )


def value_scale(model: Model, criterion: Criterion) -> float:
    """A bound, above 0, on the size of any state's value."""
    if not isinstance(criterion, MaxReward):
        return 1.0
    steps = criterion.horizon if criterion.horizon is not None else 1 / (1 - criterion.discount)
    largest = max((_largest_reward(action.effect) for action in model.actions), default=0)
    return steps * largest + abs(model.goal_reward) or 1.0


def _largest_reward(effect: Effect) -> float:
    if isinstance(effect, Reward):
        return abs(effect.amount)
    rewards = [_largest_reward(child) for child in children(effect)]
    return max(rewards, default=0) if isinstance(effect, Chance) else sum(rewards)
