"""Other ways to describe actions, each converted to the effect tree (Zanuttini 2011, 2.4, 5.1)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import NamedTuple

from .effects import NOTHING, Effect, Reward, assign, chance, together, when
from .errors import PlanningError
from .formulas import FALSE, TRUE, Formula, Literal, all_of, any_of, term, witness
from .model import Action, Model, StateCodes


class Outcome(NamedTuple):
    probability: float
    changes: Mapping[str, bool]
    reward: float = 0.0


class Case(NamedTuple):
    condition: Formula
    outcomes: Sequence[Outcome]
    reward: float = 0.0  # Earned whatever the outcome.


@dataclass(frozen=True)
class StripsOperator:
    """A probabilistic STRIPS operator (2.4.3): exclusive conditions, each with its outcomes.

    Unlike in the thesis, the cases need not cover every state, nor the probabilities reach 1:
    in what is left, nothing changes.
    """

    name: str
    cases: Sequence[Case]
    precondition: Formula = TRUE

    def to_action(self) -> Action:
        for (i, first), (j, second) in combinations(enumerate(self.cases, 1), 2):
            if witness(all_of((first.condition, second.condition))) is not None:
                raise PlanningError(f"cases {i} and {j} of {self.name!r} can both hold")
        cases = (
            when(case.condition, _paying(chance(map(_branch, case.outcomes)), case.reward))
            for case in self.cases
        )
        return Action(self.name, together(cases), self.precondition)


def _branch(outcome: Outcome) -> tuple[float, Effect]:
    changes = assign(dict(sorted(outcome.changes.items())))
    return outcome.probability, _paying(changes, outcome.reward)


def _paying(effect: Effect, reward: float) -> Effect:
    return together((effect, Reward(reward))) if reward else effect


class Split(NamedTuple):
    """A node of a probability tree. A name that ends in ' is read in the next state."""

    variable: str
    if_true: Split | float
    if_false: Split | float


@dataclass(frozen=True)
class BayesianNetwork:
    """An action as a dynamic Bayesian network (2.4.5), synchronic arcs allowed.

    Each tree gives the probability that its variable is true next. Variables without one persist.
    """

    name: str
    trees: Mapping[str, Split | float]
    reward: Effect = NOTHING
    precondition: Formula = TRUE

    def to_action(self) -> Action:
        parents = {name: self._next_parents(tree) for name, tree in self.trees.items()}
        try:
            order = list(
                TopologicalSorter({k: sorted(v) for k, v in parents.items()}).static_order()
            )
        except CycleError as error:
            cycle = ", ".join(error.args[1][1:])
            raise PlanningError(f"in {self.name!r}, {cycle} depend on each other") from None
        # Variables joined by synchronic arcs are drawn in turn; other groups are independent.
        groups: list[list[str]] = []
        for name in order:
            joined = [group for group in groups if parents[name].intersection(group)]
            groups = [group for group in groups if group not in joined]
            groups.append([*(member for group in joined for member in group), name])
        draws = (self._draw(group, self.trees[group[0]], {}) for group in groups)
        return Action(self.name, together((*draws, self.reward)), self.precondition)

    def _next_parents(self, tree: Split | float) -> set[str]:
        if not isinstance(tree, Split):
            return set()
        name = tree.variable[:-1]
        own = {name} if tree.variable.endswith("'") and name in self.trees else set()
        return own | self._next_parents(tree.if_true) | self._next_parents(tree.if_false)

    def _draw(self, names: list[str], tree: Split | float, known: dict[str, bool]) -> Effect:
        if isinstance(tree, Split):
            if tree.variable in known:
                return self._draw(names, tree[1] if known[tree.variable] else tree[2], known)
            return together(
                when(
                    Literal(tree.variable.removesuffix("'"), value),
                    self._draw(names, subtree, known | {tree.variable: value}),
                )
                for value, subtree in ((True, tree.if_true), (False, tree.if_false))
            )
        name, *rest = names

        def then(value: bool) -> Effect:
            drawn = known | {f"{name}'": value}
            later = self._draw(rest, self.trees[rest[0]], drawn) if rest else NOTHING
            return together((Literal(name, value), later))

        return chance((p, then(value)) for p, value in ((tree, True), (1 - tree, False)) if p)


class Transition(NamedTuple):
    probability: float
    target: str
    reward: float = 0.0


@dataclass(frozen=True)
class ExplicitMDP:
    """Named states (2.4.1): `transitions[state][action]` lists where the action leads.

    The model numbers the states in binary; `state(name)` is what its policy understands.
    """

    transitions: Mapping[str, Mapping[str, Sequence[Transition]]]
    initial: str
    goals: Sequence[str] = ()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        targets = (t[1] for row in self.transitions.values() for to in row.values() for t in to)
        names = dict.fromkeys((*self.transitions, *targets))
        return {name: number for number, name in enumerate(names)}

    @cached_property
    def _variables(self) -> tuple[str, ...]:
        count = max(1, (len(self._numbers) - 1).bit_length())
        return tuple(f"bit{bit}" for bit in reversed(range(count)))

    def state(self, name: str) -> frozenset[str]:
        if name not in self._numbers:
            raise PlanningError(f"{name!r} is not a state of the model")
        return StateCodes(self._variables).decode(self._numbers[name])

    def _values(self, name: str) -> dict[str, bool]:
        state = self.state(name)
        return {variable: variable in state for variable in self._variables}

    def to_model(self) -> Model:
        effects: dict[str, dict[int, Effect]] = {}
        for state, row in self.transitions.items():
            for action, listed in row.items():
                moves = [Transition(*move) for move in listed]
                total = sum(move.probability for move in moves)
                if not abs(total - 1) <= 1e-6:
                    raise PlanningError(
                        f"the probabilities of {action!r} in {state!r} add up to {total:g}, not 1"
                    )
                effects.setdefault(action, {})[self._numbers[state]] = chance(
                    _branch(Outcome(p / total, self._values(target), reward))
                    for p, target, reward in moves
                )
        actions = [
            Action(name, *self._dispatch(by_state, len(self._variables)))
            for name, by_state in effects.items()
        ]
        goal = any_of(term(self._values(name)) for name in self.goals)
        return Model(self._variables, actions, assign(self._values(self.initial)), goal)

    def _dispatch(self, effects: dict[int, Effect], bits: int) -> tuple[Effect, Formula]:
        """A binary search on the state's number: the effect, and where there is one."""
        if not effects:
            return NOTHING, FALSE
        if not bits:
            return next(iter(effects.values())), TRUE
        halves = []
        for value in (False, True):
            half = {n: effect for n, effect in effects.items() if n >> bits - 1 & 1 == value}
            halves.append((Literal(self._variables[-bits], value), *self._dispatch(half, bits - 1)))
        everywhere = len(effects) == 2**bits
        return (
            together(when(test, effect) for test, effect, _ in halves),
            TRUE if everywhere else any_of(all_of((test, where)) for test, _, where in halves),
        )
