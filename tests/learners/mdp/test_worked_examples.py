"""The examples of Zanuttini 2011, section 2.4 and chapter 5, with their errata corrected."""

from itertools import product

import numpy as np
import pytest
from random_mdps import all_states, names, state

from paribus.learners import mdp
from paribus.learners.mdp import (
    Action,
    Case,
    FValue,
    Literal,
    Outcome,
    Reward,
    Split,
    chance,
    negate,
    together,
    when,
)
from paribus.learners.mdp.effects import apply

x1, x2, x3, x4, x5 = map(Literal, names(5))
NOT_X1 = negate(x1)
THREE = names(3)
GAMMA = 0.9

FIGURE_2_3 = mdp.ExplicitMDP(
    {
        "s1": {"a": [(0.5, "s2", -1), (0.5, "s3", 2)], "a'": [(1, "s1", 0)]},
        "s2": {"a": [(1, "s3", -2)], "a'": [(1, "s1", -1)]},
        "s3": {"a": [(1, "s3", 0)], "a'": [(1, "s2", 2)]},
    },
    "s1",
)


def linear(*weights):
    return np.array([np.dot(weights, bits) for bits in product((0, 1), repeat=len(weights))], float)


def assert_f_value(f_value, formula):
    """`formula` takes the current state's bits, then the primed ones."""
    for now, later in product(product((0, 1), repeat=len(f_value.variables)), repeat=2):
        current, others = (state("".join(map(str, bits))) for bits in (now, later))
        assert f_value.at(current, others) == pytest.approx(formula(now, later))


def test_2_18_the_value_of_a_fixed_policy():
    chosen = {"s1": "a", "s2": "a'", "s3": "a'"}
    rows = {name: {"go": FIGURE_2_3.transitions[name][a]} for name, a in chosen.items()}
    process = mdp.ExplicitMDP(rows, "s1")
    policy = mdp.solve(process.to_model(), mdp.MaxReward(horizon=3))
    assert [policy.value_of(process.state(name)) for name in chosen] == [0.75, 0, 1.5]


def test_2_20_applying_an_effect():
    effect = [x2, negate(x3), negate(x4)]
    assert apply(effect, state("10011")) == apply(effect, state("11111")) == state("11001")
    assert apply([x2, negate(x4), x5], state("10011")) == state("11001")


def test_2_21_to_2_23_three_representations_of_one_action():
    c = mdp.all_of([x1, x2, x3])
    on, off = {"x4": True, "x5": True}, {"x4": False, "x5": False}
    drop = {"x3": False}
    outcomes = [(0.28, drop | on), (0.12, on), (0.42, drop | off), (0.18, off)]
    cases = [
        Case(c, [Outcome(*outcome) for outcome in outcomes]),
        Case(mdp.all_of([x1, x2, negate(x3)]), [Outcome(1, {"x2": False})]),
        Case(negate(mdp.all_of([x1, x2])), [Outcome(0.7, drop), Outcome(0.3, {})]),
    ]
    operator = mdp.StripsOperator("a", cases).to_action().effect
    coin = chance([(0.4, mdp.assign(on)), (0.6, mdp.assign(off))])
    inner = together([when(x3, coin), when(negate(x3), negate(x2))])
    ppddl = together([when(mdp.all_of([x1, x2]), inner), chance([(0.7, negate(x3))])])

    def under_c(tree, name):
        same = Split(name, 1, 0)
        return Split("x1", Split("x2", Split("x3", tree, same), same), same)

    trees = {
        "x2": Split("x2", Split("x1", Split("x3", 1, 0), 1), 0),
        "x3": Split("x3", 0.3, 0),
        "x5": under_c(Split("x4'", 1, 0), "x5"),
        "x4": under_c(0.4, "x4"),
    }
    network = mdp.BayesianNetwork("a", trees).to_action().effect
    assert mdp.successors(operator, state("11111"))[state("11000")] == pytest.approx(0.42)
    assert mdp.successors(operator, state("00000")) == {state("00000"): pytest.approx(1)}
    for other, current in product((ppddl, network), all_states(names(5))):
        assert mdp.successors(other, current) == pytest.approx(mdp.successors(operator, current))
    assert not mdp.conflicts(ppddl)
    (conflict,) = mdp.conflicts(together([ppddl, x4]))
    assert conflict == ("x4", {"x1": True, "x2": True, "x3": True})


@pytest.mark.parametrize("engine", ["rbab", "reachable"])
def test_5_1_value_iteration(engine):
    model, states = FIGURE_2_3.to_model(), [FIGURE_2_3.state(f"s{i}") for i in (1, 2, 3)]
    q_values = [(0.5, 0, -2, -1, 0, 2), (1, 0.5, 0, -0.5, 2, 1), (1.5, 1, 0, 0, 2, 2)]
    values = np.zeros(4)
    for horizon, expected in enumerate([(0.5, -1, 2), (1, 0, 2), (1.5, 0, 2)], 1):
        lookahead = mdp.Lookahead(model, values, 1)
        found = [lookahead.options(s)[name] for s in states for name in ("a", "a'")]
        assert found == pytest.approx(q_values[horizon - 1])
        policy = mdp.solve(model, mdp.MaxReward(horizon=horizon), engine=engine)
        assert [policy.value_of(s) for s in states] == pytest.approx(expected)
        values = policy.values
    assert [policy.action(s, steps_left=1) for s in states] == ["a", "a'", "a'"]
    assert [policy.action(s, steps_left=2) for s in states] == ["a", "a", "a"]


def costing_one(*branches):
    return Action("a", together([chance(branches), Reward(-1)]))


def test_5_2_and_5_3_a_q_value_and_an_f_value():
    f_value = FValue(THREE, costing_one((0.4, x2), (0.6, negate(x2))), GAMMA * linear(0, 1, 1))
    assert f_value.q_values()[0b001] == pytest.approx(-1 + 1.4 * GAMMA)
    assert f_value.at(state("001"), state("000")) == pytest.approx(-1 + 0.4 * GAMMA)


def test_5_5_each_outcome_has_its_own_other_variables():
    action = costing_one((0.3, x3), (0.7, together([x2, x3])))
    f_value = FValue(THREE, action, GAMMA * linear(0, 1, 1))
    assert f_value.at(state("000"), state("100")) == pytest.approx(-1 + 1.7 * GAMMA)


def test_5_7_a_q_value_from_an_f_value():
    f_value = FValue(THREE, costing_one((0.1, together([x2, x3]))), GAMMA * linear(4, 2, 1))
    assert f_value.q_values()[0] == pytest.approx(-1 + 0.3 * GAMMA)


def test_5_8_a_conjunction():
    action = Action("a", together([x2, chance([(0.5, negate(x3)), (0.5, x3)])]))
    assert_f_value(FValue(THREE, action, linear(1, 1, 1)), lambda x, y: y[0] + 1.5)


def example_5_9(p=0.6, first=(NOT_X1,), more=()):
    return Action("a", together([*first, when(x2, chance([(p, negate(x2)), (1 - p, x3)])), *more]))


@pytest.fixture
def f_value():
    return FValue(THREE, example_5_9(), linear(4, 2, 1))


def test_5_9_a_backup(f_value):
    assert_f_value(f_value, lambda x, y: 0.4 + 0.8 * y[1] + 0.6 * y[2] if x[1] else 2 * y[1] + y[2])


def test_5_13_adding_an_effect(f_value):
    f_value.revise(example_5_9(more=[when(negate(x2), together([x2, x3]))]))
    assert_f_value(f_value, lambda x, y: 0.4 + 0.8 * y[1] + 0.6 * y[2] if x[1] else 3)


def test_5_15_revising_one_probability():
    f_value = FValue(names(2), Action("a", chance([(0.5, x1)])), linear(1, 1))
    assert_f_value(f_value, lambda x, y: 0.5 + 0.5 * y[0] + y[1])
    f_value.revise(Action("a", chance([(0.9, x1)])))
    assert_f_value(f_value, lambda x, y: 0.9 + 0.1 * y[0] + y[1])


def test_5_11_and_5_17_revising_two_probabilities(f_value):
    f_value.revise(example_5_9(0.8))
    assert_f_value(f_value, lambda x, y: 0.2 + 0.4 * y[1] + 0.8 * y[2] if x[1] else 2 * y[1] + y[2])


@pytest.mark.parametrize("hidden", [0, 10])
def test_5_18_an_f_value_keeps_what_a_q_value_loses(hidden):
    clear = when(x1, negate(x1))
    f_value = FValue(["x1"], Action("a", clear), np.array([1.0, hidden]))
    assert list(f_value.q_values()) == [1, 1]
    f_value.revise(Action("a", together([clear, when(negate(x1), x1)])))
    assert list(f_value.q_values()) == [hidden, 1]


def test_5_19_a_deterministic_effect_cannot_be_removed(f_value):
    with pytest.raises(mdp.Irrevisable, match=r"deterministic effect cannot be removed.*'x1'"):
        f_value.revise(example_5_9(first=()))
