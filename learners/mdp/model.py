"""A factored Markov decision process, and what to optimise in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from .effects import NOTHING, Effect, Reward, most_outcomes, only, read, successors, written
from .errors import PlanningError
from .formulas import FALSE, TRUE, Formula, mentioned

MAX_HORIZON = 100_000
MAX_INITIAL_STATES = 2**16


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    effect: Effect
    precondition: Formula = TRUE


@dataclass(frozen=True)
class Model:
    """Boolean variables and the actions on them. A state is the set of its true variables.

    `initial` is applied to the state in which all is false. A run ends in a goal state, earning
    `goal_reward` as it enters, or in a state where no action is possible.
    """

    variables: Sequence[str]
    actions: Sequence[Action]
    initial: Effect = NOTHING
    goal: Formula = FALSE
    goal_reward: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "variables", tuple(self.variables))
        object.__setattr__(self, "actions", tuple(self.actions))
        names = [action.name for action in self.actions]
        for kind, given in (("variables", self.variables), ("actions", names)):
            for name, count in Counter(given).most_common(1):
                if count > 1:
                    raise PlanningError(f"{count} {kind} are named {name!r}")
        if not abs(self.goal_reward) <= 1e100:
            raise PlanningError(f"the goal's reward must be within ±1e100, not {self.goal_reward}")

    def check(self) -> None:
        """Refuse a model that uses a variable that it does not declare."""
        uses = {
            "the initial state": written(self.initial) | read(self.initial),
            "the goal": mentioned(self.goal),
        }
        for action in self.actions:
            used = written(action.effect) | read(action.effect) | mentioned(action.precondition)
            uses[f"action {action.name!r}"] = used
        for user, used in uses.items():
            if unknown := used.difference(self.variables):
                raise PlanningError(f"{user} uses {min(unknown)!r}, which is not a variable")

    @cached_property
    def initial_states(self) -> dict[frozenset[str], float]:
        if most_outcomes(self.initial) > MAX_INITIAL_STATES:
            raise PlanningError(f"there are more than {MAX_INITIAL_STATES:,} initial states")
        return successors(self.initial, ())

    @property
    def has_rewards(self) -> bool:
        return bool(self.goal_reward) or any(
            only(Reward, a.effect) != NOTHING for a in self.actions
        )

    def with_actions(self, actions: Iterable[Action]) -> Model:
        """This model with each action replacing the one of its name, or added."""
        merged = {action.name: action for action in (*self.actions, *actions)}
        return replace(self, actions=tuple(merged.values()))

    def without_goal(self) -> Model:
        return replace(self, goal=FALSE, goal_reward=0.0)


@dataclass(frozen=True)
class MaxReward:
    """The expected sum of rewards: discounted, over a finite horizon, or both."""

    discount: float = 1.0
    horizon: int | None = None

    def __post_init__(self) -> None:
        _check_horizon(self.horizon)
        if not 0 <= self.discount <= 1:
            raise PlanningError(f"the discount must be between 0 and 1, not {self.discount:g}")
        if self.discount == 1 and self.horizon is None:
            raise PlanningError("rewards may add up for ever: give a discount below 1 or a horizon")


@dataclass(frozen=True)
class MaxProbability:
    """The probability of reaching the goal, within the horizon if there is one."""

    horizon: int | None = None

    def __post_init__(self) -> None:
        _check_horizon(self.horizon)


Criterion = MaxReward | MaxProbability


def _check_horizon(horizon: int | None) -> None:
    if horizon is not None and not (isinstance(horizon, int) and 0 <= horizon <= MAX_HORIZON):
        raise PlanningError(f"the horizon must be 0 to {MAX_HORIZON:,} steps, not {horizon}")


class StateCodes:
    """States as integers, the first variable being the highest bit, as in the thesis's 10011."""

    def __init__(self, variables: Sequence[str]) -> None:
        self.bits = {name: len(variables) - 1 - place for place, name in enumerate(variables)}

    def encode(self, state: Iterable[str]) -> int:
        if isinstance(state, str | dict):
            raise PlanningError("give a state as the set or list of its true variables")
        try:
            return sum(1 << self.bits[name] for name in set(state))
        except KeyError as error:
            raise PlanningError(f"{error.args[0]!r} is not a variable of the model") from None

    def decode(self, code: int) -> frozenset[str]:
        return frozenset(name for name, bit in self.bits.items() if code >> bit & 1)
