"""Effects that can set and clear one variable at once (Zanuttini 2011, 5.7).

The thesis proposes to find them by backups without quantification. This asks the same question
of the conditions alone, so it needs no table and works for any number of variables.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .effects import Effect, Together, When, children
from .formulas import FALSE, TRUE, Formula, Literal, all_of, any_of, witness


class Conflict(NamedTuple):
    variable: str
    example: dict[str, bool]  # Values of the state under which both can happen.


def two_way(effect: Effect) -> list[str]:
    """The variables that the effect sets in one place and clears in another."""
    literals = effect.literals
    return sorted([name for name, value in literals if value and (name, False) in literals])


def conflicts(effect: Effect, precondition: Formula = TRUE) -> list[Conflict]:
    """One conflict for each variable that has any. For a joint action, pass both effects."""
    examples = (
        (name, next(_examples(effect, name, precondition), None)) for name in two_way(effect)
    )
    return [Conflict(name, example) for name, example in examples if example is not None]


def clash(effect: Effect, others: Sequence[Effect]) -> Conflict | None:
    """A conflict between this effect and those that happen with it, if there is one."""
    opposites = {Literal(name, not value) for name, value in effect.literals}
    for other in others:
        if not opposites.isdisjoint(other.literals):
            for name, value in sorted(opposites & other.literals):
                both = (
                    _occurs(effect, Literal(name, not value)),
                    _occurs(other, Literal(name, value)),
                )
                if (example := witness(all_of(both))) is not None:
                    return Conflict(name, example)
    return None


def _examples(effect: Effect, name: str, context: Formula) -> Iterator[dict[str, bool]]:
    sets, clears = Literal(name, True), Literal(name, False)
    if not {sets, clears} <= effect.literals:
        return
    if isinstance(effect, When):
        context = all_of((context, effect.condition))
    if isinstance(effect, Together):
        parts = list(enumerate(effect.parts))
        setters = [(i, _occurs(part, sets)) for i, part in parts if sets in part.literals]
        clearers = [(i, _occurs(part, clears)) for i, part in parts if clears in part.literals]
        for setter, condition in setters:
            others = any_of(other for clearer, other in clearers if clearer != setter)
            example = witness(all_of((context, condition, others)))
            if example is not None:
                yield example
    for child in children(effect):
        yield from _examples(child, name, context)


def _occurs(effect: Effect, literal: Literal) -> Formula:
    """The states in which the effect may apply the literal."""
    if literal not in effect.literals:
        return FALSE
    if isinstance(effect, Literal):
        return TRUE
    below = any_of(_occurs(child, literal) for child in children(effect))
    return all_of((effect.condition, below)) if isinstance(effect, When) else below
