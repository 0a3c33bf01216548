import random
from itertools import combinations

import pytest
from boolean import TERNARY, invariant

from paribus.learners.logic.formulas import Clause, Constraint, Literal, models
from paribus.learners.logic.reasoning import KnowledgeBase
from paribus.learners.logic.relations import Relation, bits, restricted

VARIABLES = 5
LITERALS = [Literal(v, value) for v in range(VARIABLES) for value in (False, True)]


def within(assignments, term):
    return {a for a in assignments if all((a >> v & 1) == value for v, value in term)}


def test_example_2_2_models_and_entailment():
    formula = [
        Constraint(Relation(3, frozenset(range(8)) - {bits("001")}), (0, 1, 2)),
        Constraint(Relation.of("00 01 10"), (0, 1)),
        Constraint(Relation.of("01 10 11"), (1, 2)),
    ]
    assert models(formula, 3) == Relation.of("010 011 101").tuples
    assert {restricted(m, (0, 2)) for m in models(formula, 3)} == Relation.of("00 01 11").tuples
    either = [Constraint(Relation.of("01 10 11"), (0, 1))]
    assert KnowledgeBase(formula).entails(either)
    assert not KnowledgeBase(either).entails(formula)


@pytest.mark.parametrize("name", ["IE2", "IE1", "IV2", "ID2", "IL2", "IS10", "IS00", "BR"])
def test_deduction_and_abduction_agree_with_enumeration(name):
    rng = random.Random(name)
    language = [r for r in TERNARY if len(r.tuples) > 3 and invariant(name, r)]

    def constraint():
        return Constraint(rng.choice(language), tuple(rng.choices(range(VARIABLES), k=3)))

    explained = 0
    for _ in range(120):
        formula = [constraint() for _ in range(rng.randint(1, 4))]
        base, truth = KnowledgeBase(formula), models(formula, VARIABLES)
        assert name == "BR" or base.algorithm != "backtracking"
        facts = rng.sample(LITERALS, rng.randint(0, 2))
        assert base.model(facts) in (within(truth, facts) or {None})

        goal = rng.choice([Clause.of(*rng.sample(LITERALS, rng.randint(1, 2))), [constraint()]])
        wanted = models([goal] if isinstance(goal, Clause) else goal, VARIABLES)
        assert base.entails(goal, facts) == (within(truth, facts) <= wanted)

        abducibles = rng.choice([rng.sample(LITERALS, 5), LITERALS[:6]])
        explanations = [
            set(term)
            for size in range(6)
            for term in combinations(abducibles, size)
            if set() < within(truth, term) <= wanted
        ]
        found = base.explain(goal, abducibles)
        assert (found is None) == (not explanations)
        if found is not None:
            explained += 1
            assert set(found) in explanations
            assert not any(other < set(found) for other in explanations)
    assert explained > 20


def test_affine_abduction_does_not_enumerate_its_hundred_abducibles():
    even = Relation.of("000 011 101 110")
    # Variable 100 + i is the parity of the variables 0 to i.
    chain = [Constraint(even, (99 + i if i > 1 else 0, i, 100 + i)) for i in range(1, 100)]
    base = KnowledgeBase(chain)
    abducibles = [Literal(v, value) for v in range(100) for value in (False, True)]
    found = base.explain(Clause.of(Literal(199)), abducibles)
    assert base.algorithm == "Gaussian elimination"
    assert len(found) == 100
    assert sum(value for _, value in found) % 2 == 1
    assert base.explain(Clause.of(Literal(199)), abducibles[2:]) is None
