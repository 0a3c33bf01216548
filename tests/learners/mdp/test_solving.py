import io
import json
import random

import numpy as np
import pytest
from random_mdps import all_states, brute_force, names, random_effect, random_model

from paribus.learners import mdp
from paribus.learners.mdp import Action, Literal, chance, pipeline, together, when
from paribus.learners.mdp.effects import only
from paribus.learners.mdp.reachable import graph, runner
from paribus.learners.mdp.simulation import mean_and_error

ENGINES = ["rbab", "reachable"]
CRITERIA = [
    mdp.MaxReward(0.9),
    mdp.MaxReward(horizon=5),
    mdp.MaxReward(0.5, horizon=3),
    mdp.MaxProbability(),
    mdp.MaxProbability(horizon=3),
]


@pytest.fixture(autouse=True)
def interpreted():
    """As in a new process, whatever earlier tests have compiled."""
    runner._compiled.cache_clear()


def assert_optimal(model, criterion, policy, tolerance=1e-7):
    best = brute_force(model, criterion)
    assert policy.error <= tolerance
    assert np.abs(policy.values - best).max() <= policy.error + 1e-10
    assert np.abs(brute_force(model, criterion, policy) - best).max() <= 2 * tolerance + 1e-10


def random_maze(rng, size, risks=(0, 0, 0.3)):
    """Sparse moves with traps, which makes end components and values between 0 and 1."""

    def moves():
        targets = rng.sample(range(size), rng.choice([1, 1, 2, 3]))
        risk = rng.choice(risks) if min(targets) else 0.4
        return [((1 - risk) / len(targets), str(t)) for t in targets] + [(risk, "trap")]

    rows = {str(s): {a: moves() for a in "ab"[: rng.randint(1, 2)]} for s in range(size)}
    return mdp.ExplicitMDP(rows, str(size - 1), goals=["0"]).to_model()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("criterion", CRITERIA, ids=str)
def test_values_and_policies_match_brute_force(engine, criterion):
    for seed in range(15):
        model = random_model(random.Random(seed), 2 + seed % 5)
        assert_optimal(model, criterion, mdp.solve(model, criterion, engine=engine))


def test_groups_too_large_for_a_table_are_backed_up_by_the_rules(monkeypatch):
    for seed in range(30):
        monkeypatch.setattr(pipeline, "TABLE_AXES", seed % 2 * 6)
        monkeypatch.setattr(pipeline, "MERGED_WRITES", 1)
        model = random_model(random.Random(seed), 1 + seed % 7)
        for criterion in CRITERIA[2:4]:
            assert_optimal(model, criterion, mdp.solve(model, criterion, engine="rbab"))


@pytest.mark.parametrize("table_axes", [0, 15])
def test_a_lucky_backup_gives_the_highest_value_that_can_follow(monkeypatch, table_axes):
    monkeypatch.setattr(pipeline, "TABLE_AXES", table_axes)
    values, states = np.random.default_rng(0).random(32), all_states(names(5))
    for seed in range(20):
        effect = only(Literal, random_effect(random.Random(seed), names(5)))
        highest = pipeline.Pipeline(names(5), effect).expectation(values, lucky=True)
        best = [max(values[states.index(t)] for t in mdp.successors(effect, s)) for s in states]
        assert highest.ravel().tolist() == best


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("tolerance", [1e-7, 0.05])
def test_bounds_hold_and_policies_escape_where_one_could_circle_for_ever(engine, tolerance):
    for seed in range(0, 30, 2):
        model = random_maze(random.Random(seed), 4 + seed)
        for criterion in (mdp.MaxProbability(), mdp.MaxReward(0.99)):
            model = mdp.Model(model.variables, model.actions, model.initial, model.goal, 1)
            policy = mdp.solve(model, criterion, mdp.Budget(tolerance), engine=engine)
            assert_optimal(model, criterion, policy, tolerance)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_small_residual_is_not_taken_for_convergence(engine):
    slow = {
        "a": {"go": [(1 - 2e-8, "b"), (1e-8, "win"), (1e-8, "lose")]},
        "b": {"go": [(1, "a")]},
    }
    model = mdp.ExplicitMDP(slow, "a", ["win"]).to_model()
    policy = mdp.solve(model, mdp.MaxProbability(), mdp.Budget(sweeps=200), engine=engine)
    assert abs(policy.value - 0.5) <= policy.error


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("leak", [0, 1e-40])
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_gain_too_small_to_see_in_one_step_is_not_ruled_out(engine, leak, order):
    """Quitting wins half the time. Climbing wins 0.9, after some 20^15 steps."""
    quit_now, climb = order
    rows = {"15": {"a": [(0.9, "win"), (0.1, "lose")]}}
    for step in range(15):
        moves = {
            quit_now: [(0.5, "win"), (0.5, "lose")],
            climb: [(0.05, str(step + 1)), (0.95, "0"), (leak, "lose")],
        }
        rows[str(step)] = dict(sorted(moves.items()))
    model = mdp.ExplicitMDP(rows, "0", ["win"]).to_model()
    policy = mdp.solve(model, mdp.MaxProbability(), mdp.Budget(sweeps=400), engine=engine)
    assert abs(policy.value - 0.9) <= policy.error + 1e-12
    assert engine == "rbab" or policy.error <= 1e-7


def test_a_walk_that_takes_a_trillion_steps_is_solved_exactly():
    """Haddad and Monmege's chain: either end is reached only by forty steps without a slip."""
    rows = {"0": {"go": [(0.7, "1"), (0.3, "-1")], "worse": [(0.6, "1"), (0.4, "-1")]}}
    for step in range(1, 40):
        for sign in (1, -1):
            rows[str(sign * step)] = {"go": [(0.5, str(sign * (step + 1))), (0.5, "0")]}
    process = mdp.ExplicitMDP(rows, "0", ["40"])
    policy = mdp.solve(process.to_model(), mdp.MaxProbability())
    assert abs(policy.value - 0.7) <= policy.error <= 1e-7
    assert policy.action(process.state("0")) == "go"


def test_elimination_agrees_with_brute_force_on_sticky_mazes():
    for seed in range(12):
        model = random_maze(random.Random(seed), 25, risks=(0, 0.004, 0.01))
        assert_optimal(model, CRITERIA[3], mdp.solve(model, CRITERIA[3], engine="reachable"))


def test_the_graph_takes_over_when_sweeps_by_rules_crawl():
    flips = [chance([(0.5, Literal(x)), (0.5, Literal(x, False))]) for x in names(7)]
    rare = when(Literal("x1"), chance([(1e-6, Literal("won")), (3e-6, Literal("lost"))]))
    action = Action("a", together([*flips, rare]), Literal("lost", False))
    model = mdp.Model([*names(7), "won", "lost"], [action], goal=Literal("won"))
    assert mdp.solve(model, CRITERIA[3], whole=False).value == pytest.approx(0.25)


def test_a_policy_for_reachable_states_agrees_there_and_refuses_elsewhere(monkeypatch):
    monkeypatch.setattr(graph, "BATCH", 2)  # So that every array has to grow.
    refused = 0
    for seed in range(12):
        model = random_model(random.Random(seed), 6)
        whole = mdp.solve(model, CRITERIA[0], engine="rbab")
        padding = [f"unused{i}" for i in range(seed * 12)]
        variables = [*model.variables[:3], *padding, *model.variables[3:]]
        wide = mdp.Model(variables, model.actions, model.initial, model.goal, model.goal_reward)
        policy = mdp.solve(wide, CRITERIA[0], whole=False, engine="reachable")
        saved = io.BytesIO()
        policy.save(saved)
        saved.seek(0)
        copies = (
            mdp.Policy.load(saved),
            mdp.Policy.from_json(json.loads(json.dumps(policy.to_json()))),
        )
        assert policy.value == pytest.approx(whole.value, abs=1e-6)
        for state in all_states(model.variables):
            try:
                assert policy.value_of(state) == pytest.approx(whole.value_of(state), abs=1e-6)
                assert [copy.action(state) for copy in copies] == [policy.action(state)] * 2
            except mdp.PlanningError as error:
                refused += "cannot be reached" in str(error)
    assert 0 < refused < 12 * 63


@pytest.mark.parametrize("criterion", CRITERIA, ids=str)
def test_simulated_runs_average_to_the_value(criterion):
    model = random_model(random.Random(3), 4)
    policy = mdp.solve(model, criterion)
    mean, error = mean_and_error(
        [r.score for r in mdp.simulate(model, policy, 300, random.Random(0))]
    )
    assert abs(mean - policy.value) <= 4 * error + 1e-4


def test_an_earlier_policy_shortens_solving():
    model, first, second = random_model(random.Random(1), 6, goal=False), [], []
    start = mdp.solve(model, CRITERIA[0], mdp.Budget(progress=first.append), engine="rbab")
    mdp.solve(model, CRITERIA[0], mdp.Budget(progress=second.append), start=start, engine="rbab")
    assert len(second) < len(first) / 2


def coins(count, guard=mdp.TRUE):
    flips = together(chance([(0.5, Literal(name))]) for name in names(count))
    return mdp.Model(names(count), [Action("flip", when(guard, flips))], goal=Literal("x1"))


def test_chances_of_a_reward_alone_are_not_multiplied_out():
    bets = together([Literal("x1"), *[chance([(0.25, chance([(0.5, mdp.Reward(2))]))])] * 60])
    model = mdp.Model(names(40), [Action("bet", bets)], goal=Literal("x1"))
    assert mdp.solve(model, CRITERIA[0], mdp.Budget(memory=2**21)).value == pytest.approx(15)


def test_kernels_are_compiled_with_nowhere_to_cache_them(monkeypatch):
    from numba.core import caching

    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert runner._compiled(lambda count: count + 1)(1) == 2


def test_the_engine_suits_the_problem():
    def engine(model):
        return mdp.solve(model, mdp.MaxProbability(), whole=False).engine

    assert engine(coins(10)) == "rbab"
    assert engine(coins(2)) == engine(coins(24, guard=Literal("x2"))) == "reachable"


@pytest.mark.parametrize(
    ("count", "engine", "estimate"),
    [
        (30, "rbab", r"2\^30 states: that needs over [\d.]+ GB"),
        (70, None, "transitions: that needs"),
    ],
)
def test_a_problem_beyond_the_memory_limit_is_refused_with_an_estimate(count, engine, estimate):
    with pytest.raises(mdp.TooLarge, match=estimate + ".* the limit is 2 MB"):
        mdp.solve(coins(count), mdp.MaxProbability(), mdp.Budget(memory=2**21), engine=engine)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "criterion", [*CRITERIA, mdp.MaxReward(0), mdp.MaxReward(horizon=0)], ids=str
)
def test_models_with_nothing_in_them(engine, criterion):
    for variables in ([], ["x"]):
        for actions in ([], [Action("wait", mdp.NOTHING)]):
            assert mdp.solve(mdp.Model(variables, actions), criterion, engine=engine).value == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_an_undeclared_variable_is_named(engine):
    with pytest.raises(mdp.PlanningError, match="action 'a' uses 'y', which is not a variable"):
        mdp.solve(mdp.Model(["x"], [Action("a", Literal("y"))]), CRITERIA[0], engine=engine)
