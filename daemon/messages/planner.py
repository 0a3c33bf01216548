"""Planning in Markov decision processes. docs/planner.md gives the JSON forms."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Command, Event, Line, Query, Record, Reply

ModelName = Annotated[Line, Field(min_length=1, description="The name that a client gave it.")]
Wait = Annotated[
    bool, Field(description="False: reply at once, and let `PolicyComputed` tell the result.")
]


class Problem(Record):
    """A model and what to optimise. Give either `model` or `ppddl`."""

    model: dict[str, Any] | None = Field(None, description="A model in its JSON form.")
    ppddl: str | None = Field(None, description="A domain and a problem, in one text.")
    criterion: Literal["maxprob", "reward"] = "reward"
    discount: float | None = Field(None, description="0.95 by default; 1 with a horizon.")
    horizon: int | None = None
    ignore_goal: bool = False
    tolerance: float = Field(1e-7, gt=0, description="The largest error allowed in a value.")
    whole: bool | None = Field(
        None, description="Cover unreachable states too. By default, up to 12 variables."
    )


class PlanSummary(Reply):
    name: ModelName
    solving: bool = Field(description="True while a newer policy is being computed.")
    value: float | None = Field(None, description="At the initial state, if there is a policy.")
    error: float | None = Field(None, description="A bound on the error of every value.")
    states: int = 0
    warnings: list[str] = Field([], description="What the PPDDL reader forgave.")


class SubmitModel(Command[PlanSummary], Problem):
    """Solve a model, and keep its policy. An earlier one of that name serves until then."""

    topic = "planner/submit"
    name: ModelName
    wait: Wait = True


class ReviseModel(Command[PlanSummary]):
    """Replace or add actions, and solve again from the last policy."""

    topic = "planner/revise"
    name: ModelName
    actions: list[dict[str, Any]] = Field(min_length=1, description="In their JSON form.")
    wait: Wait = True


class CancelSolving(Command[PlanSummary]):
    """Stop solving. The last solved model and its policy stay."""

    topic = "planner/cancel"
    name: ModelName


class ForgetModel(Command[Reply]):
    """Drop a model and its policy."""

    topic = "planner/forget"
    name: ModelName


class PlannedAction(Reply):
    action: str | None = Field(description="None once the run is over or the goal out of reach.")
    value: float = Field(description="The state's value; with a horizon, over all of it.")
    outdated: bool = Field(description="True while a newer policy is being computed.")


class GetPlannedAction(Query[PlannedAction]):
    """The best action in a state."""

    topic = "planner/action"
    name: ModelName
    state: list[str] = Field(description="The variables that are true.")
    steps_left: int | None = Field(None, description="The whole horizon by default.")
    forecast: dict[str, float] = Field(
        {}, description="The probability that each of these variables is true in the next state."
    )


class WholePolicy(Reply):
    name: ModelName
    policy: dict[str, Any] = Field(description="The policy in its JSON form.")


class GetPolicy(Query[WholePolicy]):
    """The whole policy, if it is small enough for a message."""

    topic = "planner/policy"
    name: ModelName


class PlanList(Reply):
    plans: list[PlanSummary]


class ListPlans(Query[PlanList]):
    """The models that the planner holds."""

    topic = "planner/list"


class PolicyComputed(Event):
    """A submitted or revised model has its policy."""

    topic = "event/policy-computed"
    name: ModelName
    value: float


class ModelForgotten(Event):
    """A model was dropped, and whatever was learned for it should go too."""

    name: ModelName


class SolvingFailed(Event):
    """A submitted or revised model could not be solved. Any earlier policy stays."""

    topic = "event/solving-failed"
    name: ModelName
    error: str
