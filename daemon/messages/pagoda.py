"""The PAGODA skill, which learns rules about anything that a client declares and observes."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from .base import Command, Line, Query, Record, Reply, one_line

Name = Annotated[str, Field(min_length=1, max_length=300), AfterValidator(one_line)]
Reading = bool | int | float | Name
Situation = Annotated[
    dict[Name, Reading | None],
    Field(description="A value for each feature. Those left out are unknown."),
]
SubjectName = Annotated[Name, Field(description="What the client calls this learning problem.")]


class FeatureRange(Record):
    name: Name
    values: tuple[Reading, ...] = Field(description="At most 256.")
    ordered: bool = Field(
        False,
        description="The values are increasing numbers, and a reading between two counts as the "
        "lower. Rules may then test ranges.",
    )
    groups: dict[Name, tuple[Reading, ...]] = Field(
        {}, max_length=64, description="Named sets of values, which rules may test."
    )


class PastObservation(Record):
    situation: Situation
    outcome: Reading
    action: Reading | None = None
    times: int = Field(1, ge=1, le=100_000)


class LearnedRule(Record):
    when: dict[str, list[Reading | None]] = Field(description="The values allowed, by feature.")
    outcomes: list[tuple[Reading, int]] = Field(description="With counts, commonest first.")
    text: str


class LearnedTheory(Reply):
    rules: list[LearnedRule] = Field(description="Exceptions first, and the default rule last.")
    observations: int
    goals: list[str] = Field(description="What else it has chosen to predict or remember.")


class DeclareSubject(Command[LearnedTheory]):
    """Say what is to be learned. Declaring the same again keeps what was learned."""

    topic = "pagoda/declare"
    subject: SubjectName
    features: tuple[FeatureRange, ...] = Field(description="At most 32, with 1,024 values in all.")
    goal: FeatureRange = Field(description="What to predict. With actions, it is the utility.")
    actions: tuple[Reading, ...] = Field((), description="At most 16.")
    settings: dict[str, Any] = Field({}, description="Changes to those in docs/pagoda.md.")
    seed: int = Field(0, description="For the choice among equally good actions.")
    afresh: bool = Field(False, description="Forget what was learned under this name.")
    history: tuple[PastObservation, ...] = Field(
        (), max_length=10_000, description="What a new subject starts from."
    )


class Observe(Command[Reply]):
    """Report a situation and the value of the goal that followed."""

    topic = "pagoda/observe"
    subject: SubjectName
    situation: Situation
    outcome: Reading
    action: Reading | None = None
    after: Situation | None = Field(
        None, description="The situation that the action led to, which lets it look ahead."
    )


class Prediction(Reply):
    outcome: Reading = Field(description="The likeliest, unless `balanced` was asked for.")
    chances: list[tuple[Reading, float]] = Field(description="Likeliest first.")
    rules: list[LearnedRule] = Field(description="Those that made the prediction.")


class Predict(Query[Prediction]):
    """Ask what the goal's value will be."""

    topic = "pagoda/predict"
    subject: SubjectName
    situation: Situation
    action: Reading | None = None
    balanced: bool = Field(False, description="In choosing `outcome`, give rare ones their due.")


class ChosenAction(Reply):
    action: Reading
    outcome: Reading = Field(description="Its likeliest utility.")


class ChooseAction(Query[ChosenAction]):
    """Ask for the best action."""

    topic = "pagoda/act"
    subject: SubjectName
    situation: Situation
    explore: bool = Field(True, description="Allow an experiment where it is unsure.")


class GetTheory(Query[LearnedTheory]):
    """Ask for the rules that were learned."""

    topic = "pagoda/theory"
    subject: SubjectName


class Subjects(Reply):
    subjects: list[str]


class ListSubjects(Query[Subjects]):
    """Ask which subjects are declared."""

    topic = "pagoda/subjects"


class ForgetSubject(Command[Reply]):
    """Remove a subject and all that was learned of it."""

    topic = "pagoda/forget"
    subject: Line
