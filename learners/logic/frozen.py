"""Frozen implementations and frozen partial polymorphisms (Zanuttini 2011, 8.4)."""

from collections.abc import Sequence
from itertools import product

from .formulas import Constraint, Formula, Literal, models, variables_of
from .lattice import co_clone_of
from .reasoning import KnowledgeBase
from .relations import (
    EQUAL,
    FALSE,
    MAX_COMBINATIONS,
    TRUE,
    LogicError,
    Operation,
    Relation,
    restricted,
)


def frozen_variables(formula: Formula) -> set[int]:
    """The variables that have one value in all models (Definition 8.4)."""
    base = KnowledgeBase(formula)
    return {
        variable
        for variable in variables_of(formula)
        if any(base.model([Literal(variable, value)]) is None for value in (False, True))
    }


def is_frozen_implementation(formula: Formula, scope: Sequence[int], relation: Relation) -> bool:
    """Whether `formula` defines `relation` on `scope`, its other variables frozen (8.5)."""
    target = Constraint(relation, tuple(scope))
    if not variables_of(formula) - set(scope) <= frozen_variables(formula):
        return False
    base = KnowledgeBase(formula)
    return relation.tuples == {
        row
        for row in range(1 << relation.arity)
        if base.model(Literal(v, bool(row >> place & 1)) for place, v in enumerate(target.scope))
        is not None
    }


def freezable(*language: Relation) -> list[int]:
    """The values to which some formula of the language freezes a variable (8.12)."""
    least = co_clone_of(*language)
    return [value for value, constant in enumerate((FALSE, TRUE)) if constant in least]


def is_frozen_polymorphism(operation: Operation, *language: Relation) -> bool:
    """Definitions 8.13 and 8.14."""
    return operation.preserves(*language) and all(
        operation.function(*[value] * operation.arity) == value for value in freezable(*language)
    )


def frozen_implementation(relation: Relation, *language: Relation) -> Formula | None:
    """A frozen implementation of `relation` on variables 0, 1, ..., or None if it has none.

    One extra variable for each freezable value is enough (8.4.1), so the conjunction of all
    constraints that hold on those variables is an implementation if anything is.
    """
    values = freezable(*language)
    variables = relation.arity + len(values)
    constants = sum(value << place for place, value in enumerate(values, relation.arity))
    rows = {row | constants for row in relation.tuples}
    if sum(variables**other.arity for other in language) > MAX_COMBINATIONS:
        raise LogicError(f"more than {MAX_COMBINATIONS:,} constraints to try")
    formula: list[Constraint] = []
    left = models([], variables)
    for other in (*language, EQUAL):
        for scope in product(range(variables), repeat=other.arity):
            if all(restricted(row, scope) in other.tuples for row in rows):
                constraint = Constraint(other, scope)
                if not all(map(constraint.holds, left)):
                    formula.append(constraint)
                    left = set(filter(constraint.holds, left))
    return formula if left == rows else None
