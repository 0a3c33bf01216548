import random
from collections import Counter
from itertools import product

import pytest
from pytest import approx

from paribus.learners.actions.intervals import (
    EffectInterval,
    LearningError,
    Term,
    distance,
    interval,
    observations,
    projection,
)
from paribus.learners.actions.programs import deviation, most_likely, variance
from paribus.learners.logic.relations import bits

T = Term.of
EFFECTS = [Term(true, false) for true in range(8) for false in range(8) if not true & false]


def between(lower, upper=None):
    return EffectInterval(T(lower), T(lower if upper is None else upper))


def effects(chances):
    return {T(effect): chance for effect, chance in chances.items()}


def points(frequencies):
    return {between(effect): frequency for effect, frequency in frequencies.items()}


HALVES = {between("x1", "x1 x2"): 0.5, between("x2", "x1 x2"): 0.5}


def test_examples_2_20_6_3_and_6_4_effects_and_intervals():
    assert T("x2 ¬x3 ¬x4").apply(bits("10011")) == bits("11001")
    seen = interval(bits("000"), bits("010"), 3)
    assert set(filter(seen.has, EFFECTS)) == set(map(T, ["x2", "-x1 x2", "x2 -x3", "-x1 x2 -x3"]))
    assert seen.intersection(between("-x1", "-x1 x2 -x3")) == between("-x1 x2", "-x1 x2 -x3")
    assert seen.intersection(between("-x1 x2", "-x1 x2 x3")) == between("-x1 x2")
    assert seen.intersection(between("x1")) is None


def test_an_interval_holds_exactly_the_effects_that_make_the_transition():
    for state, after, effect in product(range(8), range(8), EFFECTS):
        assert interval(state, after, 3).has(effect) == (effect.apply(state) == after)


def test_examples_6_9_6_14_and_6_36_observations():
    sample = [("01", "x1"), ("00", "x1"), ("00", ""), ("00", "x1 -x2"), ("01", "x1")]
    transitions = Counter((bits(state), T(e).apply(bits(state))) for state, e in sample)
    target = effects({"x1": 0.5, "x1 -x2": 0.3, "": 0.2})
    assert distance(effects({"x1": 0.6, "x1 -x2": 0.2, "": 0.2}), target) == approx(0.2)
    observed = observations(transitions, 2)
    assert observed == approx(
        {between("x1", "x1 x2"): 0.4, between("x1", "x1 -x2"): 0.4, between("", "-x1 -x2"): 0.2}
    )
    assert deviation(observed, target) == approx(0)
    assert observations(projection(transitions, T("-x1 x2")), 2) == {between("x1", "x1 x2"): 1}


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ({"x1": 0.5, "x2": 0.5}, 0),
        ({"x1 x2": 1}, 0),
        ({"x1": 0.4, "x1 x2": 0.3, "x2": 0.3}, 0),
        ({"x1 x2": 0.9, "-x1": 0.1}, 0.2),
        ({"x1": 0.45, "x2": 0.55}, 0.1),
        ({"x1": 1}, 2),
        ({"x1": 0, "x2": 0.25, "x1 x2": 0.25, "-x1": 0.5}, 1),
    ],
)
def test_examples_6_16_6_18_and_6_24_deviations(chances, expected):
    assert deviation(HALVES, effects(chances)) == approx(expected)


def test_example_6_25_the_variance_is_an_infimum():
    sets = [
        points({"x1": 0.2, "x2": 0.4, "x3": 0.4}),
        points({"x2": 0.8, "x4": 0.2}),
        points({"x3": 0.8, "x4": 0.2}),
    ]
    radius, centre = variance(sets)
    assert radius == approx(0.8)
    assert centre == approx(effects({"x2": 0.4, "x3": 0.4, "x4": 0.2}))
    assert deviation(sets[0], centre) == 2
    near = effects({"x1": 0.01, "x2": 0.395, "x3": 0.395, "x4": 0.2})
    assert [deviation(observed, near) for observed in sets] == approx([0.4, 0.81, 0.81])


@pytest.mark.parametrize("q", [1, 2, 5])
def test_example_6_28_disjoint_sets(q):
    assert variance([points({f"x{i + 1}": 1}) for i in range(q)]).radius == approx(2 - 2 / q)


def test_example_6_31_variance_breaks_the_triangle_inequality():
    a, b, c = ({between(*ends): 1} for ends in [("x1", "x1 x2"), ("x2", "x1 x2"), ("x2", "-x1 x2")])
    assert [variance(pair).radius for pair in ([a, b], [b, c], [a, c])] == approx([0, 0, 1])


def random_transitions(rng, count):
    return [(rng.randrange(8), rng.randrange(8)) for _ in range(count)]


def test_deviation_is_the_best_assignment_of_effects_to_transitions():
    # With chances in sixths the program has a solution in sixths, so enumeration is exact.
    rng = random.Random(0)
    found = set()
    for _ in range(60):
        support = rng.sample(EFFECTS, 3)
        chances = {e: n / 6 for e, n in Counter(rng.choices(support, k=6)).items()}
        sample = [(s, rng.choice(support).apply(s)) for s in rng.choices(range(8), k=6)]
        explanations = [[e for e in chances if e.apply(s) == after] for s, after in sample]
        expected = min(
            (
                distance({e: n / 6 for e, n in Counter(chosen).items()}, chances)
                for chosen in product(*explanations)
            ),
            default=2,
        )
        assert deviation(observations(Counter(sample), 3), chances) == approx(expected, abs=1e-9)
        found.add(round(expected, 2))
    assert len(found) > 3


def test_the_candidates_do_as_well_as_all_effects():
    rng = random.Random(1)
    for _ in range(40):
        sets = [observations(Counter(random_transitions(rng, 5)), 3) for _ in range(3)]
        assert variance(sets).radius == approx(variance(sets, EFFECTS).radius, abs=1e-9)
        assert deviation(sets[0], most_likely(sets[0])) == approx(0, abs=1e-9)


def test_the_variance_of_two_sets_is_half_their_closest_explanations():
    rng = random.Random(2)
    for _ in range(25):
        samples = [random_transitions(rng, 2), random_transitions(rng, 2)]
        first, second = (
            [
                {effect: n / 2 for effect, n in Counter(chosen).items()}
                for chosen in product(*([e for e in EFFECTS if e.apply(s) == t] for s, t in sample))
            ]
            for sample in samples
        )
        closest = min(distance(some, other) for some, other in product(first, second))
        sets = [observations(Counter(sample), 3) for sample in samples]
        assert variance(sets).radius == approx(closest / 2, abs=1e-9)


def test_bad_input_is_refused():
    with pytest.raises(LearningError, match="sum to 1"):
        deviation(HALVES, effects({"x1": 0.5}))
    with pytest.raises(LearningError, match="does not fit"):
        interval(0, 8, 3)
    with pytest.raises(LearningError, match="not a literal"):
        T("y1")
