import json

import numpy as np
import pytest
from habitual import watch, watched

from paribus.learners.cpnet.utility.choices import Choice, Likelihood, log_softmax
from paribus.learners.cpnet.utility.fit import fit
from paribus.learners.cpnet.utility.layout import Layout
from paribus.learners.cpnet.utility.learner import Learner
from paribus.learners.cpnet.utility.questions import best_question
from paribus.learners.cpnet.utility.tables import Variable
from paribus.simulator.users.habits import ATTRIBUTES, CONTEXTS, random_options, regret

LAYOUT = Layout(ATTRIBUTES, CONTEXTS)
COLOURS = Layout([Variable("colour", ("red", "green", "blue"))])
ALL_COLOURS = np.array([[0], [1], [2]])


def mean_regret(habits, learner):
    rng = np.random.default_rng(0)
    tests = [random_options(rng) for _ in range(60)]
    return np.mean(
        [regret(habits.utilities(*t), learner.utility.scores(*t).argmax()) for t in tests]
    )


def likelihood_of(choices):
    contexts = np.array([LAYOUT.context_row(choice.context) for choice in choices])
    weights = np.ones(len(choices))
    return Likelihood(LAYOUT, choices, weights, contexts, LAYOUT.context_of, LAYOUT.feature_of)


def random_choices(rng, sizes, lapse):
    sets = [random_options(rng, size) for size in sizes]
    return [
        Choice(options, (0, 1, None)[i % 3], context, lapse=lapse, worst=i % 4 == 0)
        for i, (options, context) in enumerate(sets)
    ]


def test_the_tables_score_as_the_weights_do():
    rng = np.random.default_rng(0)
    weights, (options, context) = rng.standard_normal(LAYOUT.size), random_options(rng)
    scores = LAYOUT.utility(weights).scores(options, context)
    assert scores == pytest.approx(LAYOUT.design(options, context) @ weights, abs=1e-4)


def test_gradient_and_information_match_finite_differences():
    rng = np.random.default_rng(1)
    likelihood = likelihood_of(random_choices(rng, [2, 3, 5, 7, 9, 20], lapse=1e-12))
    weights, step = 0.1 * rng.standard_normal(LAYOUT.size), 1e-3 * rng.standard_normal(LAYOUT.size)
    (high, high_slope), (low, low_slope) = (likelihood.slope(weights + s) for s in (step, -step))
    assert likelihood.slope(weights)[1] @ step == pytest.approx((high - low) / 2, rel=0.02)
    bend = likelihood.information(weights) @ step
    assert bend == pytest.approx((low_slope - high_slope) / 2, abs=2e-3)


def test_averages_over_worlds_are_those_of_the_single_worlds():
    rng = np.random.default_rng(3)
    likelihood = likelihood_of(random_choices(rng, [2, 3, 9, 20], lapse=0.1))
    worlds = 0.3 * rng.standard_normal((3, LAYOUT.size))
    for measure in (likelihood.information, lambda weights: likelihood.slope(weights)[1]):
        assert np.allclose(measure(worlds), np.mean([measure(w) for w in worlds], 0), atol=1e-3)


def test_sampled_information_is_close_to_the_exact_one():
    rng = np.random.default_rng(2)
    choices = random_choices(rng, [60] * 60, lapse=0.1)
    weights = 0.1 * rng.standard_normal(LAYOUT.size)
    exact = sum(likelihood_of([choice]).information(weights) for choice in choices)
    sampled = likelihood_of(choices).information(weights)
    assert np.median(sampled.diagonal() / exact.diagonal()) == pytest.approx(1, abs=0.05)


def test_a_quick_step_is_close_to_the_posterior_by_brute_force():
    prior = fit(COLOURS, []).belief
    worlds = prior.sample(np.eye(len(prior.mean)), 40_000, np.random.default_rng(0)).T
    chances = 0.9 * np.exp(log_softmax(worlds @ COLOURS.design(ALL_COLOURS, {}).T))[:, 1] + 0.1 / 3
    belief, _ = prior.after(Choice(ALL_COLOURS, 1))
    assert belief.mean == pytest.approx(np.average(worlds, 0, chances), abs=0.06)
    assert belief.covariance == pytest.approx(np.cov(worlds.T, aweights=chances), abs=0.08)


def test_turning_an_option_down_lowers_it_and_a_tie_draws_options_together():
    belief, _ = fit(COLOURS, []).belief.after(Choice(ALL_COLOURS, 2, worst=True))
    scores = belief.utility.scores(ALL_COLOURS, {})
    assert scores.argmin() == 2
    tied, _ = belief.after(Choice(ALL_COLOURS, None))
    assert np.ptp(tied.utility.scores(ALL_COLOURS, {})) < np.ptp(scores)


def test_noisy_picks_teach_the_utility_and_only_true_dependencies():
    people = [watched(seed, 80) for seed in range(5)]
    assert np.mean([mean_regret(*person) for person in people]) < 0.15
    found = [
        frozenset(scope) in habits.dependencies
        for habits, learner in people
        for scope, chance in learner.belief.needed.items()
        if len(scope) == 2 and chance > 0.9
    ]
    assert len(found) >= 5
    assert np.mean(found) >= 0.9


def test_it_follows_a_change_of_habits_better_than_a_learner_that_never_forgets():
    regrets = {True: 0, False: 0}
    for seed in range(4):
        for forgets in regrets:
            habits, learner = watched(seed, 60, forgets)
            habits.change()
            watch(learner, habits, 20)
            regrets[forgets] += mean_regret(habits, learner)
    assert regrets[True] < 0.8 * regrets[False]


def test_a_learner_read_back_from_json_goes_on_alike():
    habits, learner = watched(0, 14)
    data = json.loads(json.dumps(learner.to_json()))
    copy = Learner.from_json(data, LAYOUT, learner.choices)
    choice = Choice(*random_options(habits.random)[:1], 3, at=99)
    for one in (learner, copy):
        one.update(choice)
    assert copy.belief.mean == pytest.approx(learner.belief.mean)
    assert copy.due == learner.due


def test_weights_saved_for_other_patterns_are_fitted_again():
    _, learner = watched(0, 8)
    data = learner.to_json() | {"bases": 1234.5, "mean": [9.0] * LAYOUT.size}
    copy = Learner.from_json(data, LAYOUT, learner.choices)
    assert copy.belief.mean == pytest.approx(learner.belief.mean, abs=1e-3)


def test_questions_lose_their_value_as_answers_agree():
    learner, values = Learner(COLOURS), []
    for at in range(12):
        question = best_question(learner.belief, [(ALL_COLOURS, {})], np.random.default_rng(at))
        values.append(question.value if question else 0)
        learner.learn(Choice(ALL_COLOURS, 1, at=at))
    assert values[0] > 0.5
    assert values[-1] < 0.02


def test_no_question_is_asked_about_one_option_or_identical_ones():
    pools = [(ALL_COLOURS[:1], {}), (ALL_COLOURS[[1, 1]], {})]
    assert best_question(Learner(COLOURS).belief, pools, np.random.default_rng(0)) is None
