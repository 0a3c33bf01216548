import asyncio
from dataclasses import replace

import pytest
from small_problems import FERRY, UMBRELLA, carry

from paribus.cli import client
from paribus.config.refusal import Refusal
from paribus.config.settings import Settings
from paribus.daemon.messages.planner import (
    CancelSolving,
    ForgetModel,
    GetPlannedAction,
    GetPolicy,
    ListPlans,
    PolicyComputed,
    ReviseModel,
    SolvingFailed,
    SubmitModel,
)
from paribus.learners import mdp
from paribus.skills.planner import solving
from paribus.skills.planner.service import SERVICE

SETTINGS = Settings(me="me@example.org", timezone="Europe/Paris")


@pytest.fixture
def planner(world):
    computer = world.add(SETTINGS, [SERVICE])
    computer.ask(SubmitModel(name="walk", model=UMBRELLA, discount=0.9))
    return computer


def advice(planner, **fields):
    return planner.ask(GetPlannedAction(**{"name": "walk", "state": []} | fields))


def hold_jobs(planner, monkeypatch):
    """Restart with workers that never finish, and a world that does not wait for them."""
    surroundings = planner.world.surroundings

    def stalled(bus):
        return replace(
            surroundings(bus),
            run_job=lambda job, report: asyncio.Future(),
            job_activity=type(surroundings(bus).job_activity)(),
        )

    monkeypatch.setattr(planner.world, "surroundings", stalled)
    planner.restart()


def test_a_policy_answers_and_survives_a_restart(planner):
    planner.restart()
    assert advice(planner).action == "leave"
    assert advice(planner).value == pytest.approx(-0.6 / (1 - 0.63))
    policy = mdp.Policy.from_json(planner.ask(GetPolicy(name="walk")).policy)
    assert policy.action({"umbrella"}) == "leave"
    assert advice(planner, state=["rain"]).action is None


def test_a_revision_changes_the_policy(planner):
    computed = planner.follow(PolicyComputed)
    summary = planner.ask(ReviseModel(name="walk", actions=[carry(0.1)]))
    assert summary.value == pytest.approx(-1) == computed[0].value
    assert advice(planner).action == "carry"


def test_a_forecast_changes_the_advice(planner):
    planner.ask(SubmitModel(name="walk", model=UMBRELLA | {"goal_reward": -20}, discount=0.5))
    assert advice(planner).action == advice(planner, forecast={"rain": 0.9}).action == "carry"
    assert advice(planner, forecast={"rain": 0}).action == "leave"


def test_a_pending_revision_is_used_at_once_and_can_be_cancelled(planner, monkeypatch):
    hold_jobs(planner, monkeypatch)
    assert planner.ask(ReviseModel(name="walk", actions=[carry(0.1)], wait=False)).solving
    assert (advice(planner).action, advice(planner).outdated) == ("carry", True)
    with pytest.raises(Refusal, match="'snow', which is not a variable"):
        planner.ask(ReviseModel(name="walk", actions=[{"name": "ski", "effect": "snow"}]))
    assert not planner.ask(CancelSolving(name="walk")).solving
    assert (advice(planner).action, advice(planner).outdated) == ("leave", False)


def test_solving_resumes_after_a_restart(planner, monkeypatch):
    hold_jobs(planner, monkeypatch)
    planner.ask(SubmitModel(name="river", ppddl=FERRY, criterion="maxprob", wait=False))
    with pytest.raises(Refusal, match="still being solved"):
        advice(planner, name="river")
    monkeypatch.undo()
    planner.restart()
    assert advice(planner, name="river", state=["at west"]).value == pytest.approx(0.8)


def test_a_faulty_revision_leaves_the_model_as_it_was(planner):
    failures = planner.follow(SolvingFailed)
    with pytest.raises(Refusal, match="'snow', which is not a variable"):
        planner.ask(ReviseModel(name="walk", actions=[{"name": "ski", "effect": "snow"}]))
    assert len(failures) == 1
    assert planner.ask(ReviseModel(name="walk", actions=[carry(0)])).value == pytest.approx(
        0, abs=1e-6
    )


def test_a_large_policy_lives_in_a_file_until_it_is_forgotten(planner, monkeypatch):
    monkeypatch.setattr(solving, "MAX_INLINE_ENTRIES", 1)
    for _ in range(2):
        planner.ask(SubmitModel(name="river", ppddl=FERRY, criterion="maxprob", whole=False))
    planner.restart()
    assert advice(planner, name="river", state=["at west"]).action == "search"
    folder = planner.state("planner").folder
    assert len(list(folder.iterdir())) == 1
    planner.ask(ForgetModel(name="river"))
    assert not list(folder.iterdir())
    assert [plan.name for plan in planner.ask(ListPlans()).plans] == ["walk"]


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (SubmitModel(name="x"), "either a model or"),
        (SubmitModel(name="x", model={"variables": []}), "needs 'actions'"),
        (SubmitModel(name="x", ppddl="(define"), "ppddl:1: a parenthesis"),
        (SubmitModel(name="x", model=UMBRELLA, discount=1), "discount below 1"),
        (SubmitModel(name="x", model=UMBRELLA, criterion="maxprob", ignore_goal=True), "a goal"),
        (ReviseModel(name="x", actions=[carry(1)]), "no model named 'x'"),
        (GetPlannedAction(name="walk", state=["snow"]), "'snow' is not a variable"),
        (GetPlannedAction(name="walk", state=[], forecast={"rain": 2}), "a probability"),
        (CancelSolving(name="x"), "no model named"),
    ],
)
def test_mistakes_are_refused_with_their_cause(planner, request_, cause):
    with pytest.raises(Refusal, match=cause):
        planner.ask(request_)


def test_the_daemon_answers_while_a_worker_solves(paribus):
    paribus("start")
    variables = [f"x{i}" for i in range(16)]
    endless = {
        "variables": variables,
        "actions": [{"name": "a", "effect": [{"chance": [[0.5, x]]} for x in variables]}],
    }
    assert client.ask("planner/submit", name="walk", model=UMBRELLA, discount=0.9)["states"] == 4
    client.ask("planner/submit", name="slow", model=endless, horizon=10_000, wait=False)
    assert client.ask("planner/action", name="walk", state=[])["action"] == "leave"
    assert [plan["solving"] for plan in client.ask("planner/list")["plans"]] == [False, True]
    assert client.ask("planner/cancel", name="slow")["text"] == "No policy."
