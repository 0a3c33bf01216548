import random

import pytest
from boolean import GENERATORS, TERNARY, closure, invariant

from paribus.learners.logic.formulas import Constraint, models
from paribus.learners.logic.lattice import Hull, co_clone, co_clone_of, post_lattice, schaefer
from paribus.learners.logic.relations import (
    AND,
    EQUAL,
    MAJORITY,
    MINORITY,
    OR,
    TRUE,
    LogicError,
    Relation,
    restricted,
)

IMPLIES = Relation.of("00 01 11")
ODD = Relation.of("001 010 100 111")


def test_examples_2_4_and_2_6_models_and_implementations():
    formula = [
        Constraint(IMPLIES, (1, 2)),
        Constraint(ODD, (0, 1, 2)),
        Constraint(EQUAL, (2, 3)),
        Constraint(ODD, (4, 5, 4)),
    ]
    found = models(formula, 6)
    assert found == Relation.of("001101 001111 100001 100011 111101 111111").tuples
    either = Relation.of("01 10 11")
    assert {restricted(model, (0, 2)) for model in found} == either.tuples
    assert either in co_clone_of(IMPLIES, ODD)
    assert TRUE in co_clone_of(IMPLIES, ODD)


def test_example_2_11_polymorphisms():
    relation = Relation.of("0011 1010 0010")
    assert AND.preserves(relation)
    assert not OR.preserves(relation)


def test_membership_agrees_with_polymorphisms_on_every_ternary_relation():
    assert {c.name for c in post_lattice(3)} == set(GENERATORS)
    for candidate in post_lattice(3):
        for relation in TERNARY:
            assert (relation in candidate) == invariant(candidate.name, relation), candidate


def test_the_order_is_inclusion():
    # These separate the co-clones that agree on all ternary relations.
    wide = [Relation(4, frozenset(range(1, 16))), Relation(4, frozenset(range(15)))]
    wide.append(Relation(4, frozenset(row for row in range(16) if row.bit_count() % 2 == 0)))
    wide.append(Relation(4, frozenset(row for row in range(16) if row.bit_count() % 2 == 1)))
    extent = {c: {r for r in TERNARY + wide if r in c} for c in post_lattice(3)}
    for lower, lower_relations in extent.items():
        for upper, upper_relations in extent.items():
            assert (lower <= upper) == (lower_relations <= upper_relations), (lower, upper)


@pytest.mark.parametrize("name", GENERATORS)
def test_a_hull_is_the_closure_under_polymorphisms(name):
    rng = random.Random(name)
    for _ in range(2):
        rows = rng.sample(range(16), rng.randint(1, 2 if "^" in name else 3))
        expected = closure(name, rows, 4)
        hull = Hull(co_clone(name), rows, 4)
        assert {row for row in range(16) if row in hull} == expected.tuples
        assert models(co_clone(name).describe(expected), 4) == expected.tuples


def test_a_language_gets_the_least_co_clone_and_schaefers_reasons():
    rng = random.Random(0)
    for _ in range(150):
        language = rng.sample(TERNARY[1:], rng.randint(1, 2))
        including = {n for n in GENERATORS if all(invariant(n, r) for r in language)}
        least = co_clone_of(*language)
        assert {c.name for c in post_lattice(3) if least <= c} == including
        reasons = {
            "Horn": AND.preserves(*language),
            "dual Horn": OR.preserves(*language),
            "bijunctive": MAJORITY.preserves(*language),
            "affine": MINORITY.preserves(*language),
            "0-valid": all(0 in r.tuples for r in language),
            "1-valid": all(7 in r.tuples for r in language),
        }
        assert schaefer(*language) == [reason for reason, holds in reasons.items() if holds]


@pytest.mark.parametrize(
    ("tuples", "name"), [("001 010 100", "BR"), ("001 010 100 011 101 110", "IN2")]
)
def test_one_in_three_and_not_all_equal_are_hard(tuples, name):
    assert co_clone_of(Relation.of(tuples)).name == name
    assert schaefer(Relation.of(tuples)) == []


def test_a_long_clause_is_placed_on_its_chain():
    assert co_clone_of(Relation(9, frozenset(range(1, 512)))).name == "IS0^9"


@pytest.mark.parametrize("text", ["", "01 1", "0x", "0" * 13])
def test_a_malformed_relation_is_refused(text):
    with pytest.raises(LogicError):
        Relation.of(text)
