"""Learning a model's actions from reported transitions, and keeping its policy current."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from weakref import WeakKeyDictionary

from ...config.refusal import Refusal
from ...daemon.messages.base import Record
from ...daemon.messages.learning import (
    GetLearnedActions,
    LearnedActions,
    LearnedPlan,
    ReportTransitions,
)
from ...daemon.messages.planner import ModelForgotten, PolicyComputed, ReviseModel
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...daemon.store import Table
from .state import Plan, Planner, Version, refusing_mistakes
lazy from ...learners.actions.agent import Agent, Step
lazy from ...learners.actions.intervals import LearningError
lazy from ...learners.mdp import (
    MaxReward,
    action_from_json,
    action_to_json,
    forms,
    wording,
    write_action,
)

Form = dict[str, Any]

# A model is solved on the spot, with no worker process, if its actions times its states times
# the steps that matter are at most this.
QUICK_WORK = 500_000
QUICK_VARIABLES = 10
LIVE_AGENTS = 16

# By model: the token of the version that an agent stands for, and the agent with its F-values.
_agents: WeakKeyDictionary[Planner, dict[str, tuple[str, Agent]]] = WeakKeyDictionary()


class Lesson(Record):
    """One action: the client's guess, what was learned, and what that was put in the model as."""

    guess: Form
    learned: Form
    written: list[Form]  # the newest last; the one before stands if solving fails


class Lessons(Record):
    variables: list[str] = []
    strength: float = 4
    visits: int = 0
    actions: dict[str, Lesson] = {}


def _lessons(planner: Planner) -> Table[Lessons]:
    return planner.store.table("lessons", Lessons)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        with refusing_mistakes():
            yield
    except LearningError as error:
        raise Refusal(str(error)) from None


@handles
def learn(planner: Planner, report: ReportTransitions, now: datetime) -> Outputs:
    name = report.name
    version = planner.pending.get(name) or planner.plan(name).version
    lessons = _lessons(planner).get(name) or Lessons()
    options = report.model_dump(include={"strength", "visits"}, exclude_none=True)
    agents = _agents.setdefault(planner, {})
    with _refusing():
        token, agent = agents.pop(name, ("", None))
        wanted = lessons.model_copy(update=options)
        if agent is None or token != version.token or wanted != lessons:
            agent = _agent(planner, name, version, wanted, refit=wanted != lessons)
        changed = agent.learn(Step(t.state, t.action, t.next_state) for t in report.transitions)
        forms = {
            action.name: action_to_json(action)
            for action in agent.optimistic_model.actions
            if action.name in agent.actions
        }
        _lessons(planner).put(name, _recorded(agent, forms, planner.plans.get(name)))
        if any(version.revisions.get(action) != form for action, form in forms.items()):
            if name in planner.pending or not _is_quick(planner, name):
                yield ReviseModel(name=name, actions=list(forms.values()), wait=False)
                version = planner.pending.get(name) or version
            else:
                revised = {
                    "token": planner.context.new_id(),
                    "revisions": version.revisions | forms,
                }
                version = version.model_copy(update=revised)
                _keep(planner, name, version, agent)
                yield PolicyComputed(name=name, value=agent.policy.value)
    agents[name] = version.token, agent
    for stale in list(agents)[:-LIVE_AGENTS]:
        del agents[stale]
    policy = None if name in planner.pending else planner.plan(name).policy
    yield LearnedPlan(
        **dict(planner.summary(name)), changed=changed, policy=json.loads(policy or "null")
    )


@handles
def show(planner: Planner, query: GetLearnedActions, now: datetime) -> Outputs:
    version = planner.pending.get(query.name) or planner.plan(query.name).version
    with _refusing():
        lessons = _lessons(planner).get(query.name) or Lessons()
        agent = _agent(planner, query.name, version, lessons, refit=False)
    tried = {name: action for name, action in agent.actions.items() if action.transitions}
    ppddl = {name: write_action(learned.action) for name, learned in tried.items()}
    yield LearnedActions(
        ppddl=ppddl,
        transitions={name: learned.transitions.total() for name, learned in tried.items()},
        text="\n".join(ppddl.values()) or "No transitions have been reported.",
    )


@handles
def forget_lessons(planner: Planner, event: ModelForgotten, now: datetime) -> None:
    _lessons(planner).delete(event.name)


def _agent(planner: Planner, name: str, version: Version, lessons: Lessons, refit: bool) -> Agent:
    """An action that the client has since replaced is a new guess for the same transitions."""
    model, problem = version.build()[0], version.problem
    guesses, saved = [], {}
    for action in model.actions if list(model.variables) == lessons.variables else ():
        if lesson := lessons.actions.get(action.name):
            ours = version.revisions.get(action.name) in lesson.written
            guesses.append(action_from_json(lesson.guess) if ours else action)
            counts = {"transitions": lesson.learned["transitions"]}
            saved[action.name] = lesson.learned if ours and not refit else counts
    criterion = {
        "name": problem.criterion,
        "discount": problem.discount,
        "horizon": problem.horizon,
    }
    return Agent(
        model.with_actions(guesses),
        forms.criterion_from_json(criterion),
        strength=lessons.strength,
        visits=lessons.visits,
        tolerance=problem.tolerance,
        saved=saved,
        start=planner.policy(name) if _is_quick(planner, name) else None,
    )


def _recorded(agent: Agent, forms: dict[str, Form], plan: Plan | None) -> Lessons:
    solved = plan.version.revisions if plan else {}
    actions = {
        name: Lesson(
            guess=action_to_json(learned.guess),
            learned=learned.to_json(),
            written=[form for form in (solved.get(name), forms[name]) if form],
        )
        for name, learned in agent.actions.items()
    }
    variables = list(agent.guess.variables)
    return Lessons(
        variables=variables, strength=agent.strength, visits=agent.visits, actions=actions
    )


def _is_quick(planner: Planner, name: str) -> bool:
    if name in planner.pending or planner.plan(name).policy is None:
        return False
    policy = planner.policy(name)
    steps: float | None = policy.criterion.horizon
    if steps is None:
        steps = (
            1 / (1 - policy.criterion.discount) if isinstance(policy.criterion, MaxReward) else 100
        )
    work = len(policy.actions) * max(len(policy.values), 100) * steps
    return policy.states is None and len(policy.variables) <= QUICK_VARIABLES and work <= QUICK_WORK


def _keep(planner: Planner, name: str, version: Version, agent: Agent) -> None:
    policy = agent.policy
    figures = {"value": policy.value, "error": policy.error, "text": wording.describe_value(policy)}
    summary = planner.plan(name).summary.model_copy(update=figures)
    planner.plans.put(
        name, Plan(version=version, summary=summary, policy=json.dumps(policy.to_json()))
    )
