import random

import numpy as np
import pytest

from paribus.learners.actions.agent import Agent, Step
from paribus.learners.actions.intervals import LearningError
from paribus.learners.mdp import (
    NOTHING,
    Action,
    Literal,
    MaxProbability,
    MaxReward,
    Model,
    PlanningError,
    Reward,
    assign,
    chance,
    solve,
    successors,
    together,
    when,
)

CRITERION = MaxReward(0.9)


def run(agent, world, steps, rng):
    effects, state = {action.name: action.effect for action in world.actions}, frozenset()
    for _ in range(steps):
        action = agent.policy.action(state)
        chances = successors(effects[action], state)
        (after,) = rng.choices(list(chances), list(chances.values()))
        agent.learn([Step(state, action, after)])
        state = after


def test_optimism_opens_a_lock_that_greed_never_tries():
    # Each key opens its door only once the door before is open. Only the last door pays.
    doors = ["d0", "d1", "d2", "d3"]
    pay = when(Literal("d3"), Reward(1))
    keys = [Literal("d0")] + [when(Literal(doors[i]), Literal(doors[i + 1])) for i in range(3)]
    effects = [assign(dict.fromkeys(doors, False)), *(chance([(0.8, key)]) for key in keys)]
    world = Model(doors, [Action(f"a{i}", together([e, pay])) for i, e in enumerate(effects)])
    blank = Model(doors, [Action(action.name, pay) for action in world.actions])
    for visits in (0, 3):
        agent = Agent(blank, CRITERION, visits=visits)
        run(agent, world, 150, random.Random(0))
        plan = [solve(agent.model, CRITERION).action(doors[:opened]) for opened in range(4)]
        assert (plan == ["a1", "a2", "a3", "a4"]) == (visits > 0)


def asking(by_mail, by_chat):
    def ask(name, probability):
        return Action(name, together([chance([(probability, Literal("agreed"))]), Reward(-1)]))

    actions = [ask("mail", by_mail), ask("chat", by_chat)]
    return Model(["agreed", "other"], actions, goal=Literal("agreed"), goal_reward=10)


def test_a_few_transitions_change_the_policy():
    agent = Agent(asking(0.6, 0.4), CRITERION)
    assert agent.policy.action(set()) == "mail"
    assert agent.learn([Step(set(), "mail", set())] * 3) == ["mail"]
    assert agent.policy.action(set()) == "chat"


def test_small_changes_revise_the_policy_within_its_stated_error():
    rng = random.Random(1)
    agent = Agent(asking(0.6, 0.4), CRITERION, strength=100)
    for _ in range(40):
        after = {"agreed"} if rng.random() < 0.5 else set()
        agent.learn([Step(set(), rng.choice(["mail", "chat"]), after)])
        policy, exact = agent.policy, solve(agent.model, CRITERION)
        assert np.abs(policy.values - exact.values).max() <= policy.error + 1e-6
        assert abs(policy.value - exact.value) <= policy.error + 1e-6
        assert policy.action({"agreed"}) is None
    assert agent.revisions > 3 * agent.solves


@pytest.mark.parametrize("criterion", [MaxProbability(2), MaxReward(1, 3)])
def test_other_criteria_are_solved_again(criterion):
    agent = Agent(asking(0.6, 0.4), criterion)
    before = agent.policy.value
    agent.learn([Step(set(), "mail", {"agreed"})] * 5)
    assert agent.policy.value == pytest.approx(solve(agent.model, criterion).value)
    assert agent.policy.value > before


def test_a_bad_step_spoils_its_whole_batch():
    agent = Agent(asking(0.6, 0.4), CRITERION)
    good = Step(set(), "mail", set())
    with pytest.raises(LearningError, match="'phone' is not an action"):
        agent.learn([good, Step(set(), "phone", set())])
    with pytest.raises(PlanningError, match="'late' is not a variable"):
        agent.learn([good, Step({"late"}, "chat", set())])
    assert agent.to_json() == {}
    with pytest.raises(LearningError, match="reward criterion"):
        Agent(Model(["a"], [Action("wait", NOTHING)]), MaxProbability(), visits=1)
