import json
import random

import pytest
from pytest import approx
from random_mdps import all_states, expected_reward, names, random_effect

from paribus.learners.actions.intervals import LearningError, distance
from paribus.learners.actions.operators import LearnedAction, learn_operator
from paribus.learners.mdp import (
    FALSE,
    NOTHING,
    TRUE,
    Action,
    Case,
    Literal,
    Outcome,
    Reward,
    StripsOperator,
    chance,
    holds,
    successors,
    term,
    together,
    when,
    write_action,
)
from paribus.simulator.random_actions import (
    EXAMPLE_2_21,
    draw_next,
    random_operator,
    random_state,
    recovery_error,
)


def ones(**values):
    return {name: bool(value) for name, value in values.items()}


def sample(operator, variables, count, rng):
    states = [random_state(variables, rng) for _ in range(count)]
    return [(state, draw_next(operator, state, rng)) for state in states]


def test_it_recovers_example_2_21():
    assert recovery_error(EXAMPLE_2_21, names(5), 20_000, random.Random(0)) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_it_recovers_random_operators_on_twenty_variables(seed):
    hidden = random_operator(
        "a", names(20), random.Random(seed), condition_variables=3, effects=(2, 5), literals=(0, 8)
    )
    assert recovery_error(hidden, names(20), 20_000, random.Random(seed)) < 0.1


def test_it_finds_a_condition_that_no_single_variable_shows():
    cases = [
        Case(
            term(ones(x2=a, x5=b)),
            [Outcome(0.8 if a ^ b else 0.2, ones(x1=1, x3=0)), Outcome(0.2 if a ^ b else 0.8, {})],
        )
        for a in (0, 1)
        for b in (0, 1)
    ]
    assert recovery_error(StripsOperator("a", cases), names(8), 6_000, random.Random(0)) < 0.1


def test_it_invents_no_condition_and_prints_as_ppddl():
    hidden = StripsOperator(
        "play", [Case(TRUE, [Outcome(0.25, ones(x1=1, x2=1)), Outcome(0.75, {})])]
    )
    learned = learn_operator("play", names(12), sample(hidden, names(12), 3_000, random.Random(0)))
    (case,) = learned.cases
    assert sorted(len(outcome.changes) for outcome in case.outcomes) == [0, 2]
    text = " ".join(write_action(learned.to_action()).split())
    assert "(:action play" in text
    assert "(and (x1) (x2))" in text


@pytest.mark.parametrize("rich_neighbours", [0, 900, 100_000])
def test_section_6_1_rich_neighbours_say_nothing_of_the_lottery(rich_neighbours):
    poor, rich = set(), {"car"}
    seen = [(poor, poor)] * 95 + [(poor, rich)] * 5 + [(rich, rich)] * rich_neighbours
    effect = learn_operator("play", ["car"], seen).to_action().effect
    assert successors(effect, poor)[frozenset(rich)] == approx(0.05, abs=1e-3)


def test_every_transition_seen_stays_possible():
    rng = random.Random(4)
    for _ in range(20):
        seen = [(random_state(names(4), rng), random_state(names(4), rng)) for _ in range(30)]
        effect = learn_operator("a", names(4), seen).to_action().effect
        assert all(successors(effect, state).get(after, 0) > 0 for state, after in seen)


VARIABLES = ["asked", "agreed", "refused", "urgent"]
ASK = Action(
    "ask",
    together(
        [
            when(
                Literal("asked"),
                chance(
                    [(0.5, together([Literal("agreed"), Reward(10)])), (0.25, Literal("refused"))]
                ),
            ),
            when(Literal("asked", False), Literal("asked")),
            when(Literal("urgent"), Reward(-1)),
        ]
    ),
    Literal("agreed", False),
)


def test_a_guess_counts_as_a_few_transitions_and_keeps_its_rewards():
    learned = LearnedAction(VARIABLES, ASK, strength=4)
    assert learned.learn([({"asked"}, {"asked", "agreed"})] * 4)
    action = learned.action
    assert successors(action.effect, {"asked"})[frozenset({"asked", "agreed"})] == approx(0.75)
    assert successors(action.effect, set()) == {frozenset({"asked"}): 1}
    assert expected_reward(action.effect, {"asked", "urgent"}) == approx(7.5 - 1)
    assert action.precondition == ASK.precondition


def test_any_effect_tree_can_be_the_guess():
    rng, variables = random.Random(0), names(4)
    for _ in range(100):
        guess = Action("a", random_effect(rng, variables))
        learned = LearnedAction(variables, guess, strength=1e6)
        state = random_state(variables, rng)
        learned.learn([(state, next(iter(successors(guess.effect, state))))])
        effect = learned.action.effect
        for state in all_states(variables):
            assert distance(successors(effect, state), successors(guess.effect, state)) < 1e-4
            expected = expected_reward(guess.effect, state)
            assert expected_reward(effect, state) == approx(expected, abs=1e-3)


def test_a_surprise_adds_an_effect_at_once():
    learned = LearnedAction(VARIABLES, ASK)
    learned.learn([({"asked"}, {"asked"})] * 195)
    assert not learned.learn([({"asked"}, {"asked"})])
    assert learned.learn([({"asked"}, set())])
    assert successors(learned.action.effect, {"asked"})[frozenset()] == approx(1 / 201)


def test_a_guess_is_split_on_a_variable_that_it_overlooked():
    learned = LearnedAction(VARIABLES, ASK)
    learned.learn([({"asked"}, {"asked", "agreed"})] * 20)
    learned.learn([({"asked", "urgent"}, {"asked", "urgent", "refused"})] * 20)
    calm, urgent = ({"asked"}, {"asked", "urgent"})
    assert successors(learned.action.effect, calm)[frozenset({*calm, "agreed"})] > 0.9
    assert successors(learned.action.effect, urgent)[frozenset({*urgent, "refused"})] > 0.8


def test_an_action_is_unknown_until_tried_with_each_literal():
    learned = LearnedAction(["a", "b"], Action("wait", NOTHING))
    assert learned.unknown(2) == TRUE
    learned.learn([({"a"}, {"a"}), ({"a", "b"}, {"a", "b"})] * 2)
    assert [holds(learned.unknown(2), state) for state in ({"a"}, {"b"})] == [False, True]
    learned.learn([(set(), set())] * 2)
    assert learned.unknown(2) == FALSE


def test_it_survives_json():
    learned = LearnedAction(VARIABLES, ASK)
    learned.learn([({"asked"}, {"asked", "agreed"}), ({"asked"}, set())])
    form = json.loads(json.dumps(learned.to_json()))
    for saved in (form, {"transitions": form["transitions"]}):
        copy = LearnedAction(VARIABLES, ASK)
        copy.restore(saved)
        assert copy.action == learned.action
    with pytest.raises(LearningError, match="not a saved action"):
        copy.restore({})


def test_noise_is_refused_and_changes_nothing():
    rng = random.Random(0)
    learned = LearnedAction(names(30), Action("a", NOTHING))
    with pytest.raises(LearningError, match="more than 256 effects"):
        learned.learn(
            (random_state(names(30), rng), random_state(names(30), rng)) for _ in range(400)
        )
    assert not learned.transitions
