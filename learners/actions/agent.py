"""Reinforcement learning with learned operators (Zanuttini 2011, 6.9 and 5.9)."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..mdp import (
    FALSE,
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

SLACK = 0.01  # the default tolerance, as a share of the largest value that the rewards allow
MAX_REVISED_VARIABLES = 12  # F-values grow as 4^n


class Step(NamedTuple):
    state: State
    action: str
    next_state: State


class Agent:
    """Keeps a model, and a policy for it, in line with the transitions seen.

    `guess` gives the variables, rewards and preconditions, and whatever is believed of the
    effects. With `visits`, the policy is optimistic: an action earns a bonus that outweighs
    any real reward wherever it is still unknown (`LearnedAction.unknown`). `tolerance` bounds
    the error of the policy's values. `saved` takes back `to_json`; `start` is any earlier policy.
    """

    def __init__(
        self,
        guess: Model,
        criterion: Criterion,
        *,
        strength: float = 4,
        visits: int = 0,
        tolerance: float | None = None,
        saved: Mapping[str, Mapping[str, Any]] | None = None,
        start: Policy | None = None,
    ) -> None:
        guess.check()
        if visits < 0 or (visits and not isinstance(criterion, MaxReward)):
            raise LearningError("exploring needs the reward criterion, and visits above 0")
        self.guess = self.model = guess
        self.criterion, self.strength, self.visits = criterion, strength, visits
        self.actions: dict[str, LearnedAction] = {}  # those tried, or all of them if it explores
        self.solves = self.revisions = 0
        self._scale = _value_scale(guess, criterion)
        self._tolerance = tolerance or SLACK * self._scale
        self._unknown: dict[str, Formula] = {}
        self._policy, self._stale = start, True
        self._lookahead: Lookahead | None = None
        self._solved_values = np.empty(0)
        for action in guess.actions:
            if saved and action.name in saved:
                self._learned(action.name).restore(saved[action.name])
            if visits or action.name in self.actions:
                self._take(action.name)
        if start is not None:
            self._look_ahead_of(start)

    def learn(self, steps: Iterable[Step]) -> list[str]:
        """Take in transitions, and return the names of the actions that were fitted again."""
        codes, names = StateCodes(self.guess.variables), {a.name for a in self.guess.actions}
        by_action: dict[str, list[tuple[State, State]]] = {}
        for state, action, next_state in steps:  # all are checked before any is counted
            if action not in names:
                raise LearningError(f"{action!r} is not an action of the model")
            pair = codes.decode(codes.encode(state)), codes.decode(codes.encode(next_state))
            by_action.setdefault(action, []).append(pair)
        changed = []
        for name, pairs in by_action.items():
            if self._learned(name).learn(pairs):
                changed.append(name)
                self._stale = True
            self._take(name)
        return changed

    @property
    def policy(self) -> Policy:
        """The policy to follow: revised in one step if that is close enough, else solved."""
        if self._policy is None or self._stale:
            self._policy = self._revised() or self._solved()
            self._stale = False
        return self._policy

    @property
    def optimistic_model(self) -> Model:
        """The model that the policy is for.

        Departure from R-max: an unknown action pays more than any run can, instead of leading
        to an invented best state, so that the model keeps its variables.
        """
        bonus = Reward(2 * self._scale)
        return self.model.with_actions(
            replace(action, effect=together([action.effect, when(unknown, bonus)]))
            for action in self.model.actions
            if (unknown := self._unknown.get(action.name, FALSE)) != FALSE
        )

    def to_json(self) -> dict[str, dict[str, Any]]:
        return {name: action.to_json() for name, action in self.actions.items()}

    def _learned(self, name: str) -> LearnedAction:
        if name not in self.actions:
            guess = next(action for action in self.guess.actions if action.name == name)
            self.actions[name] = LearnedAction(self.guess.variables, guess, self.strength)
        return self.actions[name]

    def _take(self, name: str) -> None:
        learned = self._learned(name)
        self.model = self.model.with_actions([learned.action])
        unknown = learned.unknown(self.visits)
        if unknown != self._unknown.get(name, FALSE):
            # A bonus comes or goes, which is too large a change for one step to follow.
            self._unknown[name], self._stale, self._lookahead = unknown, True, None

    def _solved(self) -> Policy:
        # A hundred times closer than asked, which leaves room for revisions.
        budget = Budget(tolerance=self._tolerance / 100)
        policy = solve(
            self.optimistic_model, self.criterion, budget, whole=True, start=self._policy
        )
        self.solves += 1
        self._look_ahead_of(policy)
        return policy

    def _look_ahead_of(self, policy: Policy) -> None:
        if (
            isinstance(self.criterion, MaxReward)
            and self.criterion.horizon is None
            and len(self.model.variables) <= MAX_REVISED_VARIABLES
        ):
            self._lookahead = Lookahead.of(self.model, policy)
            self._solved_values = policy.values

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
        tests = (self._unknown.get(action.name, FALSE) for action in self.model.actions)
        unknown = np.array([rules.by_state(rules.truth(test)) for test in tests])
        q_values = lookahead.q_values() + 2 * self._scale * unknown
        live = np.isfinite(q_values).any(axis=0)
        values = np.where(live, q_values.max(axis=0), 0)
        change = values - self._solved_values
        reach = criterion.discount / (1 - criterion.discount)
        error = float(reach * (change.max() - change.min()) / 2)
        if error > self._tolerance:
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


def _value_scale(model: Model, criterion: Criterion) -> float:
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
