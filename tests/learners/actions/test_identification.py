import random
from collections import Counter

import pytest

from paribus.learners.actions.identification import (
    closure,
    identify_conditions,
    identify_effects,
    terms,
)
from paribus.learners.actions.intervals import LearningError, Term
from paribus.learners.logic.relations import bits

T = Term.of
EFFECTS = [Term(true, false) for true in range(16) for false in range(16) if not true & false]


def effects(*texts):
    return set(map(T, texts))


def test_example_6_38_closure():
    given = effects("x1 -x2 x4", "x1 -x2 x3", "x3 x4 -x5")
    assert closure(given, 5, 2) == given | effects("x1 -x2 x3 x4")


def test_section_6_7_2_stars_and_chains():
    star = effects("x1 x2", "x1 x3", "x1 x4")
    assert T("x1") in closure(star, 4, 2) - closure(star, 4, 3)
    chain = effects("x1", "x1 x2", "x1 x2 x3", "x1 x2 x3 x4")
    assert closure(chain, 4, 2) == chain
    assert T("x1 x3") in closure(chain, 4, 1)


def test_example_6_40_an_effect_of_the_closure_may_be_identified():
    transitions = {(bits(state), bits("11")): 2 for state in ("01", "11", "10")}
    assert identify_effects(transitions, 2, 1) == effects("x1 x2")
    assert closure(effects("x1", "x2"), 2, 1) == effects("", "x1", "x2", "x1 x2")


def test_closure_and_identification_agree_with_their_definitions():
    rng = random.Random(0)

    def witnesses(w, e, t):
        consistent = not (w.true & e.false or w.false & e.true)
        return consistent and not ((w.true ^ e.true) & t.false or (w.false ^ e.false) & t.true)

    for _ in range(40):
        given, k = rng.sample(EFFECTS, rng.randint(1, 4)), rng.randint(1, 3)
        tried = terms(range(4), k)
        expected = {
            e for e in EFFECTS if all(any(witnesses(w, e, t) for w in given) for t in tried)
        }
        assert closure(given, 4, k) == expected

        seen = Counter((s, rng.choice(given).apply(s)) for s in [*range(16)] * 2)
        found = identify_effects(seen, 4, k)
        assert found <= expected  # Proposition 6.39
        assert found == {
            e
            for e in EFFECTS
            if all(any(t.holds(s) and e.apply(s) == a for s, a in seen) for t in tried)
        }


def test_a_closed_set_of_effects_is_identified_on_twenty_variables():
    rng = random.Random(1)
    chain = [T("x3"), T("x3 -x9"), T("x3 -x9 x20"), T("x3 -x9 x20 x1 x2")]
    states = (rng.getrandbits(20) for _ in range(1000))
    seen = Counter((state, rng.choice(chain).apply(state)) for state in states)
    assert identify_effects(seen, 20, 2) == set(chain)


def test_the_variance_test_finds_the_variable_of_the_conditions():
    rng = random.Random(2)

    def transitions(chances):
        return Counter(
            (s, (T("x1 -x2") if rng.random() < chances[s >> 3 & 1] else T("-x1 x3")).apply(s))
            for s in rng.choices(range(32), k=3000)
        )

    assert identify_conditions(transitions((0.8, 0.2)), 5, 1, 0.15) == [(3,)]
    assert identify_conditions(transitions((0.6, 0.6)), 5, 1, 0.15) == [()]


def test_searches_that_cannot_end_are_refused():
    with pytest.raises(LearningError, match="smaller k"):
        closure([T("x1")], 40, 5)
    with pytest.raises(LearningError, match="larger k"):
        identify_effects({(0, 0): 1}, 30, 0)
