"""Teaching the planner what a model's actions really do. docs/actions.md is the guide."""

from typing import Any

from pydantic import Field

from .base import Command, Query, Record, Reply
from .planner import ModelName, PlanSummary

MAX_REPORTED = 20_000


class SeenTransition(Record):
    state: list[str] = Field(description="The variables that were true before the action.")
    action: str
    next_state: list[str] = Field(description="The variables that were true after it.")


class LearnedPlan(PlanSummary):
    changed: list[str] = Field(description="The actions that were fitted again.")
    policy: dict[str, Any] | None = Field(
        description="The current policy in its JSON form, unless it is being solved or is large."
    )


class ReportTransitions(Command[LearnedPlan]):
    """Learn from what actions did, and bring the model and its policy up to date.

    The model as submitted is the first guess. `strength` and `visits` stay as last given.
    """

    topic = "planner/report"
    name: ModelName
    transitions: list[SeenTransition] = Field([], max_length=MAX_REPORTED)
    strength: float | None = Field(
        None, ge=0, le=1e6, description="The transitions that each case of the guess is worth: 4."
    )
    visits: int | None = Field(
        None, ge=0, le=1000, description="Above 0, the policy seeks actions tried less than this."
    )


class LearnedActions(Reply):
    ppddl: dict[str, str] = Field(description="Each action that has been tried, as now believed.")
    transitions: dict[str, int] = Field(description="How many were reported for each.")


class GetLearnedActions(Query[LearnedActions]):
    """What has been learned of a model's actions."""

    topic = "planner/learned"
    name: ModelName
