"""The inbox: invitations, counter-proposals and questions that await an answer."""

from typing import Literal

from pydantic import Field

from .agenda import Span
from .base import Command, Event, Instant, Line, Query, Record, Reply

Choice = Literal["accept", "tentative", "decline", "propose"]


class InboxItem(Record):
    id: str
    method: Literal["REQUEST", "COUNTER", "QUESTION"] = Field(
        description='As in iTIP. `QUESTION` is a mail that asks "when are you free?".'
    )
    advice: Literal["accept", "decline", "propose"]
    why: str = Field(description="The reason for the advice. It is never sent to anyone.")
    title: str
    author: str
    uid: str | None = None
    start: Instant | None = Field(None, description="Of the next occurrence, in a series.")
    end: Instant | None = None
    recurring: bool = False
    times: list[Span] = Field([], description="What `propose` would send, best first.")
    clashes: list[Span] = Field([], description="The occurrences that cannot be honoured.")
    draft: str = Field("", description="The reply to a `QUESTION`, as it would be sent.")


class Inbox(Reply):
    items: list[InboxItem] = Field(description="Oldest first.")
    doubts: list[str] = Field(description="Why time that looks free may not be.")


class ListInbox(Query[Inbox]):
    """Ask what awaits an answer, with advice that is up to date."""

    topic = "agenda/inbox"
    item: Line | None = Field(None, description="Only this one, by its id or title.")


class Answered(Reply):
    item: str
    sends_at: Instant | None = Field(None, description="Until then, the reply waits for undo.")
    asks: bool = Field(False, description="`text` ends with a question, for `ExplainAnswer`.")


class AnswerItem(Command[Answered]):
    """Answer an item, or change an earlier answer. Accepting blocks the time at once."""

    topic = "agenda/answer"
    item: Line = Field("", description="Its id or title. Empty: the only one that waits.")
    answer: Choice
    start: Instant | None = Field(None, description="The time to propose, if not the advised one.")
    when: Line = Field("", description="In place of `start`: `thursday at 2`, `next week`.")
    force: bool = Field(False, description="Accept despite a held time, or a clash that is new.")
    skip_clashes: bool = Field(False, description="Accept a series, less the dates that clash.")


class DismissItem(Command[Reply]):
    """Take an item out of the inbox. Nothing is sent, and nothing is learned."""

    topic = "agenda/dismiss"
    item: Line = Field("", description="Its id or title.")


class TakeBack(Command[Reply]):
    """Undo an answer whose reply has not gone, or a change or cancellation that came by mail."""

    topic = "agenda/take-back"
    item: Line


class SendReplies(Command[Reply]):
    """Send now the replies that are waiting for undo."""

    topic = "agenda/send-replies"


class ExplainAnswer(Command[Reply]):
    """Say what was missing when you went against the advice."""

    topic = "agenda/explain-answer"
    item: Line
    missing: Literal["obligation", "rule", "nothing"]


class InvitationReceived(Event):
    """An invitation to a time that is new to the user has come."""

    topic = "event/invitation"
    item: str
    start: Instant
    end: Instant
    organizer: str


class InvitationAnswered(Event):
    """An invitation was answered. It replaces any earlier answer to the same item."""

    topic = "event/invitation-answered"
    item: str
    start: Instant
    end: Instant
    organizer: str
    recurring: bool
    answer: Choice
    clashed: bool = Field(description="An event, a rule or a deadline stood in its way.")
    by_user: bool = Field(description="False if a grant answered.")


class AnswerWithdrawn(Event):
    """An answer was undone."""

    item: str


class InboxChanged(Event):
    """The number of items that await an answer may have changed."""

    topic = "event/inbox"
    waiting: int
