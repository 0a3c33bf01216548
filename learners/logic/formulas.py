"""Clauses, parity equations and Γ-formulas (Zanuttini 2011, 2.1 and 2.2.1)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .relations import LogicError, Relation, mask_of, members, restricted

MAX_ENUMERATED = 20
MAX_VARIABLES = 10_000


class Literal(NamedTuple):
    variable: int
    value: bool = True

    def __str__(self) -> str:
        return f"{'' if self.value else '¬'}x{self.variable + 1}"


class Clause(NamedTuple):
    """A disjunction, as the masks of its positive and of its negative variables."""

    positive: int = 0
    negative: int = 0

    @classmethod
    def of(cls, *literals: Literal) -> Clause:
        return cls(
            mask_of(variable for variable, value in literals if value),
            mask_of(variable for variable, value in literals if not value),
        )

    @property
    def literals(self) -> list[Literal]:
        return sorted(
            [Literal(variable, True) for variable in members(self.positive)]
            + [Literal(variable, False) for variable in members(self.negative)]
        )

    def holds(self, assignment: int) -> bool:
        return bool(self.positive & assignment or self.negative & ~assignment)

    def over(self, scope: Sequence[int]) -> Clause:
        return Clause.of(*(Literal(scope[place], value) for place, value in self.literals))

    def __str__(self) -> str:
        return " ∨ ".join(map(str, self.literals)) or "⊥"


class Parity(NamedTuple):
    """An equation: the number of true variables in the mask is odd, or it is even."""

    variables: int
    odd: bool

    def holds(self, assignment: int) -> bool:
        return (self.variables & assignment).bit_count() % 2 == self.odd

    def over(self, scope: Sequence[int]) -> Parity:
        variables = 0
        for place in members(self.variables):
            variables ^= 1 << scope[place]
        return Parity(variables, self.odd)

    def __str__(self) -> str:
        names = [str(Literal(variable)) for variable in members(self.variables)]
        if len(names) == 2:
            return (" ≠ " if self.odd else " = ").join(names)
        return f"{' ⊕ '.join(names)} = {self.odd:d}"


@dataclass(frozen=True)
class Constraint:
    """A relation applied to variables, which are numbered from 0 and may repeat."""

    relation: Relation
    scope: tuple[int, ...]

    def __post_init__(self) -> None:
        if len(self.scope) != self.relation.arity:
            raise LogicError(
                f"{len(self.scope)} variables for a relation of arity {self.relation.arity}"
            )
        if not all(0 <= variable < MAX_VARIABLES for variable in self.scope):
            raise LogicError(f"variables are numbered from 0 to {MAX_VARIABLES - 1}")

    def holds(self, assignment: int) -> bool:
        return restricted(assignment, self.scope) in self.relation.tuples


# A conjunction.
Formula = Sequence[Constraint]


def variables_of(formula: Formula) -> set[int]:
    return {variable for constraint in formula for variable in constraint.scope}


def models(conjuncts: Iterable[Constraint | Clause | Parity], variables: int) -> set[int]:
    """Every model over the first `variables` variables, by enumeration."""
    if variables > MAX_ENUMERATED:
        raise LogicError(f"models are listed for at most {MAX_ENUMERATED} variables")
    found = set(range(1 << variables))
    for conjunct in conjuncts:
        found = set(filter(conjunct.holds, found))
    return found
