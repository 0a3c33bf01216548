"""What the planner service keeps. The solver is imported only once it is needed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from ...config.refusal import Refusal
from ...daemon.messages.base import Record
from ...daemon.messages.planner import PlanSummary, Problem
from ...daemon.service import Context
lazy from ...learners import mdp
lazy from ...learners.mdp import Lookahead, Model, PlanningError, Policy

# Looking ahead runs in the daemon, so it is for models of this size at most.
LOOKAHEAD_VARIABLES = 12
LOOKAHEAD_ACTIONS = 100


@contextmanager
def refusing_mistakes() -> Iterator[None]:
    try:
        yield
    except PlanningError as error:
        raise Refusal(str(error)) from None


class Version(Record):
    """A problem as it was submitted, and the actions revised since."""

    token: str
    problem: Problem
    revisions: dict[str, dict[str, Any]] = {}

    def build(self) -> tuple[Model, list[str]]:
        """The model, and what its reader forgave."""
        problem = self.problem
        if problem.ppddl is None:
            model, warnings = mdp.model_from_json(problem.model), list[str]()
            has_goal = model.goal != mdp.FALSE
        else:
            model, warnings, has_goal = mdp.parse_ppddl(problem.ppddl)
        if problem.criterion == "maxprob" and (problem.ignore_goal or not has_goal):
            raise Refusal("maxprob needs a goal.")
        model = model.with_actions(map(mdp.action_from_json, self.revisions.values()))
        return model.without_goal() if problem.ignore_goal else model, warnings


class Plan(Record):
    version: Version
    summary: PlanSummary
    policy: str | None  # As JSON. A large one is in a file named by the version's token.


class Planner:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings, self.store = context.settings, context.store
        self.plans = self.store.table("plans", Plan)
        self.pending = self.store.table("pending_plans", Version)
        self.folder = context.home.state / "policies"
        self._policy = lru_cache(maxsize=4)(self._load)
        self._lookaheads: dict[str, tuple[str, Lookahead]] = {}

    def plan(self, name: str) -> Plan:
        if plan := self.plans.get(name):
            return plan
        if name in self.pending:
            raise Refusal(f"{name!r} is still being solved.")
        raise Refusal(f"There is no model named {name!r}.")

    def summary(self, name: str) -> PlanSummary:
        plan, solving = self.plans.get(name), name in self.pending
        summary = plan.summary if plan else PlanSummary(name=name, solving=solving)
        text = "Solving." if solving else summary.text or "No policy."
        return summary.model_copy(update={"solving": solving, "text": text})

    def policy(self, name: str) -> Policy:
        return self._policy(name, self.plan(name).version.token)

    def _load(self, name: str, token: str) -> Policy:
        if text := self.plan(name).policy:
            return Policy.from_json(json.loads(text))
        try:
            with (self.folder / token).open("rb") as file:
                return Policy.load(file)
        except FileNotFoundError:
            raise Refusal(f"The policy of {name!r} is missing. Submit the model again.") from None

    def can_look_ahead(self, name: str) -> bool:
        problem, policy = self.plan(name).version.problem, self.policy(name)
        return (
            (problem.criterion, problem.horizon) == ("reward", None)
            and policy.states is None
            and len(policy.variables) <= LOOKAHEAD_VARIABLES
            and len(policy.actions) <= LOOKAHEAD_ACTIONS
        )

    def lookahead(self, name: str) -> Lookahead:
        """F-values under the last policy, revised for the actions that are still being solved."""
        solved = self.plan(name).version
        newest = self.pending.get(name)
        if newest is None or newest.problem != solved.problem:
            newest = solved
        token, lookahead = self._lookaheads.pop(name, ("", None))
        if lookahead is None or token != solved.token:
            lookahead = mdp.Lookahead.of(solved.build()[0], self.policy(name))
        for action in map(mdp.action_from_json, newest.revisions.values()):
            if action not in lookahead.model.actions:
                lookahead.revise(action)
        self._lookaheads = {name: (solved.token, lookahead)}
        return lookahead

    def drop_pending(self, name: str) -> None:
        self.pending.delete(name)
        self._lookaheads.pop(name, None)
