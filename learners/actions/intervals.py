"""Effects, and the intervals of effects that explain a transition (Zanuttini 2011, 6.4).

A state is an integer whose bit i is the value of variable i.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..logic.formulas import Clause, Literal

MAX_VARIABLES = 62  # a state fits a machine word


class LearningError(ValueError):
    """Observations that are malformed, or a problem that is too large."""


class Term(NamedTuple):
    """A conjunction of literals, used as an effect or a condition: the masks of its variables."""

    true: int = 0
    false: int = 0

    @classmethod
    def of(cls, text: str) -> Term:
        """The term written as in the thesis, such as "x1 ¬x2". "-" also negates."""
        literals = []
        for word in text.split():
            match = re.fullmatch(r"([-¬]?)x([1-9]\d?)", word)
            if match is None:
                raise LearningError(f"{word!r} is not a literal such as x1 or ¬x2")
            literals.append(Literal(int(match[2]) - 1, not match[1]))
        return cls(*Clause.of(*literals))

    @property
    def literals(self) -> list[Literal]:
        return Clause(*self).literals

    @property
    def size(self) -> int:
        return self.true.bit_count() + self.false.bit_count()

    def apply(self, state: int) -> int:
        return (state | self.true) & ~self.false

    def holds(self, state: int) -> bool:
        return self.apply(state) == state

    def within(self, other: Term) -> bool:
        return not (self.true & ~other.true or self.false & ~other.false)

    def joined(self, other: Term) -> Term:
        return Term(self.true | other.true, self.false | other.false)

    def setting(self, variable: int, value: bool | None) -> Term:
        """This term with another value for `variable`, or without it."""
        bit = 1 << variable
        return Term(
            self.true & ~bit | bit * (value is True), self.false & ~bit | bit * (value is False)
        )

    def __str__(self) -> str:
        return " ".join(map(str, self.literals)) or "∅"


class EffectInterval(NamedTuple):
    """The effects that have all literals of `lower`, and only literals of `upper`."""

    lower: Term
    upper: Term

    def has(self, effect: Term) -> bool:
        return self.lower.within(effect) and effect.within(self.upper)

    def intersection(self, other: EffectInterval) -> EffectInterval | None:
        lower = self.lower.joined(other.lower)
        upper = Term(self.upper.true & other.upper.true, self.upper.false & other.upper.false)
        return EffectInterval(lower, upper) if lower.within(upper) else None


# How often each (state, next state) was seen.
Transitions = Mapping[tuple[int, int], float]
# The frequency of each interval. They sum to 1.
Observations = Mapping[EffectInterval, float]
Distribution = Mapping[Term, float]


def change(state: int, after: int) -> Term:
    """The least effect that leads from one state to the other."""
    return Term(after & ~state, state & ~after)


def interval(state: int, after: int, variables: int) -> EffectInterval:
    """The effects that lead from one state to the other (Proposition 6.2)."""
    check_states(variables, (state, after))
    return EffectInterval(change(state, after), Term(after, ~after & (1 << variables) - 1))


def observations(transitions: Transitions, variables: int) -> Observations:
    """Definitions 6.10 and 6.12."""
    total = sum(transitions.values())
    return {interval(*pair, variables): count / total for pair, count in transitions.items()}


def projection(transitions: Transitions, term: Term) -> Transitions:
    """The transitions from states that satisfy `term` (Definition 6.35)."""
    return {pair: count for pair, count in transitions.items() if term.holds(pair[0])}


def next_states(effects: Distribution, state: int) -> dict[int, float]:
    chances: dict[int, float] = {}
    for effect, probability in effects.items():
        after = effect.apply(state)
        chances[after] = chances.get(after, 0) + probability
    return chances


def distance[Key](some: Mapping[Key, float], other: Mapping[Key, float]) -> float:
    """The L1 distance between two distributions."""
    return sum(abs(some.get(key, 0) - other.get(key, 0)) for key in some.keys() | other.keys())


def check_states(variables: int, states: Iterable[int]) -> None:
    if not 1 <= variables <= MAX_VARIABLES:
        raise LearningError(f"actions are learned on 1 to {MAX_VARIABLES} variables")
    for state in states:
        if not 0 <= state < 1 << variables:
            raise LearningError(f"state {state} does not fit {variables} variables")
