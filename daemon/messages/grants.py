"""What Paribus may do without asking, and the log of what was done."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .base import Command, Instant, Line, Query, Record, Reply

Action = Literal["accept", "propose", "decline", "agree"]
ACTIONS: dict[Action, str] = {
    "accept": "accept invitations from {} when nothing clashes",
    "propose": "propose another time to {} when an invitation clashes",
    "decline": "decline invitations from {} that clash",
    "agree": "confirm times for meetings that I arrange with {}",
}


def _address_or_domain(text: str) -> str:
    whom = text.strip().lower().removeprefix("*").removeprefix("@")
    if not re.fullmatch(r"([^\s@*]+@)?[\w-]+(\.[\w-]+)+", whom):
        raise ValueError(f"{text[:60]!r} is neither a mail address nor a domain")
    return whom


Whom = Annotated[Line, AfterValidator(_address_or_domain)]


class Grant(Record):
    id: str
    action: Action
    whom: str = Field(description="An address, or a domain without its subdomains.")
    given: Instant


class Chance(Record):
    """A moment at which a grant was looked for."""

    time: Instant
    action: Action
    person: str
    about: str
    obstacle: str = Field("", description="Why no grant could have acted, if none could.")


class Preview(Reply):
    chances: list[Chance]


class PreviewGrant(Query[Preview]):
    """Ask what a grant would have done in the last 30 days."""

    topic = "agenda/grant-preview"
    action: Action
    whom: Whom


class Grants(Reply):
    grants: list[Grant]


class AddGrant(Command[Grants]):
    """Let Paribus take one kind of action for one address or domain, from now on."""

    topic = "agenda/grant"
    action: Action
    whom: Whom


class RevokeGrant(Command[Grants]):
    """Withdraw a grant."""

    topic = "agenda/revoke"
    grant: Line = Field(description="Its id, or `all`.")


class ListGrants(Query[Grants]):
    """Ask what has been granted."""

    topic = "agenda/grants"


class Permission(Reply):
    grant: str | None = Field(description="The id of the grant that allows it, if one does.")


class SeekGrant(Command[Permission]):
    """For a service: ask whether it may act now. The asking is kept, for previews."""

    topic = "agenda/seek-grant"
    internal = True
    action: Action
    person: Line = Field(description="The address of the other side, once authenticated.")
    about: Line = Field(description="What it would act on, in words.")
    obstacle: Line = Field("", description="Why it must ask the user in any case, if it must.")


class LogLine(Record):
    time: Instant
    by: str = Field(description="`you`, `grant 2`, `Paribus`, or the address of a sender.")
    text: str


class WriteLog(Command[Reply]):
    """For a service: add a line to the log."""

    topic = "agenda/write-log"
    internal = True
    by: Line
    text: Line


class Log(Reply):
    lines: list[LogLine] = Field(description="Oldest first.")


class ReadLog(Query[Log]):
    """Ask what was answered, sent and changed, and on whose word."""

    topic = "agenda/log"
    days: int = Field(30, ge=1, le=3660)
    granted_only: bool = False
