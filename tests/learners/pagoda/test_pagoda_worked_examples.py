"""The thesis's worked examples. Where it misprints a value, the comment gives what it prints."""

from dataclasses import replace
from math import exp

import numpy as np
import pytest
from pytest import approx

from paribus.learners.pagoda import colours
from paribus.learners.pagoda.bias import bias_value, expected_accuracy, select_bias, uniformity
from paribus.learners.pagoda.counts import Evidence
from paribus.learners.pagoda.evaluation import evaluate, log_prior
from paribus.learners.pagoda.features import Feature, Language
from paribus.learners.pagoda.focus import Focus
from paribus.learners.pagoda.frame import Frame
from paribus.learners.pagoda.goals import goal_value, hypothetical_instances, plan_utility
from paribus.learners.pagoda.planner import Model, Plan
from paribus.learners.pagoda.settings import THESIS
from paribus.learners.pagoda.structure import Structure
from paribus.learners.pagoda.theory import Theory

LETTERS = [Feature(letter, (False, True)) for letter in "ABCD"]
G = Feature("G", (False, True))
UTILITY = Feature("Δu", (-260, -210, -110, -60, -11, -10, 40, 90), ordered=True)
RALPH = [
    Feature("action", ("forward", "munch", "zap")),
    Feature("vision", ("wall 1", "inanimate 2", "other")),
    Feature("food-smell", range(21), ordered=True),
    Feature("nasty-smell", range(21), ordered=True),
]


def lettered(**tenths):
    rules = [
        (dict.fromkeys(name.strip("_"), True), {True: count, False: 10 - count})
        for name, count in tenths.items()
    ]
    return Theory.of(LETTERS, G, rules)


def test_3_4_1_independent_rules_combine_and_are_normalised():
    theory = lettered(_=4, A=5, B=5, C=6, AB=8)
    assert theory.predict(dict.fromkeys("ABC", True))[True] == approx(0.9)
    assert theory.predict({"D": True})[True] == approx(0.4)


def test_3_4_1_shared_features_divide_out():
    theory = lettered(_=4, A=5, AB=8, AC=7, CD=6)
    assert theory.predict(dict.fromkeys("ABCD", True))[True] == approx(21 / 22)


def test_3_2_4_interlinked_rules_are_not_uniquely_predictive():
    assert lettered(_=4, AB=8, BC=7).structure.is_uniquely_predictive
    assert not lettered(_=4, AB=8, BC=7, AC=6).structure.is_uniquely_predictive
    assert lettered(_=4, AB=8, BC=7, AC=6, ABC=9).structure.is_uniquely_predictive


def test_3_4_rules_that_contradict_each_other_fall_back_on_what_they_share():
    theory = lettered(_=4, A=3, AB=10, AC=0)
    assert theory.predict(dict.fromkeys("ABC", True))[True] == approx(0.3)


def test_3_5_the_planner_averages_and_maximises():
    frame = Frame([UTILITY], UTILITY, ("munch", "forward"), memory=0)
    rules = [
        ({}, {-10: 70, -11: 30}),
        ({"action": "munch"}, {90: 50, -10: 50}),
        ({"action": "munch", "Δu": 90}, {90: 67, -10: 33}),
    ]
    theories = {frame.outcome: Theory.of(frame.language, UTILITY, rules)}
    model = Model(Focus.on_everything(frame, [0]), theories)
    here = np.array(frame.language.row({"Δu": -10}))
    for depth, expected in (2, [88.5, 29.7]), (3, [138.445, 78.2]):
        assert Plan(model, model.reachable(here, depth), depth).utilities(here) == approx(expected)


def test_4_3_food_smell_is_worth_learning_and_vision_is_not():
    rules = [
        ({}, {-10: 60}),
        ({"action": "forward", "vision": "wall 1"}, {-11: 6}),
        ({"action": "munch", "food-smell": 20}, {90: 9}),
    ]
    theory = Theory.of(RALPH, UTILITY, rules)
    assert hypothetical_instances(theory, []).tolist() == [66, 0, 9]
    assert plan_utility(theory, []) == approx(2)  # 9.92
    assert goal_value(theory, "vision") == 0
    # By figure 4.2. The text's substitution sets give 6, 0, 69 and a value of 80.
    assert hypothetical_instances(theory, ["food-smell"]).tolist() == [0, 0, 75]
    assert goal_value(theory, "food-smell") == approx(88)


def test_7_2_3_goal_values_are_by_the_tick():
    rules = [
        ({}, {-10: 66}),
        ({"action": "munch", "food-smell": 20}, {90: 9}),
        ({"action": "forward", "food-smell": 5}, {-11: 3, -10: 1}),
    ]
    theory = Theory.of(RALPH, UTILITY, rules)
    assert plan_utility(theory, []) == approx(1.392, abs=1e-3)  # 110
    assert goal_value(theory, "food-smell") == approx(88.608, abs=1e-3)  # 7000


def test_table_7_2_by_figure_4_2():
    rules = [  # Counts are a hundredfold, to hold the rounded probabilities of R2.
        ({}, {-10: 2800}),
        ({"nasty-smell": 10}, {-10: 203, -60: 399, -210: 98}),
        ({"nasty-smell": 10, "vision": "inanimate 2"}, {-60: 300}),
        ({"nasty-smell": 20}, {40: 100, -10: 100}),
        ({"nasty-smell": 20, "food-smell": 11}, {-110: 300}),  # 2 instances
        ({"nasty-smell": 20, "food-smell": 11, "action": "zap"}, {-260: 100}),
        ({"nasty-smell": 15}, {90: 100}),
        ({"nasty-smell": 11}, {-60: 1100}),
        ({"nasty-smell": 11, "food-smell": 9}, {-10: 100}),
        ({"vision": "wall 1"}, {-11: 100, -60: 300}),
    ]
    theory = Theory.of(RALPH, UTILITY, rules)
    assert plan_utility(theory, []) == approx(-32.48, abs=0.01)
    values = [goal_value(theory, name) for name in ("nasty-smell", "food-smell", "vision")]
    assert values == approx([122.48, 15.16, 12.36], abs=0.01)  # 120.4, 10.7, 4.9


def test_5_7_expected_accuracy():
    assert expected_accuracy(0.81, 4) == approx(0.898, abs=1e-3)
    assert expected_accuracy(0.33, 4) == approx(0.495, abs=1e-3)
    assert expected_accuracy(0.2, 4) == 0.25


def test_table_b_1_follows_from_table_b_2():
    found = {name: uniformity(colours.joint([name])) for name in colours.FEATURES}
    expected = {"location": 0.8133, "shape": 0.5833, "texture": 0.3333, "smell": 0.25}
    assert found == approx(expected | {"size": 0.2538, "age": 0.2535}, abs=1e-4)  # .27, .27


def test_5_8_2_equation_5_7_overrates_larger_biases():
    for names, estimate, best in (
        (["location", "shape"], 0.974, 0.9),
        (colours.FEATURES, 0.983, 0.904),
    ):
        joint = colours.joint(list(names))
        assert expected_accuracy(uniformity(joint), 4) == approx(estimate, abs=1e-3)
        assert joint.max(axis=1).sum() == approx(best, abs=1e-3)


@pytest.mark.parametrize(("accuracy", "crossing"), [(0.9, 0.994), (0.5, 0.918)])
def test_5_8_2_patience_makes_two_features_beat_one(accuracy, crossing):
    def lead(discount):
        return bias_value(0.95, 4, 16, discount) - bias_value(accuracy, 4, 4, discount)

    assert lead(crossing - 0.001) < 0 < lead(crossing + 0.001)


def test_7_2_1_bias_values():
    cases = [(3, 1, 2.168), (4, 1, 1.856), (4, 0.8, 1.841), (5, 0.9, 1.794)]  # 4.73, 4.50...
    for features, given, value in cases:
        assert bias_value(expected_accuracy(given, 2), 2, 2**features) == approx(value, abs=1e-3)
    assert select_bias([("abcd", 1), ("abc", 1)]) == "abc"
    assert select_bias([("abcde", 0.9), ("abcd", 0.8)]) == "abcd"


@pytest.mark.parametrize(
    ("prior", "posteriors"),
    [
        ("uniform", (1 / 4, 1)),
        ("rules", (1 / 8, 1 / 4)),
        ("features", (1 / 8, 1 / 4)),
        ("huffman", (1 / 729 / 4, 432 / 9**9)),  # priors of 2.14e-5 and 3.7e-7
    ],
)
def test_6_2_the_four_priors(prior, posteriors):
    language = Language(RALPH)
    rows = np.array([language.row({"action": action}) for action in ("munch", "forward")])
    evidence = Evidence(rows, np.array([UTILITY.code(90), UTILITY.code(-10)]), np.array([1, 1]))
    settings = replace(THESIS, prior=prior, free_actions=False)
    structures = Structure(language), Structure(language, [language.context({"action": "munch"})])
    scores = [evaluate(structure, UTILITY, evidence, settings).score for structure in structures]
    assert list(map(exp, scores)) == approx(posteriors)


def test_7_2_2_actions_may_be_free():
    theory = Theory.of(RALPH, UTILITY, [({}, {-10: 1}), ({"action": "munch"}, {90: 1})])
    assert exp(log_prior(theory, "features", free_actions=True)) == approx(1 / 2)
    assert exp(log_prior(theory, "huffman", free_actions=True)) == approx(1 / 729)


def test_6_3_the_likelihood_of_an_observation():
    rules = [
        ({}, {-10: 6, -11: 1, -60: 2, 90: 1}),
        ({"action": "munch"}, {90: 6, -60: 1, -10: 3}),
        ({"nasty-smell": 20}, {-10: 4, -60: 5, -11: 1}),
        ({"action": "forward", "nasty-smell": 20}, {-60: 7, -10: 3}),
    ]
    chances = Theory.of(RALPH, UTILITY, rules).predict({"action": "munch", "nasty-smell": 20})
    assert {u: p for u, p in chances.items() if p} == approx({-10: 4 / 9, -60: 5 / 9})
