"""The effect tree: grounded PPDDL (Zanuttini 2011, 2.4.4), which every model converts to.

Conditions are read in the state before the action. Where one outcome both sets and clears a
variable, setting wins, as in PDDL.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from .errors import PlanningError
from .formulas import FALSE, TRUE, Formula, Literal, all_of, conjuncts, holds, mentioned, negate

# Probabilities that add up to within this of 1 are taken to leave no remainder.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Reward:
    amount: float

    def __post_init__(self) -> None:
        if not abs(self.amount) <= 1e100:
            raise PlanningError(f"a reward must be a number within ±1e100, not {self.amount}")

    @property
    def literals(self) -> frozenset[Literal]:
        return frozenset()


@dataclass(frozen=True)
class When:
    condition: Formula
    effect: Effect

    @cached_property
    def literals(self) -> frozenset[Literal]:
        return self.effect.literals


@dataclass(frozen=True)
class Chance:
    """One branch happens, by its probability. With the remainder, nothing does."""

    branches: tuple[tuple[float, Effect], ...]

    def __post_init__(self) -> None:
        _check_probabilities([probability for probability, _ in self.branches])

    @cached_property
    def literals(self) -> frozenset[Literal]:
        return frozenset().union(*(effect.literals for _, effect in self.branches))

    @cached_property
    def outcomes(self) -> tuple[tuple[float, Effect], ...]:
        """The branches that can happen, the remainder included."""
        possible = [branch for branch in self.branches if branch[0] > 0]
        total = math.fsum(probability for probability, _ in possible)
        if total < 1 - ROUNDING:
            return (*possible, (1 - total, NOTHING))
        return tuple((probability / total, effect) for probability, effect in possible)


@dataclass(frozen=True)
class Together:
    """All the parts happen at once, their chances drawn independently."""

    parts: tuple[Effect, ...]

    @cached_property
    def literals(self) -> frozenset[Literal]:
        return frozenset().union(*(part.literals for part in self.parts))


type Effect = Literal | Reward | When | Chance | Together

NOTHING = Together(())


def together(parts: Iterable[Effect]) -> Effect:
    kept: list[Effect] = []
    for part in parts:
        if isinstance(part, Together):
            kept.extend(part.parts)
        else:
            kept.append(part)
    return kept[0] if len(kept) == 1 else Together(tuple(kept))


def when(condition: Formula, effect: Effect) -> Effect:
    if condition == FALSE or effect == NOTHING:
        return NOTHING
    if isinstance(effect, When):
        return When(all_of((condition, effect.condition)), effect.effect)
    return effect if condition == TRUE else When(condition, effect)


def chance(branches: Iterable[tuple[float, Effect]]) -> Effect:
    given = [(float(probability), effect) for probability, effect in branches]
    _check_probabilities([probability for probability, _ in given])
    kept = tuple(branch for branch in given if branch[0] > 0 and branch[1] != NOTHING)
    if not kept:
        return NOTHING
    if len(kept) == 1:
        probability, effect = kept[0]
        if probability >= 1 - ROUNDING:
            return effect
        if isinstance(effect, When):  # No draw is needed where the condition fails.
            return When(effect.condition, Chance(((probability, effect.effect),)))
    return Chance(kept)


def assign(values: Mapping[str, bool]) -> Effect:
    """The effect that gives each of these variables its value."""
    return together(Literal(name, bool(value)) for name, value in values.items())


def _check_probabilities(probabilities: list[float]) -> None:
    for probability in probabilities:
        if not 0 <= probability <= 1 + 1e-6:
            raise PlanningError(f"a probability must be between 0 and 1, not {probability:g}")
    if sum(probabilities) > 1 + 1e-6:
        raise PlanningError(f"the probabilities add up to {sum(probabilities):.7g}, more than 1")


def parts_of(effect: Effect) -> tuple[Effect, ...]:
    return effect.parts if isinstance(effect, Together) else (effect,)


def children(effect: Effect) -> tuple[Effect, ...]:
    if isinstance(effect, Together):
        return effect.parts
    if isinstance(effect, Chance):
        return tuple([branch for _, branch in effect.branches])
    return (effect.effect,) if isinstance(effect, When) else ()


def written(effect: Effect) -> set[str]:
    return {literal.variable for literal in effect.literals}


def read(effect: Effect) -> set[str]:
    found: set[str] = set()
    pending = [effect]
    for part in pending:
        if isinstance(part, When):
            found |= mentioned(part.condition)
        if not isinstance(part, Literal):
            pending += children(part)
    return found


def only(kind: type[Literal | Reward], effect: Effect) -> Effect:
    """The same tree with one kind of leaf: the action's dynamics, or its rewards."""
    if isinstance(effect, Together):
        return together(only(kind, part) for part in effect.parts)
    if isinstance(effect, Chance):
        return chance((p, only(kind, branch)) for p, branch in effect.branches)
    if isinstance(effect, When):
        return when(effect.condition, only(kind, effect.effect))
    return effect if isinstance(effect, kind) else NOTHING


def in_state(effect: Effect, state: Container[str]) -> Effect:
    """What is left of the effect once its conditions are decided."""
    if isinstance(effect, Together):
        return together(in_state(part, state) for part in effect.parts)
    if isinstance(effect, Chance):
        return chance((p, in_state(branch, state)) for p, branch in effect.branches)
    if isinstance(effect, When):
        return in_state(effect.effect, state) if holds(effect.condition, state) else NOTHING
    return effect


def most_outcomes(effect: Effect) -> float:
    """A bound on the number of ways in which the effect can change one state."""
    if not effect.literals:
        return 1.0
    if isinstance(effect, Together):
        # Of neighbours whose conditions contradict each other, one at most has a say.
        total = most = 1.0
        rivals: list[set[Formula]] = []
        for part in effect.parts:
            if (count := most_outcomes(part)) > 1:
                tests = conjuncts(part.condition) if isinstance(part, When) else ()
                denied = {negate(test) for test in tests if isinstance(test, Literal)}
                if any(denied.isdisjoint(rival) for rival in rivals):
                    total, most, rivals = total * most, 1.0, []
                most = max(most, count)
                rivals.append(set(tests))
        return total * most
    if isinstance(effect, Chance):
        return sum(most_outcomes(branch) for _, branch in effect.outcomes)
    return most_outcomes(effect.effect) if isinstance(effect, When) else 1.0


def distribution(effect: Effect, state: Container[str]) -> dict[frozenset[Literal], float]:
    """D(e, s) of section 2.4.4: each set of literals that may be applied, with its probability."""
    if isinstance(effect, When) and holds(effect.condition, state):
        return distribution(effect.effect, state)
    if isinstance(effect, Chance):
        mixed: dict[frozenset[Literal], float] = defaultdict(float)
        for weight, branch in effect.outcomes:
            for literals, probability in distribution(branch, state).items():
                mixed[literals] += weight * probability
        return mixed
    if isinstance(effect, Together):
        so_far = {frozenset(p for p in effect.parts if isinstance(p, Literal)): 1.0}
        for part in effect.parts:
            if not isinstance(part, Literal):
                before, so_far = so_far, defaultdict(float)
                for more, weight in distribution(part, state).items():
                    for literals, probability in before.items():
                        so_far[literals | more] += weight * probability
        return so_far
    return {effect.literals if isinstance(effect, Literal) else frozenset(): 1.0}


def apply(literals: Iterable[Literal], state: Iterable[str]) -> frozenset[str]:
    changes = dict(sorted(literals))  # True sorts last, so setting wins over clearing.
    kept = (name for name in state if name not in changes)
    return frozenset(kept).union(name for name, value in changes.items() if value)


def successors(effect: Effect, state: Iterable[str]) -> dict[frozenset[str], float]:
    """T(· | s, a): the next states and their probabilities."""
    before = frozenset(state)
    found: dict[frozenset[str], float] = defaultdict(float)
    for literals, probability in distribution(effect, before).items():
        found[apply(literals, before)] += probability
    return dict(found)
