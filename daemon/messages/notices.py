"""What the daemon tells its user unasked."""

from pydantic import Field

from .base import Command, Event, Reply


class Noticed(Event):
    """Something that the user should know. The chat shows it, now or when it next opens."""

    topic = "event/notice"
    text: str
    keep: bool = Field(True, description="False if it is of no use later, like a reminder.")


class UnreadNotices(Reply):
    notices: list[str] = Field(description="Oldest first.")


class ReadNotices(Command[UnreadNotices]):
    """Fetch the notices that the user has not seen, and mark them as seen."""

    topic = "agenda/notices"
