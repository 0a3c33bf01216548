"""Conditions on Boolean state variables, in negation normal form."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Literal(NamedTuple):
    """As a condition, the variable has this value. As an effect, it is given this value."""

    variable: str
    value: bool = True

    @property
    def literals(self) -> frozenset[Literal]:
        return frozenset((self,))


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple[Formula, ...]


type Formula = Literal | AllOf | AnyOf

TRUE = AllOf(())
FALSE = AnyOf(())


def all_of(parts: Iterable[Formula]) -> Formula:
    """The conjunction, flattened and with constants folded."""
    return _join(parts, AllOf, TRUE, FALSE)


def any_of(parts: Iterable[Formula]) -> Formula:
    """The disjunction, flattened and with constants folded."""
    return _join(parts, AnyOf, FALSE, TRUE)


def _join(
    parts: Iterable[Formula], kind: type[AllOf | AnyOf], neutral: Formula, absorbing: Formula
) -> Formula:
    kept: list[Formula] = []
    for part in parts:
        if isinstance(part, Literal):
            kept.append(part)
        elif isinstance(part, kind):
            kept.extend(part.parts)
        elif part.parts:
            kept.append(part)
        else:
            return absorbing
    if len(kept) > 1:
        return kind(tuple(kept))
    return kept[0] if kept else neutral


def term(values: Mapping[str, bool]) -> Formula:
    """The condition that each of these variables has the given value."""
    return all_of(Literal(name, bool(value)) for name, value in values.items())


def negate(formula: Formula) -> Formula:
    if isinstance(formula, Literal):
        return Literal(formula.variable, not formula.value)
    return (any_of if isinstance(formula, AllOf) else all_of)(map(negate, formula.parts))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, AllOf) else (formula,)


def holds(formula: Formula, state: Container[str]) -> bool:
    """Whether the formula is true in a state, given as its true variables."""
    if isinstance(formula, Literal):
        return (formula.variable in state) == formula.value
    return (all if isinstance(formula, AllOf) else any)(holds(p, state) for p in formula.parts)


def mentioned(formula: Formula) -> set[str]:
    if isinstance(formula, Literal):
        return {formula.variable}
    return {name for part in formula.parts for name in mentioned(part)}


def assume(formula: Formula, values: Mapping[str, bool]) -> Formula:
    """What is left of the formula once these variables are known."""
    if isinstance(formula, Literal):
        known = values.get(formula.variable)
        return formula if known is None else TRUE if known == formula.value else FALSE
    join = all_of if isinstance(formula, AllOf) else any_of
    return join(assume(part, values) for part in formula.parts)


def witness(formula: Formula, steps: int = 2000) -> dict[str, bool] | None:
    """Values that make the formula true, or None if there are none.

    The search gives up after so many steps and returns the values it was trying, so None is
    always a proof, and a hard formula is taken to be satisfiable.
    """
    pending: list[tuple[Formula, dict[str, bool]]] = [(formula, {})]
    while pending:
        rest, values = pending.pop()
        steps -= 1
        if rest == FALSE:
            continue
        if rest == TRUE or steps < 0:
            return values
        forced = {p.variable: p.value for p in conjuncts(rest) if isinstance(p, Literal)}
        first = rest
        while not isinstance(first, Literal) and first.parts:
            first = first.parts[0]
        if forced or not isinstance(first, Literal):
            guesses = [forced]
        else:
            guesses = [{first.variable: not first.value}, {first.variable: first.value}]
        pending.extend((assume(rest, guess), values | guess) for guess in guesses)
    return None
