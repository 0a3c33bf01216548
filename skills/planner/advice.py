"""Answering from the policies that are kept."""

import json
from datetime import datetime

from ...config.refusal import Refusal
from ...daemon.messages.planner import (
    GetPlannedAction,
    GetPolicy,
    ListPlans,
    PlanList,
    PlannedAction,
    WholePolicy,
)
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from .state import LOOKAHEAD_ACTIONS, LOOKAHEAD_VARIABLES, Planner, refusing_mistakes


@handles
def advise(planner: Planner, query: GetPlannedAction, now: datetime) -> Outputs:
    """While a revision is being solved, a small model answers by one-step revision (5.5)."""
    outdated = query.name in planner.pending
    with refusing_mistakes():
        policy = planner.policy(query.name)
        action, value = policy.action(query.state, query.steps_left), policy.value_of(query.state)
        if (query.forecast or outdated) and planner.can_look_ahead(query.name):
            options = planner.lookahead(query.name).options(query.state, query.forecast)
            action, value = next(iter(options.items()), (None, 0.0))
        elif query.forecast:
            raise Refusal(
                "A forecast needs a whole policy for discounted reward, with no horizon and at "
                f"most {LOOKAHEAD_VARIABLES} variables and {LOOKAHEAD_ACTIONS} actions."
            )
    yield PlannedAction(action=action, value=value, outdated=outdated, text=action or "Nothing.")


@handles
def give_policy(planner: Planner, query: GetPolicy, now: datetime) -> Outputs:
    text = planner.plan(query.name).policy
    if text is None:
        raise Refusal("That policy is too large for a message. Ask for one state's action.")
    yield WholePolicy(name=query.name, policy=json.loads(text))


@handles
def list_plans(planner: Planner, query: ListPlans, now: datetime) -> Outputs:
    names = dict.fromkeys(name for name, _ in (*planner.plans.items(), *planner.pending.items()))
    plans = [planner.summary(name) for name in names]
    lines = [f"{plan.name}: {plan.text}" for plan in plans]
    yield PlanList(plans=plans, text="\n".join(lines) or "No models.")
