import random
from dataclasses import replace

import numpy as np
import pytest
from random_mdps import (
    all_states,
    f_value_by_definition,
    matrices,
    names,
    random_effect,
    random_formula,
    random_model,
)

from paribus.learners import mdp
from paribus.learners.mdp import Action, FValue, Literal, Reward, chance, together, when

VARIABLES = names(4)
STATES = all_states(VARIABLES)


def table(f_value):
    return np.array([[f_value.at(s, others) for others in STATES] for s in STATES])


def random_values(seed):
    return np.random.default_rng(seed).normal(size=len(STATES))


def test_backups_follow_the_definition_even_when_effects_conflict():
    for seed in range(40):
        rng, values = random.Random(seed), random_values(seed)
        action = Action("a", together(random_effect(rng, VARIABLES) for _ in range(3)))
        f_value = FValue(VARIABLES, action, values)
        for current, others in zip(STATES, rng.sample(STATES, len(STATES)), strict=True):
            expected = f_value_by_definition(action, values, VARIABLES, current, others)
            assert f_value.at(current, others) == pytest.approx(expected)
        assert f_value.q_values() == pytest.approx([f_value.at(s, s) for s in STATES])


def outcome(rng):
    changes = {name: rng.random() < 0.7 for name in rng.sample(VARIABLES, rng.randint(1, 2))}
    return together([mdp.assign(changes), Reward(rng.randint(0, 2))])


def adding(rng):
    return mdp.NOTHING, random_effect(rng, VARIABLES, 2)


def one_probability(rng):
    effect = outcome(rng)
    return [chance([(p, effect)]) for p in (rng.random(), rng.choice([0, 1, rng.random()]))]


def two_probabilities(rng):
    first, second = outcome(rng), outcome(rng)
    return [chance([(p, first), (1 - p, second)]) for p in (rng.random(), rng.random())]


def anything(rng):
    return [random_effect(rng, VARIABLES, 1) for _ in range(2)]


@pytest.mark.parametrize("change", [adding, one_probability, two_probabilities, anything])
def test_a_revision_equals_computing_afresh_or_is_refused(change):
    revised = 0
    for seed in range(80):
        rng, values = random.Random(seed), random_values(seed)
        rest, condition = random_effect(rng, VARIABLES), random_formula(rng, VARIABLES)
        old, new = (Action("a", together([rest, when(condition, e)])) for e in change(rng))
        f_value = FValue(VARIABLES, old, values)
        try:
            f_value.revise(new)
            revised += 1
        except mdp.Irrevisable:
            assert (
                change is anything
                or change is two_probabilities
                or mdp.conflicts(together([old.effect, when(condition, new.effect)]))
            )
            new = old
        assert np.allclose(table(f_value), table(FValue(VARIABLES, new, values)), atol=1e-9)
    assert revised >= 5


def test_repeated_revisions_stop_before_rounding_errors_matter():
    def version(p):
        return Action("a", chance([(p, Literal("x1"))]))

    f_value = FValue(VARIABLES, version(0.999), random_values(0))
    with pytest.raises(mdp.Irrevisable, match="rounding"):
        for p in (0.1, 0.999) * 5:
            f_value.revise(version(p))
    assert np.allclose(table(f_value), table(FValue(VARIABLES, f_value.action, random_values(0))))


def test_an_f_value_too_large_to_hold_is_refused():
    variables = names(16)
    action = Action("a", together(when(Literal(name), Reward(1)) for name in variables))
    with pytest.raises(mdp.TooLarge, match=r"2\^32 entries"):
        FValue(variables, action, np.zeros(2**16))


def test_a_lookahead_follows_any_revision():
    for seed in range(10):
        rng, values = random.Random(seed), random_values(seed)
        model = random_model(rng, 4)
        lookahead = mdp.Lookahead(model, values, 0.9)
        first = model.actions[0]
        assert lookahead.revise(replace(first, effect=together([first.effect, Reward(1)])))
        lookahead.revise(Action("a1", random_effect(rng, VARIABLES)))
        assert not lookahead.revise(Action("new", random_effect(rng, VARIABLES)))
        moves, rewards, goal = matrices(lookahead.model)
        expected = rewards + moves @ np.where(goal, model.goal_reward, 0.9 * values)
        assert np.allclose(lookahead.q_values(), expected)


def test_a_lookahead_with_no_room_for_f_values_gives_the_same_answers(monkeypatch):
    for seed in range(10):
        model, forecast = random_model(random.Random(seed), 4), {"x2": 0.3}
        roomy, cramped = (mdp.Lookahead(model, random_values(seed), 0.9) for _ in range(2))
        richer = replace(model.actions[0], effect=together([model.actions[0].effect, Reward(1)]))
        assert roomy.revise(richer)
        expected = roomy.q_values(forecast)
        with monkeypatch.context() as patch:
            patch.setattr("paribus.learners.mdp.lookahead.MAX_HELD_ENTRIES", 0)
            assert not cramped.revise(richer)
            assert np.allclose(cramped.q_values(forecast), expected)
            for state in STATES:
                options = cramped.options(state, forecast)
                assert options == pytest.approx(roomy.options(state, forecast))


def test_a_forecast_equals_an_action_that_says_the_same():
    for seed in range(20):
        rng, values = random.Random(seed), random_values(seed)
        own, p = random_effect(rng, VARIABLES[:3]), rng.choice([0, 1, 0.3])
        weather = chance([(p, Literal("x4")), (1 - p, Literal("x4", False))])
        expected = FValue(VARIABLES, Action("a", together([own, weather])), values).q_values()
        for default in (mdp.NOTHING, chance([(0.5, Literal("x4"))])):
            f_value = FValue(VARIABLES, Action("a", together([own, default])), values)
            assert f_value.q_values({"x4": p}) == pytest.approx(expected)
