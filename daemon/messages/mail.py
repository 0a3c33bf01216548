"""Mail in and out, with its scheduling content (iTIP, RFC 5546) as plain fields."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...config.settings import Address, ZoneName
from .base import Command, Event, Instant, Line, Record, Reply

MAX_ENTRIES = 500
MAX_GUESTS = 2000

Method = Literal["REQUEST", "CANCEL", "REPLY", "COUNTER", "DECLINECOUNTER"]
Status = Literal["NEEDS-ACTION", "ACCEPTED", "TENTATIVE", "DECLINED", "DELEGATED"]
Uid = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]+$", max_length=1000)]
MessageId = Annotated[str, Field(pattern=r"^<[!-;=?-~]+>$", max_length=500)]
TimingLine = Annotated[
    str,
    Field(pattern=r"^(DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID)[;:][^\x00-\x1f]*$"),
]


class Guest(Record):
    address: Address
    status: Status = "NEEDS-ACTION"


class Entry(Record):
    """One VEVENT: a single event, a whole series, or one occurrence of a series."""

    start: Instant | None = Field(None, description="Of the first occurrence.")
    end: Instant | None = None
    title: Line = ""
    location: Line = ""
    guests: tuple[Guest, ...] = Field((), max_length=MAX_GUESTS)
    sequence: int = Field(0, ge=0, lt=2**63, description="The revision.")
    stamp: Instant | None = Field(None, description="When it was written. Now, if unsaid.")
    occurrence: Instant | None = Field(None, description="The planned start that it replaces.")
    onward: bool = Field(False, description="It also holds for all later occurrences.")
    cancelled: bool = False
    all_day: bool = False
    transparent: bool = Field(False, description="It takes no time, as a birthday does.")
    timing: tuple[TimingLine, ...] = Field(
        (),
        description="The iCalendar lines that state its times and recurrence, as they came. "
        "Without them, `start`, `end` and `occurrence` are used.",
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and (self.end is None or self.end < self.start):
            raise ValueError("an entry with a start needs an end that is not before it")
        return self


class Itip(Record):
    """A scheduling message about one event or series."""

    method: Method
    uid: Uid
    organizer: Address | None = Field(description="Outlook leaves it out of replies.")
    entries: tuple[Entry, ...] = Field(min_length=1, max_length=MAX_ENTRIES)
    organizer_alias: Address | None = Field(
        None, description="The person's own address, when `organizer` is a relay's (`EMAIL`)."
    )
    sent_by: Address | None = Field(None, description="Who it says acts for the organiser.")
    zones: tuple[str, ...] = Field((), description="The VTIMEZONE blocks that `timing` needs.")
    zone: ZoneName | None = Field(None, description="The IANA zone in which it was written.")


class Mail(Record):
    """A mail that carries a scheduling message, or asks when the user is free."""

    message_id: MessageId | None = None
    author: Address | None = Field(description="Its one `From` address, which can be forged.")
    authentication: Literal["passed", "failed", "unknown"] = Field(
        "unknown", description="What the user's own mail server said of `author`."
    )
    subject: Line = ""
    written: Instant | None = None
    utc_offset: int | None = Field(None, gt=-1440, lt=1440, description="Of `Date`, in minutes.")
    itip: Itip | None = None
    question: Line = Field("", description="The sentences that ask when the user is free.")


class MailTaken(Reply):
    items: list[str] = Field(description="The ids of the inbox items that it brought.")


class ReceiveMail(Command[MailTaken]):
    """Take in mail. One that is repeated or outdated changes nothing, and is no error."""

    topic = "agenda/mail"
    mails: tuple[Mail, ...]
    attended: bool = Field(False, description="The user reads the reply, so no notice is needed.")
    quietly: bool = Field(False, description="Give no notice of items that merely await an answer.")


class AddMailFile(Command[MailTaken]):
    """Read an .eml file. Its sender never counts as authenticated."""

    topic = "mail/add"
    path: str = Field(
        pattern=r"^[^\x00]+$", description="Absolute, on the computer that runs the mail service."
    )


class CheckMail(Command[MailTaken]):
    """Look for new mail now. It is answered once the agenda holds what was found."""

    topic = "mail/check"
    quietly: bool = Field(False, description="The inbox is about to be shown: do not repeat it.")


class SendMail(Command[Reply]):
    """Send a mail at once, or save it as a draft if no server is set. `MailLeft` follows."""

    topic = "mail/send"
    internal = True
    key: Line = Field(min_length=1, description="A mail with the same key never goes again.")
    to: tuple[Address, ...] = Field(min_length=1, max_length=MAX_GUESTS)
    subject: Line
    body: str = Field("", max_length=20_000)
    itip: Itip | None = None
    in_reply_to: MessageId | None = None
    author: Address | None = Field(None, description="One of the user's aliases, if not `me`.")


class DiscardDraft(Command[Reply]):
    """Delete the draft that `SendMail` saved under this key, if it is still there."""

    topic = "mail/discard"
    internal = True
    key: Line


class MailLeft(Event):
    """What became of a `SendMail`. `unsure`: the connection or Paribus died while sending."""

    topic = "event/mail-left"
    key: Line
    outcome: Literal["sent", "drafted", "refused", "unsure"]


class GuestAnswered(Event):
    """A guest's own REPLY or COUNTER to an event that the user organises, and their newest."""

    uid: Uid
    method: Literal["REPLY", "COUNTER"]
    guest: Address
    status: Status
    sequence: int = Field(description="The revision that they answered.")
    occurrence: Instant | None = None
    start: Instant | None = Field(None, description="The time that a COUNTER proposes.")
    end: Instant | None = None
    authenticated: bool = False
