"""When the user can be reached, and the questions that wait until then."""

from pydantic import Field

from .base import Command, Event, Instant, Line, Query, Reply


class ReportActivity(Command[Reply]):
    """Say that the user has just typed something. The chat sends this."""

    topic = "agenda/activity"


class ReportPresence(Command[Reply]):
    """Say whether the user is at hand. It holds until the next report, for at most four hours."""

    topic = "agenda/presence"
    present: bool


class HoldQuestion(Command[Reply]):
    """Put a question to the user, as a notice, once she is likely to be there."""

    topic = "agenda/hold-question"
    key: Line = Field(min_length=1, description="It replaces a question with the same key.")
    text: str = Field(min_length=1, max_length=4000)
    latest: Instant | None = Field(None, description="Ask by then, reachable or not.")


class CloseQuestion(Command[Reply]):
    """Say that a question was answered, or is no longer needed."""

    topic = "agenda/close-question"
    key: Line
    answered: bool = Field(True, description="False withdraws it, and teaches nothing.")


class QuestionAsked(Event):
    """A held question was put to the user."""

    topic = "event/question"
    key: str
    text: str


class Reachability(Reply):
    reachable: bool = Field(description="Whether a question would be asked now.")
    next: Instant = Field(description="When it would be, as things stand.")
    held: int = Field(description="How many questions wait.")


class GetReachability(Query[Reachability]):
    """Ask when you are reachable. The text gives the rules, with their counts."""

    topic = "agenda/reachability"
