import random

from boolean import TERNARY

from paribus.learners.logic.formulas import Constraint
from paribus.learners.logic.frozen import (
    freezable,
    frozen_implementation,
    frozen_variables,
    is_frozen_implementation,
    is_frozen_polymorphism,
)
from paribus.learners.logic.lattice import co_clone_of
from paribus.learners.logic.relations import AND, TRUE, Operation, Relation, bits


def test_example_8_6_frozen_implementations():
    r = Relation.of("000 001 110")
    formula = [Constraint(r, (1, 1, 2)), Constraint(r, (1, 1, 0)), Constraint(TRUE, (2,))]
    assert is_frozen_implementation(formula, (0, 1), Relation.of("00 10"))
    assert not is_frozen_implementation(formula, (0, 1), Relation.of("00 01"))

    r1, r2 = Relation.of("01 10"), Relation.of("0100 0110 1000 1111")
    formula = [Constraint(r1, (0, 1)), Constraint(r2, (0, 1, 2, 3))]
    assert frozen_variables(formula) == {3}
    assert is_frozen_implementation(formula, (0, 1, 2), Relation.of("010 011 100"))
    assert frozen_implementation(Relation.of("010 011 100"), r1, r2) is not None


def test_an_implementation_with_a_loose_variable_is_not_frozen():
    unequal = Relation.of("01 10")
    formula = [Constraint(unequal, (0, 2)), Constraint(unequal, (2, 1))]
    assert not is_frozen_implementation(formula, (0, 1), Relation.of("00 11"))


def test_example_8_15_partial_conjunction():
    relation = Relation.of("001 010 111")
    assert freezable(relation) == [1]
    assert is_frozen_polymorphism(Operation(2, lambda x, y: x & y if x | y else None), relation)
    assert AND.escape(relation) == bits("000")
    assert not is_frozen_polymorphism(Operation(1, lambda x: None), relation)


def test_proposition_8_28_one_co_clone_holds_distinct_frozen_ones():
    undefined = {(0, 1, 0), (0, 0, 1)}
    minority = Operation(3, lambda *xs: None if xs in undefined else sum(xs) % 2)
    r4, r3 = Relation.of("0110 1001 1100"), Relation.of("011 100 110")
    assert is_frozen_polymorphism(minority, r4)
    assert minority.escape(r3) == bits("001")
    assert co_clone_of(r4).name == co_clone_of(r3).name == "ID2"
    assert frozen_implementation(r3, r4) is None
    assert frozen_implementation(r4, r3) is not None


def test_a_relation_is_implemented_unless_a_frozen_polymorphism_breaks_it():
    # Proposition 8.16. The witness maps the relation's columns to a tuple outside it.
    rng = random.Random(1)
    small = [relation for relation in TERNARY if 1 <= len(relation.tuples) <= 3]
    outcomes = set()
    for _ in range(120):
        base, target = rng.choice(TERNARY[1:]), rng.choice(small)
        rows = sorted(target.tuples)
        columns = [tuple(row >> place & 1 for row in rows) for place in range(3)]
        witnesses = []
        for outside in set(range(8)) - target.tuples:
            pairs = {(column, outside >> place & 1) for place, column in enumerate(columns)}
            pairs |= {((value,) * len(rows), value) for value in freezable(base)}
            if len(table := dict(pairs)) == len(pairs):
                witnesses.append(Operation(len(rows), lambda *xs, table=table: table.get(xs)))
        formula = frozen_implementation(target, base)
        assert (formula is None) == any(is_frozen_polymorphism(f, base) for f in witnesses)
        assert formula is None or is_frozen_implementation(formula, range(3), target)
        outcomes.add(formula is None)
    assert outcomes == {True, False}
