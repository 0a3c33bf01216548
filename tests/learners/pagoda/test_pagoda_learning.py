import json
from collections import Counter
from dataclasses import replace
from itertools import islice, product
from random import Random

import hypothesis
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from paribus.learners.pagoda import colours, search
from paribus.learners.pagoda.agent import Agent
from paribus.learners.pagoda.bias import estimate_uniformity, search_bias
from paribus.learners.pagoda.counts import MOST_ROWS, Counts
from paribus.learners.pagoda.features import Feature, Language, PagodaError, members
from paribus.learners.pagoda.idstar import DecisionTree, critical_chi_square
from paribus.learners.pagoda.learner import Learner
from paribus.learners.pagoda.settings import DEFAULT, PRIORS, THESIS
from paribus.learners.pagoda.structure import Structure
from paribus.simulator.ralph.trials import has_small_food_theory, life, new_agent
from paribus.simulator.ralph.world import layout_of

THING = Feature("thing", ("wall", "food", "nasty"), groups={"inanimate": ("wall", "food")})
LEVEL = Feature("level", range(5), ordered=True)
LIT = Feature("lit", (False, True))
SMALL = Language([THING, LEVEL, LIT])
SITUATIONS = list(product(*(range(unknown + 1) for unknown in SMALL.unknown)))
YES = Feature("yes", (False, True))

contexts = st.fixed_dictionaries(
    {},
    optional={f.name: st.sets(st.sampled_from(f.values), min_size=1) for f in SMALL.features},
).map(SMALL.context)


@given(st.lists(contexts, max_size=7))
def test_most_specific_rules_agree_with_their_definition(drawn):
    structure = Structure(SMALL, drawn)
    covered = [
        {row for row in SITUATIONS if not SMALL.point(row) & ~context}
        for context in structure.contexts
    ]
    cells, cell_of_row = structure.cells(np.array(SITUATIONS))
    for row, cell in zip(SITUATIONS, cell_of_row, strict=True):
        applying = [rule for rule, rows in enumerate(covered) if row in rows]
        expected = [r for r in applying if not any(covered[o] < covered[r] for o in applying)]
        assert members(cells[cell]) == expected
    separable = all(structure.separation(cell) is not None for cell in cells)
    assert structure.is_uniquely_predictive == separable


def words(theories):
    return [sorted(filter(None, map(SMALL.words, theory))) for theory in theories]


def test_merging_siblings_climbs_hierarchies_and_widens_ranges():
    wall, food = ({"thing": "wall", "level": 1}, {"thing": "food", "level": 3})
    structure = Structure(SMALL, map(SMALL.context, (wall, food)))
    merged = ["thing is inanimate and level is 1 to 3"]
    assert words(search.merge_with_sibling(structure, 1)) == [merged]


def test_merging_with_a_parent_or_child_leaves_the_parent():
    structure = Structure(SMALL, map(SMALL.context, ({"lit": True}, {"lit": True, "level": 2})))
    assert words(search.merge_into_parent(structure, 2)) == [["lit is True"]]
    assert words(search.merge_with_child(structure, 1)) == [["lit is True"]]


def test_new_rules_test_one_more_thing_within_the_bias():
    row = SMALL.row({"thing": "food", "level": 3, "lit": True})
    found = [rule for (rule,) in words(search.new_rules(Structure(SMALL), 0, row, [0, 1]))]
    assert found == [
        "thing is food",
        "thing is inanimate",
        "level is 3",
        "level is at most 3",
        "level is at least 3",
    ]


def teach(learner, concept, count, noise=0.0, seed=0):
    random = Random(seed)
    for _ in range(count):
        situation = {f.name: random.choice(f.values) for f in learner.language.features}
        learner.observe(situation, concept(**situation) != (random.random() < noise))
    return learner


@pytest.mark.parametrize("prior", PRIORS)
def test_the_thesis_search_finds_a_group_under_each_prior(prior):
    learner = Learner(SMALL, YES, replace(THESIS, prior=prior))
    theory = teach(learner, lambda thing, **_: thing != "nasty", 60).theory
    assert [theory.predict({"thing": t})[True] for t in THING.values] == [1, 1, 0]


def test_a_noisy_conjunction_is_found_without_further_rules():
    learner = teach(Learner(SMALL, YES), lambda level, lit, **_: level >= 3 and lit, 600, 0.1)
    assert [rule.when for rule in learner.theory.rules()] == [{"level": [3, 4], "lit": [True]}, {}]


def test_pure_noise_earns_no_rule():
    assert len(teach(Learner(SMALL, YES), lambda **_: True, 500, 0.4).theory.rules()) == 1


def test_a_habit_that_changes_is_relearned_within_the_horizon():
    learner = teach(Learner(SMALL, YES, replace(DEFAULT, horizon=100)), lambda lit, **_: lit, 500)
    teach(learner, lambda lit, **_: not lit, 200)
    assert learner.theory.predict({"lit": False})[True] > 0.8


def test_counts_stay_bounded_and_keep_each_outcomes_share():
    counts = Counts(1, horizon=10**6)
    for number in range(3 * MOST_ROWS):
        counts.add((number,), int(number % 4 == 0))
    rows, outcomes, weights = counts.evidence()
    assert len(rows) <= MOST_ROWS
    assert weights @ outcomes / weights.sum() == approx(0.25, abs=0.01)


def test_uniformities_are_estimated_and_the_bias_leaves_out_what_is_useless():
    random, language = Random(1), Language([Feature(n, v) for n, v in colours.FEATURES.items()])
    counts = Counts(len(language.features), 10**6)
    for _ in range(2000):
        features, colour = colours.example(random)
        counts.add(language.row(features), colours.COLOURS.index(colour))
    evidence, location = counts.evidence(), language.column("location")
    by_location = evidence.tally(evidence.rows[:, location], 4)
    assert estimate_uniformity(by_location) == approx(0.8133, abs=0.03)
    bias = search_bias(evidence, range(6), 4)
    assert location in bias and language.column("smell") not in bias


def test_the_bias_shifts_when_the_one_given_is_too_narrow():
    narrow = replace(DEFAULT, uniformities=((("level",), 0.9),))
    for shifts in False, True:
        learner = Learner(SMALL, YES, replace(narrow, shift_bias=shifts))
        teach(learner, lambda lit, **_: lit, 100)
        assert (SMALL.column("lit") in learner.bias) == shifts
        assert any("lit" in rule.when for rule in learner.theory.rules()) == shifts


def test_id_star_builds_the_same_tree_in_any_order():
    def shape(tree):
        return tree.test, tree.classes, {v: shape(branch) for v, branch in tree.branches.items()}

    random = Random(2)
    examples = [colours.example(random) for _ in range(150)]
    trees = [DecisionTree(list(colours.FEATURES)) for _ in range(2)]
    for tree in trees:
        random.shuffle(examples)
        for example in examples:
            tree.learn(*example)
    assert shape(trees[0]) == shape(trees[1])
    assert trees[0].test == "location"
    tests = [colours.example(random) for _ in range(300)]
    assert sum(trees[0].predict(features) == colour for features, colour in tests) > 230


def test_id_star_does_not_split_on_an_independent_attribute():
    tree = DecisionTree(["coin"])
    for coin, label in list(product("HT", "ab")) * 20:
        tree.learn({"coin": coin}, label)
    assert tree.test is None
    assert [critical_chi_square(n) for n in (1, 3, 9)] == approx([2.706, 6.251, 14.684], rel=0.03)


def lived(world, seed, ticks, settings=DEFAULT, guided=False):
    agent = new_agent(layout_of(world), settings)
    return agent, list(islice(life(layout_of(world), seed, agent, guided), ticks))


def test_a_guided_start_leads_to_the_three_rules():
    found = [has_small_food_theory(lived("small-food", s, 100, guided=True)[0]) for s in range(10)]
    assert sum(found) >= 9


def test_the_default_agent_adopts_goals_and_learns_to_feed_itself():
    agent, steps = lived("small-food", 1, 2500)
    assert {"food-smell", "vision"} <= set(agent.goals) and "nasty-smell" not in agent.goals
    assert np.mean([step.utility for step in steps[1500:]]) > 0


def test_the_thesis_agent_steps_onto_food_once_told_to_predict_its_smell():
    settings = replace(THESIS, goals=("food-smell",))
    layout = layout_of("small-food", 3)
    agent = new_agent(layout, settings)
    for step in islice(life(layout, 0), 400):
        agent.observe(*step)
    ahead = {"vision": "food", "distance": 1, "food-smell": 10, "nasty-smell": 0, "Δu": -10}
    assert layout.actions[agent.expected_utilities(ahead).argmax()] == "move-forward"


def test_dichotomize_names_what_a_rule_remembers():
    agent, random = Agent([LIT], Feature("pay", (0, 1)), ("knock", "open")), Random(0)
    lit, knocked = False, False
    for _ in range(150):
        action, after = random.choice(agent.actions), random.random() < 0.5
        agent.observe({"lit": lit}, int(action == "open" and knocked), action, {"lit": after})
        lit, knocked = after, action == "knock" and lit
    first, _, definition = agent.describe().splitlines()
    assert first.startswith("If action is open and p1: pay is 1")
    assert definition == "p1 holds when previous lit is True and previous action is knock."


def test_an_internal_state_stands_for_holding_food():
    agent, steps = lived("grasp", 0, 1500)
    assert (
        "turns on when action is grasp and distance is 0, and off when Δu is 90" in agent.describe()
    )
    assert Counter(step.utility for step in steps[1000:])[90] > 20


@pytest.mark.parametrize("settings", [DEFAULT, replace(THESIS, goals=("vision",))])
def test_an_agent_read_from_json_learns_on_as_the_original_does(settings):
    agent, _ = lived("nasties", 3, 40, settings)
    copy = Agent.from_json(json.loads(json.dumps(agent.to_json())))
    for step in islice(life(layout_of("nasties"), 4), 30):
        agent.observe(*step)
        copy.observe(*step)
    assert json.dumps(copy.to_json()) == json.dumps(agent.to_json())


def test_without_sequences_it_acts_on_immediate_utility():
    agent, random = Agent([LIT], Feature("pay", (0, 1)), ("left", "right")), Random(0)
    paid = []
    for _ in range(200):
        situation = {"lit": random.random() < 0.5}
        action = agent.act(situation, random)
        paid.append(int((action == "left") == situation["lit"]))
        agent.observe(situation, paid[-1], action)
    assert sum(paid[100:]) == 100


@hypothesis.settings(max_examples=20)
@given(
    st.lists(st.sampled_from([THING, LEVEL, LIT]), unique_by=id),
    st.sampled_from([DEFAULT, replace(THESIS, effort=10)]),
    st.fixed_dictionaries(
        {},
        optional={
            "prior": st.sampled_from(PRIORS),
            "smoothing": st.sampled_from([0, 5]),
            "horizon": st.just(10),
            "beam": st.just(2),
            "memory": st.integers(0, 3),
            "lookahead": st.integers(1, 4),
            "adopt_goals": st.booleans(),
            "shift_bias": st.booleans(),
        },
    ),
    st.integers(1, 3),
    st.integers(0, 999),
)
def test_any_agent_copes_with_gaps_and_broken_sequences(sensors, base, changes, actions, seed):
    random, goal = Random(seed), Feature("pay", (-1, 0, 7))
    agent = Agent(sensors, goal, range(actions), base.changed(changes))

    def situation():
        return {f.name: random.choice([*f.values, None]) for f in sensors}

    for _ in range(30):
        now, after = situation(), random.choice([situation(), situation(), None])
        agent.observe(now, random.choice(goal.values), agent.act(now, random), after)
    assert sum(agent.predict(situation(), 0).values()) == approx(1)
    assert Agent.from_json(json.loads(json.dumps(agent.to_json()))).describe() == agent.describe()


def test_readings_are_taken_as_people_type_them():
    assert [THING.code(" Food "), LIT.code("true"), LEVEL.code("2.7"), LEVEL.code(-5)] == [
        1,
        1,
        2,
        0,
    ]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Feature("x", (1, 1)), "twice"),
        (lambda: Feature("x", (2, 1), ordered=True), "must increase"),
        (lambda: Feature("x", ("a",), ordered=True), "takes numbers"),
        (lambda: Feature("x", ("a",), groups={"g": ("b",)}), "must hold values"),
        (lambda: LEVEL.code(float("nan")), "takes numbers"),
        (lambda: THING.code("door"), "no value 'door'"),
        (lambda: Agent([LIT, LIT], YES), "two features"),
        (lambda: Agent([LIT], THING, ("go",)), "takes numbers"),
        (lambda: Agent([LIT], YES).observe({"dark": 1}, True), "no feature called 'dark'"),
        (lambda: Agent([LIT], YES).act({}, Random()), "no actions"),
        (lambda: Agent([LIT], LEVEL, ("go",)).observe({}, 1), "which action"),
        (lambda: Agent([LIT], Feature("u", (1e300,)), ("go",)), "must lie within"),
        (lambda: Agent([LIT], YES, (), DEFAULT.changed({"goals": "action"})), "can be goals"),
        (lambda: Agent.from_json({"format": 1}), "not a stored agent"),
        (lambda: DEFAULT.changed({"beam": 1.5}), "whole number"),
        (lambda: DEFAULT.changed({"bean": 1}), "no setting"),
        (lambda: DEFAULT.changed({"uniformities": [1]}), "pairs"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(PagodaError, match=cause):
        mistake()
