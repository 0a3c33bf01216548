import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_mdps import all_states, names, random_effect, random_formula, random_model

from paribus.learners import mdp
from paribus.learners.mdp import Case, Literal, Split
from paribus.learners.mdp.effects import distribution, most_outcomes


def test_conflicts_are_exactly_those_that_some_state_allows():
    variables = names(4)
    for seed in range(150):
        rng = random.Random(seed)
        effect, precondition = random_effect(rng, variables), random_formula(rng, variables)
        expected = {
            name
            for state in all_states(variables)
            if mdp.holds(precondition, state)
            for literals in distribution(effect, state)
            for name, value in literals
            if (name, not value) in literals
        }
        assert {c.variable for c in mdp.conflicts(effect, precondition)} == expected


def test_the_bound_on_outcomes_holds_and_sees_exclusive_conditions():
    variables = names(3)
    for seed in range(100):
        effect = random_effect(random.Random(seed), variables, 4)
        assert most_outcomes(effect) >= max(
            len(distribution(effect, s)) for s in all_states(variables)
        )
    row = {"a": [(0.5, "0"), (0.5, "1")]}
    (action,) = mdp.ExplicitMDP({str(s): row for s in range(50)}, "0").to_model().actions
    assert most_outcomes(action.effect) == 2


def test_a_model_survives_json_and_ppddl():
    for seed in range(20):
        model = random_model(random.Random(seed), 4)
        assert mdp.model_from_json(json.loads(json.dumps(mdp.model_to_json(model)))) == model
        reread = mdp.parse_ppddl(mdp.write_ppddl(model)).model
        values = [mdp.solve(m, mdp.MaxReward(horizon=4)).value for m in (model, reread)]
        assert values[0] == pytest.approx(values[1])


def test_names_that_pddl_forbids_are_respelled_and_stay_distinct():
    variables = ["a b", "A_b", "not", "1) (x"]
    actions = [mdp.Action(name, mdp.chance([(1e-9, Literal(name))])) for name in variables]
    reading = mdp.parse_ppddl(mdp.write_ppddl(mdp.Model(variables, actions)))
    assert (len(reading.model.variables), len(reading.model.actions)) == (4, 4)
    assert reading.warnings == []


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: mdp.chance([(0.7, Literal("x")), (0.7, mdp.NOTHING)]), "add up to 1.4"),
        (lambda: mdp.chance([(float("nan"), Literal("x"))]), "between 0 and 1"),
        (lambda: mdp.Reward(float("inf")), "must be a number"),
        (lambda: mdp.Model(["x", "x"], []), "2 variables are named 'x'"),
        (lambda: mdp.MaxReward(), "discount below 1 or a horizon"),
        (lambda: mdp.MaxProbability(-1), "the horizon must be"),
        (mdp.StripsOperator("a", [Case(Literal(x), []) for x in "xy"]).to_action, "both hold"),
        (
            mdp.BayesianNetwork("a", {"x": Split("y'", 1, 0), "y": Split("x'", 1, 0)}).to_action,
            "depend on each other",
        ),
        (mdp.ExplicitMDP({"s": {"a": [(0.5, "s")]}}, "s").to_model, "add up to 0.5"),
        (mdp.ExplicitMDP({"s": {}}, "t").to_model, "'t' is not a state"),
        (lambda: mdp.Policy.from_json({"format": 1}), "not a saved policy"),
    ],
)
def test_mistakes_name_their_cause(build, cause):
    with pytest.raises(mdp.PlanningError, match=cause):
        build()


KEYS = st.sampled_from(["not", "or", "when", "then", "chance", "reward"])
FORMS = st.recursive(
    st.sampled_from(["x", "y", "z", True, None, 0.5, -1, 10**400]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=8,
)


@given(FORMS, FORMS)
def test_any_json_is_solved_or_refused(effect, goal):
    form = {"variables": ["x", "y"], "actions": [{"name": "a", "effect": effect}]}
    for attempt in (form, form | {"goal": goal}, form | {"actions": goal}, goal):
        try:
            assert mdp.solve(mdp.model_from_json(attempt), mdp.MaxReward(0.5)).error <= 1e-7
        except mdp.PlanningError as error:
            assert "\n" not in str(error)
