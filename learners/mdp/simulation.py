"""Following a policy with the model's own chances."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from .effects import Chance, Effect, Reward, Together, When, apply
from .formulas import Literal, holds
from .model import MaxReward, Model
from .policy import Policy

MAX_STEPS = 10_000
# A discounted run ends once rewards count for less than this.
NEGLIGIBLE = 1e-6


class Run(NamedTuple):
    score: float  # What the criterion measures: the discounted rewards, or 1 for the goal.
    steps: int
    reached_goal: bool
    cut_short: bool  # It was stopped after MAX_STEPS.


def sample(effect: Effect, state: frozenset[str], rng: Random) -> tuple[frozenset[str], float]:
    """One next state, and the reward on the way."""
    literals: list[Literal] = []
    reward, pending = 0.0, [effect]
    while pending:
        match part := pending.pop():
            case Literal():
                literals.append(part)
            case Reward(amount):
                reward += amount
            case When(condition, then) if holds(condition, state):
                pending.append(then)
            case Chance():
                weights, branches = zip(*part.outcomes, strict=True)
                pending += rng.choices(branches, weights)
            case Together(parts):
                pending += parts
    return apply(literals, state), reward


def simulate(model: Model, policy: Policy, runs: int, rng: Random) -> Iterator[Run]:
    effects = {action.name: action.effect for action in model.actions}
    criterion, horizon = policy.criterion, policy.criterion.horizon
    discount = criterion.discount if isinstance(criterion, MaxReward) else 1.0
    for _ in range(runs):
        state, _reward = sample(model.initial, frozenset(), rng)
        total, weight, steps, cut_short = 0.0, 1.0, 0, False
        while weight > NEGLIGIBLE and (name := policy.action(state, horizon and horizon - steps)):
            if cut_short := horizon is None and steps == MAX_STEPS:
                break
            state, reward = sample(effects[name], state, rng)
            total += weight * (reward + model.goal_reward * holds(model.goal, state))
            weight, steps = weight * discount, steps + 1
        reached = holds(model.goal, state)
        yield Run(total if isinstance(criterion, MaxReward) else reached, steps, reached, cut_short)


def mean_and_error(scores: list[float]) -> tuple[float, float]:
    """The mean and its standard error."""
    mean = math.fsum(scores) / len(scores)
    variance = math.fsum((score - mean) ** 2 for score in scores) / max(1, len(scores) - 1)
    return mean, math.sqrt(variance / len(scores))
